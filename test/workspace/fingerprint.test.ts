import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changedSince, fingerprint, hashFiles } from "../../src/workspace/fingerprint.ts";
import { scratchFolder, sh } from "../support/git.ts";

const inspectArtifacts = async (cwd, paths) => (await fingerprint(cwd, paths, [])).artifacts;

const sha256 = createHash("sha256").update("hello\n").digest("hex");

function tree() {
  const folder = scratchFolder();
  sh(
    folder,
    `echo x > secret; mkdir cwd; ln -s cwd door; cd cwd; mkdir -p d/e hollow; echo hello > f; cp f g; cp f d/e/f; cp f ..f
    : > empty; mkfifo pipe d/pipe; ln -s f in; ln -s ../secret out; ln -s .. up; ln -s no dangling; ln -s loop loop; ln -s /dev/zero d/zero`,
  );
  return join(folder, "cwd");
}

test.each([
  ["f", { size: 6, sha256 }],
  ["..f", { size: 6, sha256 }],
  ["in", { size: 6, sha256 }],
  ["d", { size: 6, sha256: expect.stringMatching(/^\w{64}$/) }],
  ["empty", { size: 0, sha256: expect.any(String), problem: "is empty" }],
  ["hollow", { size: 0, sha256: expect.any(String), problem: "is empty" }],
  ["absent", { problem: "is missing" }],
  ["f/below", { problem: "is missing" }],
  ["nul\0", { problem: "is missing" }],
  ["../secret", { problem: "is outside the working directory" }],
  ["out", { problem: "leads outside the working directory by a link" }],
  ["up/secret", { problem: "leads outside the working directory by a link" }],
  ["dangling", { problem: "is a dangling link" }],
  ["loop", { problem: "is a dangling link" }],
  ["pipe", { problem: "is a pipe, not a file" }],
])("the artifact %j", async (path, expected) => {
  expect(await inspectArtifacts(tree(), [path])).toEqual([{ path, ...expected }]);
});

test("a device is named, not read", async () => {
  expect(await inspectArtifacts("/dev", ["zero"])).toEqual([
    { path: "zero", problem: "is a device, not a file" },
  ]);
});

test("an absolute path may reach cwd through a link", async () => {
  const door = join(tree(), "../door");
  expect(await inspectArtifacts(door, [join(door, "f")])).toEqual([{ path: "f", size: 6, sha256 }]);
});

test("hashFiles gives null for what is gone", async () => {
  expect(await hashFiles(tree(), ["f", "absent"])).toEqual({ f: sha256, absent: null });
});

test.each([
  ["touch f d/e/f; echo x > unrelated", []],
  ["echo jello > f", ["f"]],
  ["rm d/e/f; echo x > d/new", ["d/e/f", "d/new"]],
  ["ln -sf g in", ["g", "in"]],
  ["echo back > deleted", ["deleted"]],
  ["rm f; mkfifo f", ["f"]],
])("changedSince after `%s`", async (script, expected) => {
  const cwd = tree();
  const { artifacts, manifest } = await fingerprint(cwd, ["in", "d"], ["deleted"]);
  sh(cwd, script);
  expect(await changedSince(cwd, { artifacts }, manifest)).toEqual(expected);
});
