import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CLI, newYard } from "../support/yard.ts";

async function yardWithTask() {
  const yard = newYard();
  await yard.cli([
    "run",
    "--backend",
    "puppet",
    "--id",
    "parser-fix",
    "--no-start",
    "$(touch ran): \u001b[2J",
  ]);
  writeFileSync(join(yard.root, "bin", "taskyard"), `#!/bin/sh\nexec node "${CLI}" "$@"\n`, { mode: 0o755 });
  return yard;
}

test("the candidates follow the commands, flags, tasks and backends", async () => {
  const yard = await yardWithTask();
  const nowhere = join(yard.root, "nowhere");
  const cases = [
    [["acc"], ["accept"]],
    [["help", "acc"], ["accept"]],
    [["adapter", "c"], ["check"]],
    [["--json", "wait", "other", ""], ["parser-fix"]],
    [["show", "parser-fix", ""], []],
    [["run", "--fallback=echo,pu"], ["echo,puppet"]],
    [["--home", nowhere, "show", ""], []],
  ];
  for (const [typed, expected] of cases) {
    const { stdout } = await yard.cli(["__complete", "--", ...typed]);
    expect(stdout.match(/^[^\t\n]+/gm) ?? [], typed.join(" ")).toEqual(expected);
  }
  expect(existsSync(nowhere)).toBe(false);
});

const SHELLS = {
  bash: ["bash --norc", 'eval "$(taskyard completion bash)"'],
  zsh: ["zsh -f", 'autoload -U compinit; compinit -u -D; eval "$(taskyard completion zsh)"'],
  fish: ["fish --no-config", "set fish_autosuggestion_enabled 0; taskyard completion fish | source"],
};

test.for(Object.keys(SHELLS))("Tab completes a command line in %s", async (shell, { skip }) => {
  const missing = ["tmux", shell].find((name) => !existsSync(`/usr/bin/${name}`));
  if (missing) skip(`${missing} is not installed`);
  const yard = await yardWithTask();
  yard.write("notes.md", "");
  const [start, load] = SHELLS[shell];
  const options = {
    cwd: yard.work,
    env: { ...yard.env, SHELL: "/bin/sh", HISTFILE: "" },
    extendEnv: false,
  };
  const tmux = (...args) =>
    execa("tmux", ["-S", join(yard.root, "tmux"), "-f", "/dev/null", ...args], options);
  await tmux("new-session", "-d", "-x", "250", start);
  onTestFinished(() => tmux("kill-server"));
  await tmux("send-keys", `${load}; echo > "$PUPPET_NOTES/loaded" ready`, "Enter");
  await yard.noted("loaded");
  const screen = async () => (await tmux("capture-pane", "-p")).stdout;
  for (const [keys, shown] of [
    ["taskyard conti", "taskyard continue"],
    ["par", "continue parser-fix"],
    ["--backend=pup", "parser-fix --backend=puppet"],
    ["--artif", "puppet --artifact"],
    [" not", " notes.md"],
  ]) {
    await tmux("send-keys", "-l", "--", keys);
    await tmux("send-keys", "Tab");
    await expect.poll(screen, { timeout: 15_000 }).toContain(shown);
  }
  expect(existsSync(join(yard.work, "ran"))).toBe(false);
});
