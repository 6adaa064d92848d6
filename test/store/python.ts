import { execFileSync, spawnSync } from "node:child_process";

/** A Python that has PyYAML, if there is one. */
export const python = ["python3", "/usr/bin/python3"].find(
  (command) => spawnSync(command, ["-c", "import yaml"]).status === 0,
);

if (!python) console.warn("No python3 with PyYAML: the tests against Python are skipped.");

/** Maps `items` through the function `each` that the script defines. */
export function inPython(script: string, items: unknown[]) {
  const program = `import datetime, json, sys, yaml\n${script}\njson.dump([each(x) for x in json.load(sys.stdin)], sys.stdout)`;
  const options = {
    input: JSON.stringify(items),
    maxBuffer: 2 ** 28,
    env: { ...process.env, PYTHONUTF8: "1" },
  };
  return JSON.parse(execFileSync(python, ["-c", program], options).toString());
}
