// One git, from its start to its last byte. Not execa: a task starts dozens, and that would double the cost of each.
import { spawn } from "node:child_process";
import { system } from "../platform/system.ts";

export interface ProcessOptions {
  env: Record<string, string | undefined>;
  input?: string;
  /** Git is ended once it has written more. */
  maxBuffer: number;
  /** After which git and all that it started are ended. */
  timeoutMs?: number;
}

export interface ProcessEnd {
  /** Absent where it was ended, or never started. */
  code?: number;
  bytes: Buffer;
  truncated: boolean;
  /** For a message, should it have failed. */
  cause: string;
}

/** Never rejects. */
export function runToEnd(argv: string[], { env, input, maxBuffer, timeoutMs }: ProcessOptions) {
  return new Promise<ProcessEnd>((resolve, reject) => {
    const { program, args, options } = system.invocation(argv);
    const child = spawn(program, args, {
      ...options,
      cwd: "/",
      env,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      // Any other stays in our group, where Ctrl-C reaches it.
      detached: timeoutMs !== undefined && options.detached,
    });
    const output: Buffer[] = [];
    const errors: Buffer[] = [];
    let size = 0;
    let isLate = false;
    const giveUp = () => {
      isLate = true;
      system.killTree(child);
    };
    const timer = timeoutMs ? setTimeout(giveUp, timeoutMs) : undefined;
    child.on("error", reject).on("close", (code, signal) => {
      clearTimeout(timer);
      const truncated = size > maxBuffer;
      const said = truncated
        ? `it wrote more than ${maxBuffer} bytes`
        : Buffer.concat(errors).toString().trim();
      const ending = signal ? `it was ended by ${signal}` : `it exited with status ${code}`;
      resolve({
        code: truncated ? undefined : (code ?? undefined),
        bytes: Buffer.concat(output, Math.min(size, maxBuffer)),
        truncated,
        cause: isLate ? "it did not end in time" : said || ending,
      });
    });
    child.stdout?.on("data", (chunk: Buffer) => {
      output.push(chunk);
      size += chunk.length;
      // Its next write then ends it.
      if (size > maxBuffer) child.stdout?.destroy();
    });
    child.stderr?.on("data", (chunk: Buffer) => errors.push(chunk));
    // It need not read what it is sent.
    child.stdin?.on("error", () => {}).end(input);
  }).catch(
    (error: Error): ProcessEnd => ({
      bytes: Buffer.alloc(0),
      truncated: false,
      cause: `it could not be started: ${error.message}`,
    }),
  );
}
