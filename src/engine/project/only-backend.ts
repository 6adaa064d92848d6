import { AGENT_CLIS } from "../../core/config/config.ts";
import type { Source } from "../../core/project/sources.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Context } from "../context.ts";

export async function installedAgentClis(context: Context): Promise<string[]> {
  const answers = await Promise.all(AGENT_CLIS.map((name) => context.machines.isInstalled(name)));
  return AGENT_CLIS.filter((_, index) => answers[index]);
}

/** The command line reports this one as wrong usage. */
export class NoBackendNamed extends Refusal {}

/** For a task whose backend nobody has named. */
export async function onlyBackend(context: Context): Promise<Source> {
  const installed = await installedAgentClis(context);
  if (installed.length === 1)
    return { name: "the only agent CLI installed", terms: { backend: installed[0] } };
  const found =
    installed.length > 0
      ? `${installed.join(" and ")} are installed`
      : `none of ${AGENT_CLIS.join(", ")} is installed`;
  throw new NoBackendNamed(
    "invalid_input",
    `backend is required, since ${found}. Name one (agent_backends or \`taskyard backends\` lists them), ` +
      "or set backend in taskyard.yml or under defaults in config.yml. For a teammate, give target_agent instead.",
  );
}
