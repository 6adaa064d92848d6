import { join } from "node:path";
import { expect, test } from "vitest";
import { amend } from "../../src/workspace/cross-check/amend.ts";
import { privateObjects, tryGit } from "../../src/workspace/git.ts";
import { sh } from "../support/git.ts";
import { yard } from "./places.ts";

test("a git that writes too much is cut short, and one that cannot start says so", async () => {
  const { repository } = yard({ big: "line\n".repeat(200_000) });
  const cut = await tryGit(repository, ["show", "HEAD:big"], { maxBuffer: 7 });
  expect(cut).toMatchObject({ code: undefined, truncated: true, output: "line\nli" });
  const { failure } = await tryGit(repository, ["status"], { env: { PATH: repository } });
  expect(failure).toMatch(/could not be started: .*ENOENT/);
});

test("a commit is amended where a file and a folder swap, and the repository gains nothing", async () => {
  const { folder, repository } = yard({ a: "1\n", "b/c": "2\n", same: "3\n" });
  const [head, blob] = sh(repository, "git rev-parse HEAD HEAD:a").split("\n");
  const state = () => sh(repository, "find .git -type f | sort");
  const before = state();
  const file = `100644 ${blob}`;
  const entries = [
    ["same", null],
    ['a/"é\n', file],
    ["a", null],
    ["b", file],
    ["b/c", null],
    ["same", file],
  ];
  const objects = privateObjects(repository, join(folder, "own"));
  const { commit, tree } = await amend(repository, head, entries, objects);
  const ask = async (...args) => (await tryGit(repository, args, objects)).output;
  expect(await ask("ls-tree", "-r", "-z", "--name-only", tree)).toBe('a/"é\n\0b\0same\0');
  expect(await ask("log", "-1", "--format=%T %P", commit)).toBe(`${tree} ${head}\n`);
  expect(state()).toBe(before);
});
