// A throw-away queue and home for each test.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { openFileStore } from "../../src/store/files/file-store.ts";

export function scratchQueue({ withSamples = false } = {}) {
  const root = mkdtempSync(join(tmpdir(), "taskyard-store-"));
  const [queue, home] = [join(root, "queue"), join(root, "home")];
  if (withSamples) cpSync(new URL("../samples/queue", import.meta.url), queue, { recursive: true });
  const stores = [];
  const logged = [];
  onTestFinished(async () => {
    for (const store of stores) await store.close();
    rmSync(root, { recursive: true, force: true });
  });
  const path = (name) => join(queue, name);
  return {
    root,
    queue,
    home,
    logged,
    path,
    open(options = {}) {
      stores.push(openFileStore({ queue, home, log: (message) => logged.push(message), ...options }));
      return stores.at(-1);
    },
    read: (name) => readFileSync(path(name), "utf8"),
    write(name, text) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), text);
    },
    remove: (name) => rmSync(path(name), { recursive: true }),
    taskFiles: () =>
      readdirSync(queue, { recursive: true })
        .filter((name) => /\.(yml|tmp)$/.test(name))
        .sort(),
  };
}
