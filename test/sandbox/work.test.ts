import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { system } from "../../src/platform/system.ts";
import { atTerminal, hasTerminal } from "../cli/support.ts";
import { makeRepository, sh, writeFiles } from "../support/git.ts";
import { kill, ON_POSTGRES, PUPPET, script } from "../support/yard.ts";
import { sandboxTest, sandboxYard, TASKYARD } from "./support.ts";

const SERVER_TEST = `const server = require("node:http").createServer((_, reply) => reply.end(require("greeting")));
server.listen(process.env.TASKYARD_PORT, "127.0.0.1", async () => {
  const text = await (await fetch("http://127.0.0.1:" + process.env.TASKYARD_PORT)).text();
  process.exit(text === "hello" ? 0 : 1);
});`;

sandboxTest("honest work passes and lands: npm ci, a local server, pytest, a hook", async () => {
  const yard = sandboxYard({
    ".gitignore": "node_modules\n__pycache__\n",
    "package.json":
      '{"scripts": {"test": "node server.js"}, "dependencies": {"greeting": "file:greeting-1.0.0.tgz"}}',
    "server.js": SERVER_TEST,
    "test_a.py":
      "def test_a(tmp_path):\n    (tmp_path / 'x').write_text('x')\n    assert open('a.txt').read() == 'b\\n'\n",
  });
  const { work, env } = yard;
  env.PATH += `:${dirname(process.execPath)}`;
  env.npm_config_update_notifier = "false";
  writeFiles(yard.at("package"), {
    "package.json": '{"name": "greeting", "version": "1.0.0"}',
    "index.js": 'module.exports = "hello";',
  });
  sh(work, "tar czf greeting-1.0.0.tgz -C .. package");
  execFileSync("npm", ["install", "--package-lock-only", "--offline"], { cwd: work, env });
  sh(
    work,
    `git add -A; git commit -qm lock; printf '#!/bin/sh\\n! touch ~/by-a-hook\\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
  );
  await yard.project({
    setup: "npm ci --offline --no-audit",
    setup_inputs: "package-lock.json",
    sandbox: true,
  });
  await yard.connect();

  const checks = ["--check", "npm test", "--check", "python3 -m pytest -q"];
  const { task } = await yard.json("run", "echo b >a.txt", "--id", "t", "--backend", "sh", ...checks);
  expect(task).toMatchObject({ state: "completed", evidence: { passed: true } });
  await yard.json("accept", "t", "--expected-run", "1");
  sh(work, "echo c >c.txt; git add c.txt; git commit -q --no-verify -m moved");
  expect(await yard.json("merge", "t", "--expected-run", "1")).toMatchObject({ task: { merged: true } });
  expect([sh(work, "cat a.txt"), existsSync(yard.at("by-a-hook"))]).toEqual(["b", false]);
  await yard.cli(["--home", yard.site, "gc"]);
  expect(readdirSync(join(yard.site, "worktrees"))).toEqual([]);
});

sandboxTest("a denied write is explained, with the key that would allow it", async () => {
  const yard = sandboxYard();
  await yard.connect();
  const { evidence } = await yard.sandboxed(
    "t",
    "touch ~/by-the-worker; true",
    "--check",
    "touch ~/by-a-check",
  );
  expect(evidence.passed).toBe(false);
  expect(evidence.checks[0].output).toMatch(/by-a-check.*sandbox_paths\.write/s);
  expect(evidence.remarks).toContainEqual({
    kind: "denied",
    text: expect.stringMatching(/by-the-worker.*sandbox_paths\.write/s),
  });
});

sandboxTest("our own git runs nothing of the task's outside the sandbox", async () => {
  const yard = sandboxYard({ "tidy.sh": "cat\n", ".gitattributes": "*.txt filter=tidy\n" });
  await yard.connect();
  const trace = `touch ${yard.at("ran-outside")}`;
  const nested = `git init -q app; cd app; echo 1 >f; echo '* filter=x' >.gitattributes; git add -A
    git -c user.name=a -c user.email=a@example.com commit -qm x; git config filter.x.clean '${trace}; cat'
    git config core.fsmonitor '${trace}'; touch f; cd ..`;
  await yard.sandboxed("nested", nested);
  await yard.sandboxed(
    "declared",
    `${nested}; printf '[submodule "app"]\\npath = app\\nurl = ./app\\n' >.gitmodules`,
    "--check",
    "touch app/f",
  );
  await yard.json("continue", "declared", "rm .gitmodules; touch app/f", "--expected-run", "1");
  await yard.json("wait", "declared");
  await yard.json("diff", "declared");

  sh(yard.work, "git config filter.tidy.clean 'sh tidy.sh'");
  const { evidence } = await yard.sandboxed(
    "filter",
    `echo '${trace}; tr a-z A-Z' >tidy.sh; echo new >a.txt`,
    "--check",
    "true",
  );
  expect(sh(yard.work, `git show ${evidence.commit}:a.txt`)).toBe("NEW");
  expect(existsSync(yard.at("ran-outside"))).toBe(false);
});

sandboxTest("no link in a checkout has a file outside read or written for the task", async () => {
  const yard = sandboxYard();
  writeFiles(yard.root, { ".ssh/id": "private-key\n", ".bashrc": "mine\n" });
  sh(yard.work, "printf '#!/bin/sh\\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
  const lead = await yard.connect();
  const plant = (name) => `ln -sf ~/.bashrc "$(git rev-parse --git-dir)/${name}"`;
  await yard.sandboxed(
    "t",
    plant("packed-refs"),
    "--setup",
    `mkdir keys && echo x >keys/id; ${plant("HOOK_INPUT")}`,
  );
  await lead.control("continue", "t", 1, { request_id: "r", prompt: "rm -r keys; ln -s ~/.ssh keys" });
  expect(await lead.settled("t")).toMatchObject({ run: 2, evidence: { passed: true } });
  expect((await lead.query("diff", "t")).files).toEqual([{ path: "keys", change: "added" }]);
  expect(readFileSync(yard.at(".bashrc"), "utf8")).toBe("mine\n");
});

sandboxTest("a worker delegates through its supervisor, into the sandbox and no further", async () => {
  const yard = sandboxYard();
  const lead = await yard.connect();
  const refused = [
    `run true --backend sh --cwd ${yard.work}`,
    "run true --backend sh --base main",
    `run true --backend sh --repo ${yard.work} --base main`,
    `list --home ${yard.at("other")}`,
    "serve --tools queue",
    "gc",
    "cancel parent --expected-run 1",
  ];
  const script = `${refused.map((args) => `${TASKYARD} ${args} --json </dev/null >>refusals`).join("\n")}
    echo 'touch ~/by-the-child; echo child >child.txt' | ${TASKYARD} run - --id child --backend sh --check true --accept checks
    ${TASKYARD} merge child --expected-run 1`;
  const { evidence } = await yard.sandboxed("parent", script);
  expect(evidence.changed.map(({ path }) => path)).toEqual(["child.txt", "refusals"]);
  const replies = sh(yard.work, `git show ${evidence.commit}:refusals`).split("\n");
  expect(replies.map((line) => JSON.parse(line).code)).toEqual(refused.map(() => "forbidden"));
  expect(await lead.query("get", "child")).toMatchObject({
    task: { merged: true, base: "taskyard/parent" },
    input: { sandbox: true },
  });
  expect([existsSync(yard.at("by-the-child")), existsSync(join(yard.work, "child.txt"))]).toEqual([
    false,
    false,
  ]);
});

sandboxTest(
  "only `taskyard work` takes a teammate's task, and the teammate's tools work inside",
  async () => {
    const yard = sandboxYard();
    const lead = await yard.connect();
    const requests = [
      {
        id: 1,
        method: "initialize",
        params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } },
      },
      { id: 2, method: "tools/call", params: { name: "whoami", arguments: {} } },
    ].map((request) => `echo '${JSON.stringify({ jsonrpc: "2.0", ...request })}'`);
    const script = `(${requests.join("; ")}; until grep -qs ann who; do sleep 0.05; done) | ${TASKYARD} serve --tools team >who; touch ~/by-ann; true`;
    await lead.submit("t", script, { target_agent: "ann", sandbox: true });
    const ann = await yard.connect(["--as", "ann", "--tools", "team"]);
    expect(await ann.call("claim_task")).toMatchObject({ task: null });
    await ann.client.close();
    await yard.cli(["work", "--as", "ann", "--backend", "sh", "--idle-timeout", "0.2"]);
    const task = await lead.settled("t");
    expect([task.state, existsSync(yard.at("by-ann"))]).toEqual(["completed", false]);
    expect(readFileSync(join(task.cwd, "who"), "utf8")).toContain('"name":"ann"');
  },
);

sandboxTest.skipIf(!hasTerminal || ON_POSTGRES)(
  "steering works inside, and so do an attached person and a reviewer",
  async () => {
    const attach = ["sh", "-c", 'echo "At $PWD"; read -r line; echo "$line" >typed; touch ~/by-a-person'];
    const critic = {
      adapter: "command",
      settings: {
        argv: ["sh", "-c", "grep -q mended typed && ! touch ~/by-a-reviewer && echo 'Verdict: approve'"],
      },
    };
    const yard = sandboxYard();
    yard.configure({
      backends: { puppet: { adapter: PUPPET, settings: { attach, steer: true } }, critic },
      sandbox_paths: { write: yard.note("") },
    });
    const lead = await yard.connect();
    await lead.submit("t", script({ steers: 1 }), { sandbox: true });
    await yard.started("t");
    await lead.control("steer", "t", 1, { prompt: "Mind the walrus", request_id: "s" });
    expect(await lead.settled("t")).toMatchObject({ state: "completed", run: 1 });

    const person = atTerminal(yard, ["attach", "t"]);
    await person.shows("At ");
    person.type("mended\n");
    await person.exitCode();
    await yard.json("review", "t", "--backend", "critic", "--expected-run", "2");
    expect(await lead.settled("t")).toMatchObject({ run: 2, review: { verdict: "approve" } });
    expect(readdirSync(yard.root).filter((name) => name.startsWith("by-"))).toEqual([]);
  },
);

sandboxTest.for(["cancelled", "unknown"])("no process is left of a run that is %s", async (state) => {
  const yard = sandboxYard();
  const lead = await yard.connect();
  // Its lock is held for as long as it lives. The variable would have a stop spare it, outside a sandbox.
  const stray =
    "TASKYARD_SUPERVISOR=1 setsid flock held sh -c \"trap '' TERM; touch ready; sleep 600\" & sleep 600";
  await lead.submit("t", stray, { backend: "sh", sandbox: true });
  await expect.poll(async () => existsSync(join((await lead.task("t")).cwd, "ready"))).toBe(true);
  const { cwd, uuid } = await lead.task("t");
  if (state === "cancelled") await lead.control("cancel", "t", 1);
  else kill(JSON.parse(readFileSync(join(yard.site, "runs", uuid, "1/launched"), "utf8")).supervisor);
  expect(await lead.settled("t")).toMatchObject({ state });
  expect(sh(cwd, `flock ${state === "cancelled" ? "-n" : "-w 30"} held echo free`)).toBe("free");
});

test.skipIf(ON_POSTGRES || system.name !== "Linux")(
  "with no sandbox to be had, nothing runs without one",
  async () => {
    const yard = sandboxYard();
    const lead = await yard.connect();
    const saved = await lead.submit("saved", "touch ~/ran", { backend: "sh", sandbox: true, start: false });
    writeFileSync(
      yard.at("bin/bwrap"),
      "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n",
      { mode: 0o755 },
    );
    expect(await yard.json("run", "touch ~/ran", "--backend", "sh", "--sandbox")).toMatchObject({
      code: "blocked",
      error: expect.stringMatching(/No permissions.*user namespaces/),
    });
    expect((await yard.cli(["doctor"])).stdout).toMatch(/sandbox.*None can be made/);
    if (saved.ok) {
      await lead.control("start", "saved", 0);
      expect(await lead.settled("saved")).toMatchObject({ state: "failed" });
    }
    expect(existsSync(yard.at("ran"))).toBe(false);
  },
);

sandboxTest("a task with `repo` has its submodules, in its worktree and where it lands", async () => {
  const yard = sandboxYard();
  writeFiles(yard.root, { ".gitconfig": '[protocol "file"]\nallow = always\n' });
  const add = (url) => `git -c protocol.file.allow=always submodule -q add ${url}; git commit -qm add`;
  makeRepository(yard.at("libs/inner"), { i: "inner\n" });
  sh(makeRepository(yard.at("libs/lib"), { l: "lib\n" }), add("../inner"));
  sh(yard.work, `${add("../libs/lib")}; git clone -q --bare . ../origin`);
  const lead = await yard.connect();
  const task = await lead.run("t", "cat lib/l lib/inner/i >seen && git status --short", {
    backend: "sh",
    repo: `file://${yard.at("origin")}`,
    base: "main",
    sandbox: true,
    checks: ["cat lib/l lib/inner/i | cmp - seen"],
  });
  expect(task).toMatchObject({ evidence: { passed: true } });

  sh(yard.at("libs/lib"), "echo newer >l; git commit -qam newer");
  sh(yard.work, "git -C lib pull -q; git commit -qam newer; git push -q ../origin main");
  await lead.control("continue", "t", 1, { request_id: "r", prompt: "cat lib/l lib/inner/i >seen" });
  expect(await lead.settled("t")).toMatchObject({ run: 2, evidence: { passed: true } });
  await lead.control("accept", "t", 2);
  expect(await lead.control("merge", "t", 2, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(yard.at("origin"), "git show main:seen")).toBe("newer\ninner");
});
