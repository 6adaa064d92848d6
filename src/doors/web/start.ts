// From the page's form to the arguments that `taskyard run` and `taskyard apply` would submit.

import { resolve } from "node:path";
import * as z from "zod";
import { OPERATOR } from "../../core/config/caller.ts";
import { holds } from "../../core/paths.ts";
import type { Arguments } from "../../core/plan/expand.ts";
import { invalid, must } from "../../core/refusal.ts";
import { validate } from "../../core/validate.ts";
import type { Context } from "../../engine/context.ts";
import { type Place, placeIn } from "../../features/control/page/places.ts";
import { submit } from "../../features/control/submit.ts";
import { aboutFile, readPlan } from "../../features/plans/files/read-plan.ts";
import { pastedSource } from "../../features/plans/files/source.ts";
import { idFor } from "../cli/tasks/prompt.ts";

const common = { repository: z.string(), id: z.string().optional(), backend: z.string().optional() };
const taskForm = z.strictObject({
  ...common,
  prompt: z.string(),
  /** Ends an id that is made from the prompt. It is the same for each try, so that a repeat starts nothing twice. */
  suffix: z.string().optional(),
  checks: z.array(z.string()).optional(),
  isolation: z.string().optional(),
});
const planForm = z.strictObject({ ...common, text: z.string(), start: z.literal(false).optional() });

export async function startTask(context: Context, given: unknown) {
  const { repository, suffix, ...fields } = must(validate(taskForm, given, "The form"));
  const place = await placeIn(context, repository);
  return submit(context, OPERATOR, { id: idFor(fields.prompt, suffix), ...fields, ...place, wait_s: 0 });
}

/** A pasted plan may name its own base, or a directory of the chosen repository. */
function placeOfPlan(place: Place, { cwd = ".", base }: Arguments): Arguments {
  if ("repo" in place) return { ...place, base: base ?? place.base };
  const inside = resolve(place.cwd, String(cwd));
  if (holds(place.cwd, inside)) return { cwd: inside };
  throw invalid(`its cwd, ${cwd}, lies outside ${place.cwd}. Choose that repository, or leave cwd out.`);
}

export async function startPlan(context: Context, given: unknown) {
  const { repository, text, ...flags } = must(validate(planForm, given, "The form"));
  const place = await placeIn(context, repository);
  const source = await pastedSource("The plan", text);
  const notices: string[] = [];
  return aboutFile(source, async () => {
    const where = placeOfPlan(place, { ...(source.asTyped as Arguments | undefined) });
    const plan = await readPlan(context, source, { ...flags, ...where }, (notice) => notices.push(notice));
    const reply = await submit(context, OPERATOR, { ...plan, wait_s: 0 });
    return { ...reply, notice: [...notices, reply.notice].join(" ").trim() || undefined };
  });
}
