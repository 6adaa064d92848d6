// Which names an agent may have. Apart from `caller.ts`, since a server asks before it has loaded any schema.
import { NAME, NAME_RULE } from "../names.ts";
import { Refusal } from "../refusal.ts";
import { DISPATCHER, SYSTEM } from "../task/actors.ts";

export const OPERATOR_NAME = "operator";
/** The `target_agent` that every teammate answers to. */
export const ANYBODY = "any";

const RESERVED = [OPERATOR_NAME, SYSTEM, ANYBODY, "auto", DISPATCHER];

export function agentNameProblem(name: string): Refusal | undefined {
  if (!NAME.test(name))
    return new Refusal("invalid_input", `The name ${JSON.stringify(name)} must be ${NAME_RULE}.`);
  if (!RESERVED.includes(name.toLowerCase())) return undefined;
  return new Refusal(
    "invalid_input",
    `The name "${name}" is reserved. Choose one other than ${RESERVED.join(", ")}.`,
  );
}
