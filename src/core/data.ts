// Plain data, as JSON and YAML give it.

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** In another tool's file `blocked_by` and `BlockedBy` are one key, here `blockedby`. */
export function withPlainKeys(data: unknown): unknown {
  if (!isObject(data)) return data;
  const plain = (key: string) => key.toLowerCase().replace(/[\s_-]/g, "");
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [plain(key), value]));
}
