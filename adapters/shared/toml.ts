type Value = string | number | boolean | Value[] | { [key: string]: Value };

/** One inline TOML value. TOML's strings are JSON's, except that DEL must be escaped too. */
export function toml(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object") return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const pairs = Object.entries(value).map(([key, item]) => `${toml(key)}=${toml(item)}`);
  return `{${pairs.join(",")}}`;
}
