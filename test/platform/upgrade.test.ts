// Package managers remove the old Node, or the old Taskyard, while it is in use.
import { copyFileSync, cpSync, linkSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { isAlive, newYard, script } from "../support/yard.ts";

function installNode(path) {
  mkdirSync(dirname(path), { recursive: true });
  // Some builds, such as conda-forge's, find their libraries from their own place.
  symlinkSync(resolve(process.execPath, "../../lib"), resolve(path, "../../lib"));
  try {
    linkSync(process.execPath, path);
  } catch {
    copyFileSync(process.execPath, path);
  }
  return path;
}

function installTaskyard(folder) {
  for (const name of ["dist", "examples/skill"]) cpSync(name, join(folder, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  return join(folder, "dist/cli.js");
}

test.for(["node", "taskyard"])("when %s goes away, tasks wait and say why, and then run", async (part) => {
  const yard = newYard({ limits: { max_parallel: 1 } });
  const program = [installNode(join(yard.root, "node/node")), installTaskyard(join(yard.root, "taskyard"))];
  const old = await yard.connect([], { program });
  await old.submit("a", script({ until: "go" }));
  await old.submit("b", "work");
  const { supervisor } = await yard.started("a");
  rmSync(join(yard.root, part), { recursive: true });
  yard.release("go");
  await expect.poll(() => isAlive(supervisor)).toBe(false);

  const waiting = { state: "approved", run: 0, blocked_by: [expect.stringMatching(/is gone.*upgrade/)] };
  expect(await old.task("b")).toMatchObject(waiting);
  expect(await old.submit("c", "work")).toMatchObject({ task: waiting });
  const upgraded = await yard.connect();
  for (const id of ["b", "c"])
    expect(await upgraded.settled(id)).toMatchObject({ state: "completed", run: 1 });
});

test.for([
  [
    "Homebrew",
    "Cellar/node/22.1.0/bin/node",
    "Cellar/taskyard/1.0.0/libexec",
    "opt/node/bin/node",
    "opt/taskyard/libexec",
  ],
  [
    "pnpm",
    "nodejs/22.1.0/bin/node",
    "global/5/.pnpm/taskyard@git+1a2b/node_modules/taskyard",
    "on-path/node",
    "global/5/node_modules/taskyard",
  ],
])("setup registers the paths that %s keeps across upgrades", async ([, ...paths]) => {
  const yard = newYard();
  const [node, folder, lastingNode, lastingFolder] = paths.map((path) => join(yard.root, path));
  const argv = [installTaskyard(folder), "setup", "cursor", "--print", "--json"];
  const options = { env: { ...yard.env, PATH: join(yard.root, "on-path") }, extendEnv: false };
  const setup = async () => JSON.parse((await execa(node, argv, options)).stdout);
  installNode(node);
  expect((await setup()).notes[0]).toContain(`${node} belongs to one version`);

  for (const [target, link] of [
    [node, lastingNode],
    [folder, lastingFolder],
  ]) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
  const { settings, notes } = await setup();
  const { command, args } = JSON.parse(settings).mcpServers.taskyard;
  expect([command, args[0]]).toEqual([lastingNode, join(lastingFolder, "dist/cli.js")]);
  expect(notes.join()).not.toContain("one version");
});
