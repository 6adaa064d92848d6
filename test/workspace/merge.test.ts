import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { plainShell, sh } from "../support/git.ts";
import { merge, work, yard } from "./places.ts";

const WORK = "echo mine > src/b.txt; mkdir new; echo 1 > new/n; echo 1 > kept.log; git add -f kept.log";

async function finished(input = {}) {
  const made = yard();
  const place = made.isolated(input);
  const { commit } = (await work(place, WORK)).evidence;
  const state = () =>
    sh(made.repository, "git rev-parse HEAD; git status --short --ignored; git diff HEAD; git worktree list");
  return { ...made, place, commit, state };
}

test.each([
  ["a base that has not moved", "", ""],
  ["a base that moved", "echo 1 > docs/c.txt; git commit -qam moved", ""],
  [
    "a checkout with other work in it",
    "echo 1 > docs/c.txt; git add docs; echo 1 > u",
    "M  docs/c.txt\n?? u",
  ],
  [
    "a checkout whose config would squash",
    "git config branch.main.mergeOptions --squash; git config merge.ff false",
    "",
  ],
  ["a base whose ref is packed", "git pack-refs --all", ""],
  ["a checkout that has the change staged", "git read-tree -mu HEAD taskyard/t", ""],
])("merges into %s, and again", async (_, script, status) => {
  const { repository, place, commit } = await finished({
    setup: ["touch ready"],
    checks: ["cat ready new/n"],
  });
  sh(repository, script);
  const outcome = await merge(place, commit, plainShell);
  expect(outcome).toEqual({ ok: true, commit: sh(repository, "git rev-parse main") });
  expect(sh(repository, "cat src/b.txt; git status --short")).toBe(`mine\n${status}`.trim());
  expect(sh(repository, "git rev-parse taskyard/t")).toBe(outcome.commit);
  expect(await merge(place, commit, plainShell)).toEqual(outcome);
});

test.each([
  [
    "a conflict",
    "echo theirs > src/b.txt; git commit -qam x",
    "merge_conflict",
    /conflicts with main in src\/b.txt/,
  ],
  [
    "checks that fail only on the merged tree",
    "git rm -q docs/c.txt; git commit -qm x",
    "evidence_failed",
    /check "cat docs\/c.txt" failed/,
  ],
  ["an uncommitted edit", "echo users > src/b.txt", "merge_conflict", /overwrite.*: src\/b.txt\./],
  ["an untracked file", "mkdir new; echo users > new/n", "merge_conflict", /overwrite.*: new\/n\./],
  ["a file where a folder must go", "echo users > new", "merge_conflict", /overwrite.*: new\./],
  ["an ignored file", "echo users > kept.log", "merge_conflict", /overwrite.*: kept.log\./],
  [
    "an ignored folder",
    "mkdir kept.log; echo users > kept.log/f",
    "merge_conflict",
    /overwrite.*: kept.log\/f\./,
  ],
  [
    "a rebase of the base",
    "git commit -q --allow-empty -m x; ! git rebase -x false HEAD~",
    "blocked",
    /being rebased/,
  ],
])("changes nothing for %s", async (_, script, code, error) => {
  const { repository, place, commit, state } = await finished({ checks: ["cat docs/c.txt"] });
  sh(repository, script);
  const before = state();
  expect(await merge(place, commit, plainShell)).toMatchObject({
    ok: false,
    code,
    error: expect.stringMatching(error),
  });
  expect(state()).toBe(before);
});

test.each([
  ["nowhere", "git checkout -qb other", "git show main:src/b.txt"],
  [
    "in another worktree",
    "git checkout -qb other; git worktree add -q ../second main",
    "cat ../second/src/b.txt",
  ],
])("moves a base that is checked out %s", async (_, script, read) => {
  const { repository, place, commit } = await finished();
  sh(repository, script);
  expect(await merge(place, commit, plainShell)).toMatchObject({ ok: true });
  expect(sh(repository, `${read}; cat src/b.txt`)).toBe("mine\nb");
});

test("a repository that is bare has no files to move, though its HEAD names the base", async () => {
  const { repository, place, commit } = await finished();
  sh(repository, "git config core.bare true");
  expect(await merge(place, commit, plainShell)).toMatchObject({ ok: true });
  expect(sh(repository, "git show main:src/b.txt; cat src/b.txt")).toBe("mine\nb");
});

test("a task that changes a file lands with few gits", async () => {
  const { folder, repository, isolated } = yard();
  const trace = join(folder, "trace");
  sh(repository, "git config user.name a; git config user.email a@example.com");
  vi.stubEnv("GIT_TRACE", trace);
  const place = isolated({ checks: ["true"] });
  const { commit } = (await work(place, "echo 1 > new")).evidence;
  expect(await merge(place, commit, plainShell)).toMatchObject({ ok: true });
  expect(readFileSync(trace, "utf8").match(/built-in: git /g)?.length).toBeLessThanOrEqual(40);
});

test.each([
  [1, { ok: true }, 2],
  [9, { ok: false, code: "blocked" }, 3],
])("checks again where the base moves during the checks (%i times)", async (moves, expected, trials) => {
  const { repository, place, commit } = await finished({ checks: ["true"] });
  let count = 0;
  const checks = (...args) => {
    if (count++ < moves) sh(repository, `echo ${count} > moved; git add moved; git commit -qm meanwhile`);
    return plainShell.checks(...args);
  };
  expect(await merge(place, commit, { ...plainShell, checks })).toMatchObject(expected);
  expect(count).toBe(trials);
});

test("a check that could not run blocks, and says nothing of the work", async () => {
  const { place, commit } = await finished({ checks: ["true"] });
  const checks = async () => [{ command: "true", status: "not_run", output: "" }];
  expect(await merge(place, commit, { ...plainShell, checks })).toMatchObject({ ok: false, code: "blocked" });
});

test("merges take turns, so two that pass alone cannot both land", async () => {
  const { repository, isolated } = yard();
  const places = ["one", "two"].map((id) => isolated({ id, checks: ["! ls one two"] }));
  const done = await Promise.all(places.map((place) => work(place, `echo 1 > ${place.id}`)));
  const outcomes = await Promise.all(
    places.map((place, at) => merge(place, done[at].evidence.commit, plainShell)),
  );
  expect(outcomes.map(({ code }) => code).sort()).toEqual(["evidence_failed", undefined]);
  expect(sh(repository, "git worktree list | wc -l")).toBe("3");
});

test.each(["while it waits its turn", "after its checks"])(
  "a merge cancelled %s lands nothing",
  async (when) => {
    const { place, commit, state, isolated } = await finished({ checks: ["true"] });
    const before = state();
    const stop = new AbortController();
    const shell = { ...plainShell, stopping: stop.signal };
    const other = isolated({ id: "other" });
    const { evidence } = await work(other, "echo 1 > o");
    const checks = async () => {
      if (when === "after its checks") {
        stop.abort();
        return [];
      }
      const waiting = merge(other, evidence.commit, shell);
      stop.abort();
      expect(await waiting).toBe("stopped");
      return [];
    };
    expect(await merge(place, commit, { ...shell, checks })).toBe("stopped");
    expect(state().split("\n")[0]).toBe(before.split("\n")[0]);
  },
);
