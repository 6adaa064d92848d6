import { type Caller, operatorOnly } from "../core/caller.ts";
import { type Backend, backendNamed, backendNames } from "../core/config.ts";
import { parseRunning, tags } from "../core/marks.ts";
import { must, refuse } from "../core/refusal.ts";
import type { Description } from "../supervisor/describe.ts";
import { advance } from "./advance.ts";
import { adapterCommand } from "./begin.ts";
import type { Context } from "./context.ts";
import { refreshAll } from "./find.ts";
import { liftPause, pausesInForce } from "./pauses.ts";

/** Asking starts the agent CLI, which can take seconds. */
const DESCRIPTION_MS = 30_000;
const descriptions = new Map<string, { until: number; answer: Promise<Description> }>();

export function describeBackend(context: Context, backend: Backend): Promise<Description> {
  const key = JSON.stringify(backend);
  const known = descriptions.get(key);
  if (known && known.until > performance.now()) return known.answer;
  const answer = import("../supervisor/describe.ts").then(({ describe }) =>
    describe(adapterCommand(backend), backend.settings, { ...context.env, ...backend.env }),
  );
  descriptions.set(key, { until: performance.now() + DESCRIPTION_MS, answer });
  return answer;
}

/** These take no `settings.permission`, or nobody here knows whether they do. */
const hasPermissions = ({ adapter }: Backend) =>
  typeof adapter === "string" && !["echo", "command"].includes(adapter);

export async function listBackends(context: Context) {
  const config = context.config();
  await refreshAll(context);
  const running = (await context.store.marks(tags.running)).map(({ key }) => parseRunning(key).backend);
  const pauses = await pausesInForce(context);
  const backends = backendNames(config).map(async (name) => {
    const backend = must(backendNamed(config, name));
    const { available, version, reason, resume } = await describeBackend(context, backend);
    const given = backend.settings.permission;
    const permission = typeof given === "string" ? given : hasPermissions(backend) ? "edit" : undefined;
    const count = running.filter((other) => other === name).length;
    return {
      name,
      available,
      version,
      reason,
      model: backend.model,
      permission,
      resume,
      running: count,
      paused_until: pauses.get(name),
    };
  });
  return { backends: await Promise.all(backends) };
}

export async function resumeBackend(context: Context, caller: Caller, name: string): Promise<void> {
  refuse(operatorOnly(caller, "lift a pause"));
  await liftPause(context, must(backendNamed(context.config(), name)).name);
  await advance(context);
}
