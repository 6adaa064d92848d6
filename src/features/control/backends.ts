import { parseArguments } from "../../core/arguments.ts";
import { fitting } from "../../core/paging.ts";
import { must } from "../../core/refusal.ts";
import { backendsSchema } from "../../core/task/requests.ts";
import { listBackends } from "../../engine/backends.ts";
import type { Context } from "../../engine/context.ts";

/** As many as fit in one reply. */
export async function showBackends(context: Context, given: unknown) {
  must(parseArguments(backendsSchema, given, "agent_backends"));
  const all = (await listBackends(context)).backends;
  const backends = fitting(all, {});
  return { backends, left_out: all.length - backends.length || undefined };
}
