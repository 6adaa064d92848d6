// Who may call over HTTP, as the server's environment says. Only digests are kept, and a refusal names
// variables, never their values.

import { createHash, timingSafeEqual } from "node:crypto";
import { invalid, Refusal } from "../refusal.ts";
import { agentNameProblem } from "./agent-names.ts";

const SCOPES = ["read", "operator-write"] as const;
export type Scope = (typeof SCOPES)[number];

const TOKEN_PREFIX = "TASK_QUEUE_TOKEN_";
const CLIENT_PREFIX = "TASK_QUEUE_CLIENT_";
const SCOPES_PREFIX = "TASK_QUEUE_CLIENT_SCOPES_";
const SECRET_VARIABLE = "TASK_QUEUE_API_SECRET";
const TOKEN_CHARS_MIN = 16;
/** In task-queue-mcp's records, the channel of the shared secret. */
const SECRET_CHANNEL = "legacy-shared";
const HEADER_TEXT = /^[\x20-\x7e]+$/;

interface Key {
  variable: string;
  digest: Buffer;
}
interface AgentKey extends Key {
  name: string;
}
/** Opens the control API. */
export interface OperatorKey extends Key {
  /** The client's name, for history entries. The shared secret has none. */
  channel?: string;
  scopes: readonly Scope[];
}

export interface Credentials {
  agents: AgentKey[];
  clients: OperatorKey[];
  /** One, or none. */
  secrets: OperatorKey[];
}

type Variables = Record<string, string | undefined>;

const digestOf = (text: string) => createHash("sha256").update(text).digest();
const nameOf = (suffix: string) => suffix.toLowerCase().replaceAll("_", "-");
const suffixOf = (name: string) => name.toUpperCase().replaceAll("-", "_");

/** Digests have one length, so the time taken tells nothing of a key, not even how long it is. */
export function holderOf<T extends Key>(keys: T[], presented: string | undefined): T | undefined {
  if (!presented) return undefined;
  const digest = digestOf(presented);
  return keys.filter((key) => timingSafeEqual(key.digest, digest))[0];
}

function keyOf(variable: string, value: string): Key | Refusal {
  if (HEADER_TEXT.test(value)) return { variable, digest: digestOf(value) };
  return invalid(`${variable} holds a character that no client can send in a header. Use printable ASCII.`);
}

function agentKey(variable: string, token: string): AgentKey | Refusal {
  const name = nameOf(variable.slice(TOKEN_PREFIX.length));
  const problem = agentNameProblem(name);
  if (problem) return invalid(`${variable} cannot be an agent's token. ${problem.message}`);
  if (token.length < TOKEN_CHARS_MIN) {
    const fault = token ? `is shorter than ${TOKEN_CHARS_MIN} characters` : "is empty";
    return invalid(`${variable} ${fault}. Make a token with \`taskyard token ${name}\`.`);
  }
  const key = keyOf(variable, token);
  return key instanceof Refusal ? key : { ...key, name };
}

export function parseScopes(text: string, subject: string): Scope[] | Refusal {
  const words = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const scopes = SCOPES.filter((scope) => words.includes(scope));
  if (scopes.length > 0 && scopes.length === new Set(words).size) return scopes;
  return invalid(`${subject} has an empty or unknown scope. List one or both of ${SCOPES.join(", ")}.`);
}

function clientNameProblem(name: string): Refusal | undefined {
  if (name !== SECRET_CHANNEL && !name.startsWith("scopes-")) return agentNameProblem(name);
  return invalid(`The name "${name}" is reserved. Choose another.`);
}

function clientKey(suffix: string, env: Variables, agents: string[]): OperatorKey | Refusal {
  const [variable, partner] = [CLIENT_PREFIX + suffix, SCOPES_PREFIX + suffix];
  const [written, listed] = [env[variable], env[partner]];
  if (written === undefined || listed === undefined)
    return invalid(`Only one of ${variable} and ${partner} is set. Set both, or neither.`);
  const channel = nameOf(suffix);
  const problem = agents.includes(channel) ? invalid("An agent has that name.") : clientNameProblem(channel);
  if (problem) return invalid(`${variable} cannot be a client's token. ${problem.message}`);
  const hex = /^sha256:([0-9a-f]{64})$/.exec(written.trim())?.[1];
  if (!hex) {
    return invalid(
      `${variable} must be sha256: and 64 lower-case hex digits: the token's digest, not the token. ` +
        `Make both with \`taskyard token ${channel} --scopes read\`.`,
    );
  }
  const scopes = parseScopes(listed, partner);
  return scopes instanceof Refusal ? scopes : { variable, digest: Buffer.from(hex, "hex"), channel, scopes };
}

function secretKeys(env: Variables): (OperatorKey | Refusal)[] {
  const secret = env[SECRET_VARIABLE]?.trim();
  if (!secret) return [];
  const key = keyOf(SECRET_VARIABLE, secret);
  return [key instanceof Refusal ? key : { ...key, scopes: SCOPES }];
}

/** Whoever holds a shared value could act as either holder. */
const sharing = (keys: Key[]): Refusal[] =>
  keys.flatMap((key) => {
    const first = keys.find(({ digest }) => digest.equals(key.digest));
    if (first === key) return [];
    return invalid(`${first?.variable} and ${key.variable} share one token. Give each its own.`);
  });

/** A refusal lists every fault, so that one restart can mend them all. */
export function readCredentials(env: Variables): Credentials | Refusal {
  const problems: Refusal[] = [];
  function sound<T>(keys: (T | Refusal)[]): T[] {
    problems.push(...keys.filter((key) => key instanceof Refusal));
    return keys.filter((key): key is T => !(key instanceof Refusal));
  }
  const starting = (prefix: string) =>
    Object.keys(env)
      .filter((variable) => variable.startsWith(prefix))
      .sort();

  const tokens = starting(TOKEN_PREFIX);
  if (tokens.length === 0) {
    problems.push(invalid(`No ${TOKEN_PREFIX}<AGENT> is set. Make one with \`taskyard token NAME\`.`));
  }
  const agents = sound(tokens.map((variable) => agentKey(variable, env[variable]?.trim() ?? "")));
  const suffixes = starting(CLIENT_PREFIX).map((variable) =>
    variable.slice((variable.startsWith(SCOPES_PREFIX) ? SCOPES_PREFIX : CLIENT_PREFIX).length),
  );
  const names = agents.map(({ name }) => name);
  const clients = sound([...new Set(suffixes)].map((suffix) => clientKey(suffix, env, names)));
  const secrets = sound(secretKeys(env));
  problems.push(...sharing([...agents, ...clients, ...secrets]));
  if (problems.length > 0) return invalid(problems.map(({ message }) => message).join("\n"));
  return { agents, clients, secrets };
}

/** The server's variables for a new token: an agent's, or with `scopes` a control API client's. */
export function variablesFor(
  name: string,
  token: string,
  scopes?: Scope[],
): Record<string, string> | Refusal {
  const problem = scopes ? clientNameProblem(name) : agentNameProblem(name);
  if (problem) return problem;
  const spelt = nameOf(name).replaceAll(".", "-");
  if (spelt !== name) return invalid(`A variable's name cannot spell "${name}". Use "${spelt}".`);
  const suffix = suffixOf(name);
  if (!scopes) return { [TOKEN_PREFIX + suffix]: token };
  return {
    [CLIENT_PREFIX + suffix]: `sha256:${digestOf(token).toString("hex")}`,
    [SCOPES_PREFIX + suffix]: scopes.join(),
  };
}
