import { join } from "node:path";
import { expect, test } from "vitest";
import { findRepository, resolveBase } from "../../src/workspace/repository.ts";
import { sh } from "../support/git.ts";
import { yard } from "./places.ts";

test("findRepository finds the real root", () => {
  const { folder, repository } = yard();
  sh(repository, 'ln -s "$PWD/src" ../door; git worktree add -q ../linked; mkdir docs/.git');
  expect(findRepository(join(folder, "door"))).toBe(repository);
  expect(findRepository(join(repository, "docs"))).toBe(repository);
  expect(findRepository(join(folder, "linked/src"))).toBe(join(folder, "linked"));
  expect(findRepository(folder)).toBeUndefined();
});

test.each([
  ["git tag main", undefined, "taskyard/t", /^main$/],
  ["git branch dev; git branch taskyard/t2; git checkout -q --detach", "dev", "taskyard/t", /^dev$/],
  ["git checkout -q --detach", undefined, "taskyard/t", /^invalid_input HEAD is detached/],
  ["git update-ref -d HEAD", undefined, "taskyard/t", /^invalid_input .* no commit yet/],
  ["git tag v1", "v1", "taskyard/t", /^invalid_input .* no local branch v1/],
  ["", "--all", "taskyard/t", /^invalid_input `base` must/],
  ["", "main~0", "taskyard/t", /^invalid_input `base` must/],
  ["", "main", "taskyard/a..b", /^invalid_input .* not a valid branch name/],
  ["git branch taskyard/t", "main", "taskyard/t", /^conflict .* already exists/],
  ["git branch taskyard", "main", "taskyard/t", /^conflict .* beside the branch taskyard /],
])("resolveBase after `%s`, of %s for %s", async (script, base, branch, expected) => {
  const { repository } = yard();
  sh(repository, script);
  expect(
    await resolveBase(repository, base, branch).catch(({ code, message }) => `${code} ${message}`),
  ).toMatch(expected);
});
