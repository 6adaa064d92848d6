// Real repositories in throw-away folders, out of reach of the developer's own git config.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

const environment = (extra = {}) => ({
  PATH: process.env.PATH,
  // Not /dev/null: git writes its config by a rename, which as root would replace the device.
  GIT_CONFIG_GLOBAL: "/nonexistent/gitconfig",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
  ...extra,
});

/** Removed when the test ends. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "taskyard-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a script that must succeed, with a git identity, and returns its output. */
export const sh = (cwd, script) =>
  execFileSync("sh", ["-ec", script], { cwd, env: environment(), encoding: "utf8", stdio: "pipe" }).trim();

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A repository on `main`, with one commit if there are files. */
export function makeRepository(folder, files = {}) {
  mkdirSync(folder, { recursive: true });
  writeFiles(folder, files);
  sh(folder, `git init -qb main; ${Object.keys(files).length ? "git add -A; git commit -qm first" : ""}`);
  return folder;
}

async function run(command, cwd, env = {}) {
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], {
    cwd,
    env: environment(env),
    encoding: "utf8",
  });
  return {
    command,
    status: { 0: "passed", 127: "not_run" }[status] ?? "failed",
    exit_code: status,
    output: stdout + stderr,
  };
}

/** A `Shell` with no supervision. */
export const plainShell = {
  run,
  async checks(commands, cwd, { env, afterEach } = {}) {
    const facts = [];
    for (const command of commands) {
      facts.push(await run(command, cwd, env));
      afterEach?.();
    }
    return facts;
  },
};
