// Follows the Dockerfile without a Docker engine. Each stage is a directory, and bubblewrap runs the last
// one. In place of the base image it gets Node 22, `sh`, `env` and this machine's shared libraries.
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { REPOSITORY, tool } from "./tools.ts";

const linesOf = (name) =>
  readFileSync(join(REPOSITORY, name), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

/** Builds into `directory`, and gives the last stage's `root` and settings. */
export async function buildImage(directory) {
  const context = linesOf(".dockerignore").flatMap((line) => (line.startsWith("!") ? line.slice(1) : []));
  const stages = new Map();
  let stage = {};
  const inContext = (path) => {
    if (!context.includes(path)) throw new Error(`.dockerignore leaves out ${path}`);
    return join(REPOSITORY, path);
  };
  const instructions = {
    FROM(text) {
      stage = { root: join(directory, `stage-${stages.size}`) };
      stages.set(text.split(" AS ")[1], stage);
    },
    WORKDIR(path) {
      stage.workdir = path;
      mkdirSync(join(stage.root, path), { recursive: true });
    },
    COPY(text) {
      const [, from, paths] = /^(?:--from=(\S+) )?(.*)$/.exec(text);
      const sources = paths.split(" ");
      const target = sources.pop();
      for (const source of sources) {
        cpSync(
          from ? join(stages.get(from).root, source) : inContext(source),
          join(stage.root, stage.workdir, target, target.endsWith("/") ? basename(source) : ""),
          { recursive: true },
        );
      }
    },
    RUN: (command) =>
      execa("sh", ["-c", command], {
        cwd: join(stage.root, stage.workdir),
        env: { PATH: `${dirname(tool("node"))}:${process.env.PATH}` },
      }),
    ENV: (text) => (stage.env = Object.fromEntries(text.split(" ").map((pair) => pair.split("=")))),
    USER: (text) => (stage.user = text.split(":")),
    EXPOSE() {},
    HEALTHCHECK: (text) => (stage.healthcheck = JSON.parse(text.split(" CMD ")[1])),
    ENTRYPOINT: (text) => (stage.entrypoint = JSON.parse(text)),
    CMD: (text) => (stage.cmd = JSON.parse(text)),
  };
  for (const line of linesOf("Dockerfile")) {
    const [, instruction, text] = /^(\w+) (.*)$/.exec(line);
    await instructions[instruction](text);
  }
  return stage;
}

/** Runs `argv` as compose.yml would: a read-only root, no capabilities, and only /tmp and the queue writable. */
export function runIn(image, argv, { queue, env }) {
  const libraries = ["/lib", "/lib64", "/usr/lib"].filter(existsSync);
  const readOnly = [
    ...[...libraries, "/bin/sh", "/usr/bin/env"].map((path) => [path, path]),
    [realpathSync(tool("node")), "/usr/local/bin/node"],
    [join(image.root, image.workdir), image.workdir],
  ];
  const [uid, gid] = image.user;
  const sandbox = [
    ...["--unshare-user", "--uid", uid, "--gid", gid, "--cap-drop", "ALL"],
    ...["--unshare-pid", "--die-with-parent", "--chdir", image.workdir],
    ...readOnly.flatMap((paths) => ["--ro-bind", ...paths]),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ...(queue ? ["--bind", queue, image.env.TASK_QUEUE_DIR] : []),
    ...["--remount-ro", "/", "--clearenv"],
    ...Object.entries({
      PATH: "/usr/local/bin:/usr/bin:/bin",
      HOME: "/home/node",
      ...image.env,
      ...env,
    }).flatMap((pair) => ["--setenv", ...pair]),
  ];
  return execa("bwrap", [...sandbox, ...argv], { reject: false, stdin: "ignore" });
}
