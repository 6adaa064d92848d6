// What the parts of a soak share: a throw-away home, the ledger, and the tally of events and faults.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { Ledger } from "./ledger.mjs";

const FAKE = fileURLToPath(new URL("fake.sh", import.meta.url));

export function newSoak() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "taskyard-soak-")));
  const home = join(root, "home");
  const ledger = new Ledger(join(root, "ledger"));
  const backends = {
    adapter: { adapter: ["/bin/sh", FAKE, "adapter"] },
    cli: { adapter: "command", settings: { argv: ["/bin/sh", FAKE, "cli"], brief: false } },
  };
  mkdirSync(home);
  writeFileSync(
    join(home, "config.yml"),
    stringify({ backends, limits: { max_parallel: 4, stop_grace_s: 1 } }),
  );
  const [faults, counts] = [new Set(), new Map()];
  return {
    root,
    home,
    ledger,
    faults,
    counts,
    env: { PATH: "/usr/bin:/bin", HOME: root, TASKYARD_HOME: home, SOAK_LEDGER: ledger.path },
    stories: new Map(),
    count: (name) => counts.set(name, (counts.get(name) ?? 0) + 1),
    fault(text) {
      if (!faults.has(text)) console.error(`VIOLATION ${text}`);
      faults.add(text);
    },
  };
}
