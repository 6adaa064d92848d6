// What `serve --http` is told, checked before anything is opened or created.
import { accessSync, constants, statSync } from "node:fs";
import { type Credentials, readCredentials } from "../../core/config/credentials.ts";
import { must, Refusal } from "../../core/refusal.ts";
import { RUN_VARIABLE } from "../../core/run/environment.ts";
import type { Home } from "../../engine/home/home.ts";
import { unbracketed } from "./guard.ts";
import type { Address } from "./listen.ts";

export interface Flags {
  host?: string;
  port?: string;
  publicUrl?: string[];
  tools?: string;
  dispatch?: boolean;
}

export interface Settings {
  address: Address;
  publicUrls: URL[];
  credentials: Credentials;
}

const PORT_MAX = 65535;

export function addressOf(flags: Pick<Flags, "host" | "port">, env = process.env): Address {
  const port = flags.port ?? (env.MCP_PORT?.trim() || "8485");
  if (!/^\d+$/.test(port) || Number(port) > PORT_MAX) {
    const source = flags.port === undefined ? "MCP_PORT" : "--port";
    throw new Refusal("invalid_input", `${source} must be a number from 0 to ${PORT_MAX}, not "${port}".`);
  }
  // Node takes an empty host for every interface.
  const host = flags.host?.trim() || env.MCP_HOST?.trim() || "127.0.0.1";
  return { host: unbracketed(host), port: Number(port) };
}

export function publicUrlOf(text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Refusal("invalid_input", "--public-url must be a URL such as https://tasks.example.com.");
}

/** A mistyped path or a missing mount must not become an empty queue. */
function checkQueue(queue: string): void {
  if (!statSync(queue, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal(
      "invalid_input",
      `TASK_QUEUE_DIR names ${queue}, which is not a directory. Correct the path, mount the queue, or create it.`,
    );
  }
  try {
    accessSync(queue, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch {
    throw new Refusal(
      "store_unavailable",
      `User ${process.getuid?.()} cannot write to the queue ${queue}. Mount it writable, and give it to that user.`,
    );
  }
}

export function settingsOf(home: Home, flags: Flags, env = process.env): Settings {
  if (env[RUN_VARIABLE]) {
    throw new Refusal(
      "forbidden",
      `A worker cannot serve HTTP, since that would make it the operator. Start the server from a shell where ${RUN_VARIABLE} is not set.`,
    );
  }
  if (env.TASK_QUEUE_DIR) checkQueue(home.queue);
  return {
    address: addressOf(flags, env),
    publicUrls: (flags.publicUrl ?? []).map(publicUrlOf),
    credentials: must(readCredentials(env)),
  };
}
