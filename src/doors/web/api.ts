// What the signed-in page asks. Each route reads its arguments and calls one use case, as the operator.

import { basename, extname } from "node:path";
import { type Context as Exchange, Hono } from "hono";
import * as z from "zod";
import { OPERATOR } from "../../core/config/caller.ts";
import { backendNames } from "../../core/config/config.ts";
import { type Code, must, Refusal } from "../../core/refusal.ts";
import { controlSchema } from "../../core/task/requests.ts";
import type { Task } from "../../core/task/task.ts";
import { DAY_MS } from "../../core/time.ts";
import { validate } from "../../core/validate.ts";
import type { Context } from "../../engine/context.ts";
import { findTask } from "../../engine/find.ts";
import { failureOf } from "../../engine/replies/reply.ts";
import { answerTask } from "../../features/control/answer.ts";
import { approveTask } from "../../features/control/approve.ts";
import { control } from "../../features/control/control.ts";
import { acceptAndMerge, draftMessageOf, unseenFilesOf } from "../../features/control/page/accepting.ts";
import { artifactPage, artifactStream, artifactsOf } from "../../features/control/page/artifacts.ts";
import { repositoriesOf } from "../../features/control/page/catalogue.ts";
import { changedLines, changesOf } from "../../features/control/page/changes.ts";
import {
  changeDrafts,
  changeStartDrafts,
  draftsOf,
  startDraftsOf,
} from "../../features/control/page/drafts.ts";
import { eventWindow } from "../../features/control/page/events.ts";
import { inboxOf } from "../../features/control/page/inbox.ts";
import { graphOf, timelineOf } from "../../features/control/page/pictures.ts";
import { planOf } from "../../features/control/page/plan.ts";
import { searchTasks } from "../../features/control/page/search.ts";
import { followUpOf, outcomeOf, promptAndStderrOf, shownTaskOf } from "../../features/control/page/task.ts";
import { usageOf } from "../../features/control/usage.ts";
import { parkTask, unparkTask } from "../../features/queue/change.ts";
import { commandLine } from "../cli/render/command-line.ts";
import type { Bindings } from "../http/listen.ts";
import { liveStream } from "./live.ts";
import { PICTURE_TYPES } from "./picture-types.ts";
import { startPlan, startTask } from "./start.ts";

const STATUS: Partial<Record<Code, 400 | 403 | 404 | 503>> = {
  invalid_input: 400,
  limit_exceeded: 400,
  forbidden: 403,
  not_found: 404,
  store_unavailable: 503,
};

const text = z.string().optional();
const count = z.coerce.number().int().nonnegative();
const search = {
  state: text,
  backend: text,
  repository: text,
  q: text,
  old: z.stringbool().optional(),
  after: text,
};
const ofRun = { run: count };
const scope = { since: count.optional(), now: z.stringbool().optional() };
const ofArtifact = { run: count, path: z.string() };
const operatorsDeed = controlSchema.pick({ id: true, expected_run: true, note: true });

const queryOf = <Shape extends z.ZodRawShape>(c: Exchange, shape: Shape) =>
  must(validate(z.object(shape), c.req.query(), "The address"));

const bodyOf = (c: Exchange): Promise<unknown> =>
  c.req.json().catch(() => {
    throw new Refusal("invalid_input", "The body is not JSON. Send one object.");
  });

export function api(context: Context) {
  const app = new Hono<{ Bindings: Bindings }>();
  const route = (method: string, path: string, ask: (c: Exchange) => Promise<object>) =>
    app.on(method, path, async (c) => c.json({ ok: true, ...(await ask(c)) }));
  const idIn = (c: Exchange) => c.req.param("id") ?? "";
  const ofTask = <Shape extends z.ZodRawShape>(
    part: string,
    shape: Shape,
    ask: (task: Task, query: z.infer<z.ZodObject<Shape>>) => Promise<object>,
  ) =>
    route("GET", `/tasks/:id/${part}`, async (c) => ask(await findTask(context, idIn(c)), queryOf(c, shape)));
  const deedIn = async (c: Exchange) => must(validate(operatorsDeed, await bodyOf(c), "The body"));

  app.onError(async (error, c) => {
    const failure = await failureOf(error);
    return c.json(failure, STATUS[failure.code] ?? 409);
  });

  route("GET", "/session", async () => ({}));
  app.get("/live", (c) => liveStream(context, c));
  route("GET", "/inbox", async (c) => ({
    ...(await inboxOf(context, OPERATOR, queryOf(c, { repository: text, open: text }))),
    first_command: commandLine("run", "--backend", "echo", "Say hello"),
  }));
  route("GET", "/repositories", async () => ({ repositories: await repositoriesOf(context) }));
  route("GET", "/tasks", (c) => searchTasks(context, OPERATOR, queryOf(c, search)));
  route("GET", "/graph", (c) => graphOf(context, c.req.query("around")));
  route("GET", "/timeline", (c) => timelineOf(context, queryOf(c, { hours: count.default(24) }).hours));
  route("GET", "/usage", (c) => {
    const { days } = queryOf(c, { days: count.optional() });
    return usageOf(context, { by: ["backend"], since: days && Date.now() - days * DAY_MS });
  });

  route("GET", "/start", async () => ({
    repositories: await repositoriesOf(context),
    backends: backendNames(context.config()),
  }));
  route("GET", "/start/drafts", () => startDraftsOf(context));
  route("POST", "/start/drafts", async (c) => changeStartDrafts(context, await bodyOf(c)));
  route("POST", "/start/task", async (c) => startTask(context, await bodyOf(c)));
  route("POST", "/start/plan", async (c) => startPlan(context, await bodyOf(c)));

  route("GET", "/tasks/:id", (c) => shownTaskOf(context, OPERATOR, idIn(c)));
  ofTask("plan", {}, (task) => planOf(context, OPERATOR, task));
  ofTask("outcome", ofRun, (task, { run }) => outcomeOf(context, OPERATOR, task, run));
  ofTask("backstage", ofRun, (task, { run }) => promptAndStderrOf(context, task, run));
  ofTask("follow-up", {}, (task) => followUpOf(context, task));
  ofTask("events", { ...ofRun, from: count.optional(), until: count.optional() }, (task, { run, ...place }) =>
    eventWindow(context, task, run, place),
  );
  ofTask("unseen-files", {}, (task) => unseenFilesOf(context, task));
  ofTask("message", {}, (task) => draftMessageOf(context, task));
  ofTask("drafts", {}, (task) => draftsOf(context, task));
  route("POST", "/tasks/:id/drafts", async (c) =>
    changeDrafts(context, await findTask(context, idIn(c)), await bodyOf(c)),
  );
  ofTask("changes", { ...ofRun, ...scope }, (task, query) => changesOf(context, task, query));
  ofTask(
    "lines",
    { ...scope, edition: z.string(), file: count, from: count, whole: scope.now },
    (task, place) => changedLines(context, task, place),
  );
  ofTask("artifacts", ofRun, (task, { run }) => artifactsOf(context, task, run));
  ofTask("artifact", { ...ofArtifact, from: count.default(0) }, (task, { from, ...name }) =>
    artifactPage(context, task, name, from),
  );

  app.get("/tasks/:id/download", async (c) => {
    const name = queryOf(c, ofArtifact);
    const stream = await artifactStream(context, await findTask(context, idIn(c)), name);

    return c.body(stream, 200, {
      "Content-Type": PICTURE_TYPES[extname(name.path).toLowerCase()] ?? "application/octet-stream",
      "Content-Disposition": `attachment; filename*=UTF-8''${encodeURIComponent(basename(name.path)).replaceAll("'", "%27")}`,
    });
  });

  route("POST", "/control", async (c) =>
    control(context, OPERATOR, await bodyOf(c), { signal: c.env.signal }),
  );
  route("POST", "/accept-and-merge", async (c) => acceptAndMerge(context, OPERATOR, await bodyOf(c)));
  route("POST", "/answer", async (c) => answerTask(context, OPERATOR, await bodyOf(c)));
  route("POST", "/approve", async (c) => approveTask(context, OPERATOR, await deedIn(c)));
  for (const [path, move] of [
    ["/park", parkTask],
    ["/unpark", unparkTask],
  ] as const) {
    route("POST", path, async (c) => {
      const { id, ...rest } = await deedIn(c);
      return move(context, { caller: OPERATOR }, { task_id: id, ...rest });
    });
  }
  return app;
}
