// The file of `taskyard team up`.

import * as z from "zod";
import { agentNameProblem } from "../config/agent-names.ts";
import { Refusal } from "../refusal.ts";
import { word } from "../task/input.ts";
import { numeric, section, validate } from "../validate.ts";
import { type WorkSettings, workFields } from "./requests.ts";

const TEAMMATES_MAX = 100;

/** At the top of the file these hold for every teammate that does not set its own. */
const optionFields = {
  role: workFields.role,
  team: workFields.team,
  backend: workFields.backend.optional(),
  cwd: word.optional(),
  poll: numeric(workFields.poll.unwrap()).optional(),
  idle_timeout: numeric(workFields.idle_timeout.unwrap()).optional(),
};

/** People leave a key with nothing after it. */
function asMeant(data: unknown): unknown {
  if (typeof data !== "object" || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data ?? {}).filter(([, value]) => value !== null));
}

const optionsWith = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(asMeant, z.strictObject({ ...optionFields, ...shape }));

const byName = z
  .record(z.string(), optionsWith({}))
  .transform((teammates) => Object.entries(teammates).map(([name, options]) => ({ name, ...options })));
const asList = z.array(optionsWith({ name: z.string() }));

const settingsSchema = z.object({ name: z.string(), ...workFields, cwd: optionFields.cwd });
export type TeamEntry = Omit<WorkSettings, "cwd"> & { cwd?: string };

export function teamOf(data: unknown, file: string): TeamEntry[] | Refusal {
  // A union would hide which key is wrong.
  const isList = Array.isArray((data as { teammates?: unknown } | null)?.teammates);
  const schema = optionsWith({ teammates: isList ? asList : section(byName) });
  const parsed = validate(schema, data, file);
  if (parsed instanceof Refusal) return parsed;
  const { teammates, ...shared } = parsed;
  if (teammates.length === 0)
    return new Refusal("invalid_input", `${file} names nobody. List each name under teammates.`);
  if (teammates.length > TEAMMATES_MAX)
    return new Refusal(
      "limit_exceeded",
      `${file} is past the limit of ${TEAMMATES_MAX} teammates. Split it.`,
    );

  const team: TeamEntry[] = [];
  for (const teammate of teammates) {
    const { name } = teammate;
    const problem = agentNameProblem(name);
    if (problem) return new Refusal(problem.code, `${file}: ${problem.message}`);
    if (team.some((other) => other.name === name))
      return new Refusal("invalid_input", `${file} names ${name} twice. Give each teammate its own name.`);
    const entry = validate(settingsSchema, { ...shared, ...teammate }, `${file}, teammate ${name}`);
    if (entry instanceof Refusal) return entry;
    team.push(entry);
  }
  return team;
}
