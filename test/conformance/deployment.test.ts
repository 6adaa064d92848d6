import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { credentialsFor, reach } from "../support/http.ts";
import { newYard } from "../support/yard.ts";
import { buildImage, runIn } from "./image.ts";
import { REPOSITORY } from "./tools.ts";

const example = (name) => join(REPOSITORY, "examples", name);
const works = async ([program, ...args]) => !(await execa(program, args, { reject: false })).failed;

/** An example, as Docker Compose understands it. */
async function composed(name, skip, variables = {}) {
  const compose = (await works(["docker-compose", "version"])) ? ["docker-compose"] : ["docker", "compose"];
  skip(!(await works([...compose, "version"])), "Docker Compose is not installed");
  const { root, work } = newYard();
  copyFileSync(example(name), join(work, "compose.yml"));
  copyFileSync(example("taskyard.env.example"), join(work, "taskyard.env"));
  const { stdout, stderr } = await execa(compose[0], [...compose.slice(1), "config", "--format", "json"], {
    cwd: work,
    env: { PATH: process.env.PATH, HOME: root, ...variables },
    extendEnv: false,
  });
  expect(stderr).toBe("");
  return { root, services: JSON.parse(stdout).services };
}

const CONFINED = {
  user: "1000:1000",
  read_only: true,
  cap_drop: ["ALL"],
  security_opt: ["no-new-privileges:true"],
  tmpfs: [expect.stringMatching(/^\/tmp\b/)],
  restart: "unless-stopped",
};
const ON_LOOPBACK = [{ host_ip: "127.0.0.1", published: "8485", target: 8485 }];

test("compose.yml is valid, and confines the server", async ({ skip }) => {
  const { root, services } = await composed("compose.yml", skip);
  expect(services.taskyard).toMatchObject({
    ...CONFINED,
    build: { context: root },
    ports: ON_LOOPBACK,
    volumes: [{ source: join(root, ".claude/task-queue"), target: "/task-queue" }],
    environment: { TASK_QUEUE_DIR: "/task-queue", TASK_QUEUE_TOKEN_PLANNER: "" },
    healthcheck: { test: expect.arrayContaining([expect.stringContaining("/healthz")]) },
  });
});

test("compose.cluster.yml is valid, and publishes the server alone", async ({ skip }) => {
  const { services } = await composed("compose.cluster.yml", skip, { POSTGRES_PASSWORD: "dummy" });
  const { database, ...ours } = services;
  const environment = { TASKYARD_STORE: "postgres://taskyard@database/taskyard", PGPASSWORD: "dummy" };
  expect(Object.keys(ours).sort()).toEqual(["runner-a", "runner-b", "server"]);
  for (const [name, service] of Object.entries(ours)) {
    expect(service).toMatchObject({ ...CONFINED, environment, volumes: [{ source: name }] });
    expect("TASK_QUEUE_API_SECRET" in service.environment).toBe(name === "server");
  }
  expect(database.environment.POSTGRES_PASSWORD).toBe("dummy");
  expect(Object.values(services).flatMap(({ ports = [] }) => ports)).toMatchObject(ON_LOOPBACK);
  await expect(composed("compose.cluster.yml", skip)).rejects.toThrow("Choose a password");
});

test("systemd finds no fault in the unit", async ({ skip }) => {
  skip(!(await works(["systemd-analyze", "--version"])), "systemd is not installed");
  const { root, env } = newYard();
  const verdict = await execa("systemd-analyze", ["--user", "verify", example("taskyard.service")], {
    env: { ...env, XDG_RUNTIME_DIR: root },
    extendEnv: false,
    reject: false,
  });
  expect(verdict).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
});

/** Bubblewrap passes no signal on: its child is the sandbox's init, whose child is the server. */
const childOf = (pid) => Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"), 10);

test("the image's steps give a server that works as UID 1000 on a read-only root", {
  timeout: 600_000,
}, async ({ skip }) => {
  const canConfine = await works(["bwrap", "--unshare-user", "--ro-bind", "/", "/", "true"]);
  skip(!canConfine, "bubblewrap is not installed, or may not make a user namespace");
  const yard = newYard();
  const image = await buildImage(yard.root);
  const queue = join(yard.root, "queue");
  mkdirSync(queue);
  // The sandbox shares this machine's network, so it takes a free port on loopback.
  const env = { ...credentialsFor(["planner", "builder"]), MCP_HOST: "127.0.0.1", MCP_PORT: "0" };
  const command = [...image.entrypoint, ...image.cmd];

  const probe = 'while read -r line; do echo "$line"; done </proc/self/status; echo >/x; echo >/app/x';
  const { stdout, stderr } = await runIn(image, ["sh", "-c", probe], { queue });
  expect(stdout).toMatch(/^Uid:\t1000\t.*^CapEff:\t0+$.*^NoNewPrivs:\t1$/ms);
  expect(stderr.match(/Read-only file system/g)).toHaveLength(2);
  expect(await runIn(image, command, { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("mount the queue"),
  });

  const container = runIn(image, command, { queue, env });
  onTestFinished(() => void container.kill("SIGKILL"));
  const server = await reach(container);
  const health = async () =>
    (await runIn(image, image.healthcheck, { env: { MCP_PORT: new URL(server.url).port } })).exitCode;
  expect(await health()).toBe(0);
  expect((await fetch(server.url)).headers.get("content-type")).toContain("text/html");

  const [planner, builder] = [await server.connect("planner"), await server.connect("builder")];
  const { task_id, filename } = await planner.call("submit_task", {
    target_agent: "builder",
    task_type: "build",
    summary: "Add a CSV export",
    description: "",
  });
  expect((await server.post(`/tasks/${task_id}/approve`)).status).toBe(200);
  for (const status of ["in-progress", "completed"])
    expect(await builder.call("update_task", { task_id, status })).toEqual({ ok: true, task_id });
  expect(await planner.submit("board", "Do it", { target_agent: "any" })).toMatchObject({ ok: true });
  expect(readFileSync(join(queue, filename), "utf8")).toContain("\nstatus: completed\n");
  expect(readdirSync(queue)).toContain(".taskyard");

  process.kill(childOf(childOf(container.pid)), "SIGTERM");
  expect((await container).exitCode).toBe(0);
  expect(await health()).toBe(1);
});
