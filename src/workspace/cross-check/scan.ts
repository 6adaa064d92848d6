// Reads the changed files once, for credentials and for binaries.
import { join } from "node:path";
import type { Work } from "../../core/cross-check/old-tests.ts";
import type { Text } from "../../core/cross-check/secrets.ts";
import { someOf } from "../../core/cross-check/wording.ts";
import type { Doubt, Remark } from "../../core/verdict/evidence.ts";
import { statOf } from "../probe.ts";
import { readPlain } from "./work.ts";

const SCANNED_BYTES_MAX = 64_000_000;
/** As far as git looks. */
const SNIFFED_BYTES = 8000;
const OLD_FILES_SEARCHED_MAX = 100;

const scanner = () => import("../../core/cross-check/secrets.ts");

/** Its rules take as long to load as git takes to look at a large tree, so one can be done during the other. */
export const loadScanner = (): void => void scanner().catch(() => {});

export async function scanChange(
  root: string,
  work: Work,
  nameOf: (path: string) => string,
): Promise<{ doubts: Doubt[]; remarks: Remark[] }> {
  const isBulk = (path: string) => Number(/(^|\/)(node_modules|vendor|site-packages)\//.test(path));
  const paths = work.changed
    .filter(({ change }) => change !== "deleted")
    .map(({ path }) => path)
    .sort((a, b) => isBulk(a) - isBulk(b));
  if (paths.length === 0) return { doubts: [], remarks: [] };
  const binaries: string[] = [];
  function* texts(): Generator<Text> {
    let room = SCANNED_BYTES_MAX;
    for (const path of paths) {
      if (room < 0) return;
      if (!statOf(join(root, path))?.isFile()) continue;
      const bytes = readPlain(root, path);
      room -= bytes?.length ?? 0;
      if (!bytes || bytes.subarray(0, SNIFFED_BYTES).includes(0)) binaries.push(nameOf(path));
      else yield { path, text: bytes.toString() };
    }
  }
  const { secretsAmong } = await scanner();
  let secrets = await secretsAmong(texts());

  // One that was there already, or has only moved, is not the change's.
  const holders = new Set(secrets.map(({ path }) => path));
  const older = work.changed
    .filter(({ change }) => change !== "added")
    .sort((a, b) => Number(holders.has(b.path)) - Number(holders.has(a.path)));
  for (const { path } of older.slice(0, OLD_FILES_SEARCHED_MAX)) {
    const old = secrets.length ? await work.readOld(path) : undefined;
    secrets = secrets.filter(({ value }) => !old?.includes(value));
  }
  const places = someOf(secrets.map(({ path, line }) => `${nameOf(path)}:${line}`));
  const kinds = someOf(secrets.map(({ kind }) => kind));
  const text = `The change adds what looks like a credential (${kinds}): ${places}. Take it out, and replace it if it is real.`;
  return {
    doubts: secrets.length ? [{ kind: "secret", text }] : [],
    remarks: binaries.length
      ? [{ kind: "binary", text: `The diff cannot show these files: ${someOf(binaries)}.` }]
      : [],
  };
}
