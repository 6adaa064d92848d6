// Compares the parts of a submit with the tasks that exist, and drafts those that do not. It writes nothing.

import { resolve as resolvePath } from "node:path";
import type { Caller } from "../../../core/config/caller.ts";
import { obstaclesOf } from "../../../core/gate/gate.ts";
import { branchNameOf, uuidOf } from "../../../core/ids.ts";
import { groupRecord, type Limits, raisesIn } from "../../../core/plan/record.ts";
import { termsAsKept } from "../../../core/project/kept.ts";
import { invalid, must, Refusal, refuse } from "../../../core/refusal.ts";
import { askForFirstRun } from "../../../core/run/runs.ts";
import { SYSTEM } from "../../../core/task/actors.ts";
import type { Asked, Input } from "../../../core/task/input.ts";
import { fieldsOf } from "../../../core/task/requests.ts";
import { idOf } from "../../../core/task/state.ts";
import { conflictWith, type Submission } from "../../../core/task/submission.ts";
import { type Task, withAccount } from "../../../core/task/task.ts";
import type { Context } from "../../../engine/context.ts";
import { findDirectory } from "../../../engine/project/find-directory.ts";
import { askedOf, termsResolver } from "../../../engine/project/terms.ts";
import { dependenciesOf } from "../../../engine/tasks/related.ts";
import { draftTask, refuseUnknownTwin } from "../draft.ts";
import { aboutPart, type Part } from "./outline.ts";

/** Where a plan's tasks work and land. */
export interface PlanCheckout {
  plan: string;
  cwd: string;
  repository?: string;
  branch: string;
  /** With `repo`: what that branch starts from. */
  from?: string;
}

export class Batch {
  /** The new tasks, by UUID, in their order. */
  readonly drafts = new Map<string, Task>();
  /** For tasks with attempts that exist, by UUID. */
  readonly raises = new Map<string, Limits>();
  readonly notices = new Set<string>();
  /** The `base` that the project's files give. */
  projectBase?: string;
  readonly #resolve: ReturnType<typeof termsResolver>;
  readonly #repositories = new Map<string, string | undefined>();

  constructor(
    private readonly context: Context,
    private readonly caller: Caller,
    /** How many members the outermost group has already. */
    private readonly size: number,
    private readonly planCheckout?: PlanCheckout,
  ) {
    this.#resolve = termsResolver(context, caller);
  }

  async add(parts: Part[]): Promise<this> {
    for (const part of parts) {
      await aboutPart(part, async () => {
        const existing = await this.context.store.get(uuidOf(part.request.id));
        if (existing) return this.#compare(existing, part);
        const draft = await this.#draft(part);
        this.drafts.set(draft.id, draft);
      });
    }
    return this;
  }

  #asked({ request }: Part): Asked {
    const { planCheckout } = this;
    const fields = fieldsOf(request);
    if (!planCheckout) return askedOf(fields);
    // A remote's project file is read from the base, since the plan's branch may not be there yet.
    const base = planCheckout.from ?? (request.isolation === "none" ? undefined : planCheckout.branch);
    return askedOf({
      ...fields,
      base,
      cwd: request.repo ? fields.cwd : resolvePath(planCheckout.cwd, fields.cwd ?? "."),
    });
  }

  /** What its groups make of a task's terms, whatever a project's file says. */
  #final(input: Input, { request, attempt_of }: Part): Input {
    const lands = this.planCheckout && input.isolation === "worktree";
    const landing = lands
      ? { base: this.planCheckout?.branch, land: request.land === false ? undefined : true }
      : {};
    // Attempts share their task's budget.
    return { ...input, ...landing, ...(attempt_of && { max_cost_usd: undefined, max_tokens: undefined }) };
  }

  #compare(task: Task, part: Part): void {
    const { request, attempt_of } = part;
    const { group, member } = task.taskyard;
    const conflict = (cause: string) =>
      new Refusal("conflict", `Task ${idOf(task)} exists ${cause}. Choose a new id.`);
    if (member?.plan !== this.planCheckout?.plan || member?.attempt_of !== attempt_of)
      throw conflict(member ? `as part of ${member.attempt_of ?? member.plan}` : "by itself");
    if (group?.kind === "plan") throw conflict("as a plan");
    if (String(group?.backends) !== String(request.attempts)) throw conflict("with other attempts");
    if (group) return void this.raises.set(task.id, must(raisesIn(task, request)));
    const input = this.#final(termsAsKept(task, this.#asked(part), this.caller), part);
    refuse(conflictWith(task, { id: request.id, prompt: request.prompt, input }));
  }

  async #checkout({ id, input }: Submission) {
    const { planCheckout } = this;
    if (!planCheckout || this.caller.grants?.length === 0) return undefined;
    if (!input.repo && !this.#repositories.has(input.cwd))
      this.#repositories.set(input.cwd, (await findDirectory(this.context, input.cwd)).repository);
    const repository = input.repo ?? this.#repositories.get(input.cwd);
    if (!repository || input.isolation === "none") return { repository };
    if (repository !== planCheckout.repository)
      throw invalid(
        `cwd ${input.cwd} is not in the plan's repository, which has its branch. Give it a plan of its own.`,
      );
    return { repository, worktree: { path: "", branch: branchNameOf(id), base: planCheckout.branch } };
  }

  async #draft(part: Part): Promise<Task> {
    const { context, caller, planCheckout } = this;
    const { request, attempt_of } = part;
    const { input, project, inherited, notice } = await this.#resolve(this.#asked(part));
    if (notice) this.notices.add(notice);
    this.projectBase ??= inherited.base;
    const submission = { id: request.id, prompt: request.prompt, input: this.#final(input, part), project };
    const read = async (id: string) => this.drafts.get(uuidOf(id)) ?? context.store.get(uuidOf(id));
    const plain = await draftTask(context, caller, submission, {
      read,
      checkout: await this.#checkout(submission),
    });
    const now = await context.store.now();
    const isMember = planCheckout !== undefined || attempt_of !== undefined;
    const plan_branch = planCheckout?.from
      ? { name: planCheckout.branch, from: planCheckout.from }
      : undefined;
    const place = this.size + this.drafts.size + 1;
    const member = isMember ? { plan: planCheckout?.plan, attempt_of, place, plan_branch } : undefined;
    if (request.attempts) return withAccount(this.#standingFor(plain, request.attempts, now), { member });

    await refuseUnknownTwin(context, plain);
    const draft = withAccount(plain, { member });
    const dependencies = await dependenciesOf(context, draft, read);
    const isReady =
      request.start && input.backend && obstaclesOf(draft, "askByItself", { dependencies }).length === 0;
    return isReady
      ? askForFirstRun(draft, input.workflow_mode === "auto" ? SYSTEM : caller.name, now)
      : draft;
  }

  /** The record of a task with attempts has the terms that they share, and neither a backend nor a worktree. */
  #standingFor(plain: Task, backends: string[], now: number): Task {
    const { input, project, repository, worktree } = plain.taskyard;
    const terms = { ...(input as Input), backend: undefined, model: undefined, base: worktree?.base };
    const submission = { id: idOf(plain), prompt: plain.payload.description, input: terms, project };
    const group = { kind: "attempts", size: this.planCheckout ? backends.length : 0, backends } as const;
    return groupRecord(submission, group, { caller: this.caller, repository, status: "approved" }, now);
  }
}
