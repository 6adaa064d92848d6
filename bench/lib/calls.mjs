// The samplers that several groups share.
import { ok } from "node:assert/strict";
import { pssMb } from "./processes.mjs";
import { median, msOf, range, timed, until } from "./sampling.mjs";
import { seedId } from "./seed.mjs";

/** Prime, so that each round reads another task. */
const STRIDE = 7919;

export const spread = (round, size) => (round * STRIDE) % size;

export const totalOf = ({ counts }) => Object.values(counts).reduce((sum, number) => sum + number, 0);

/** For a server on a store that was seeded with `size` tasks. */
export const callsTo = (server, size) => ({
  submit: timed(() => server.submit({ start: false })),
  get: timed((round) => server.query("get", { id: seedId(spread(round, size)) })),
  list: timed(async () => ok(totalOf(await server.query("list")) >= size)),
});

/** From the spawning of a new server until `use` has its answer. */
export const fromStart = (serve, use) => async () => {
  let server;
  const ms = await msOf(async () => {
    server = await serve();
    await use(server);
  });
  await server.close();
  return ms;
};

/** From submit to `completed`. */
export async function taskMs(yard, server, rest = {}) {
  const ms = await msOf(() => server.complete(rest));
  await yard.atRest();
  return ms;
}

/** Starts runs that stay live, and returns the median PSS of their supervisors once every adapter works. */
export async function liveRunsPssMb(yard, server, runs) {
  for (const _ of range(runs)) {
    const { id } = await server.submit({ options: { delay_ms: 900_000 } });
    await until(async () => (await server.query("events", { id })).events.some(isEcho));
  }
  const supervisors = yard.supervisors();
  ok(supervisors.length === runs, `${supervisors.length} of ${runs} runs are live`);
  return median(supervisors.map(pssMb));
}

const isEcho = (event) => JSON.stringify(event).includes("Echoing");
