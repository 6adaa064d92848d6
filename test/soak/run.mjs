// npm run soak [-- --minutes N] [--seed S]
//
// Servers and teammates work with a misbehaving agent, under cancels, repeats and kills. The store must
// then agree with the agent's own ledger. A seed fixes the choices, but not the timing.
import { randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { audit } from "./audit.mjs";
import { claimOne } from "./claimer.mjs";
import { hireCrew, Server } from "./crew.mjs";
import { diceFor } from "./dice.mjs";
import { checkGrowth } from "./growth.mjs";
import { checkSurvivors } from "./processes.mjs";
import { newSoak } from "./setting.mjs";
import { Story } from "./story.mjs";

const STORIES_AT_ONCE = 8;
const SAMPLES = 40;

const options = { minutes: { type: "string", default: "25" }, seed: { type: "string" } };
const { minutes, seed = `${randomInt(1e9)}` } = parseArgs({ options }).values;
if (!(minutes > 0) || process.platform !== "linux") {
  console.error("The soak needs Linux, for /proc, and a number of --minutes above 0.");
  process.exit(2);
}

const soak = newSoak();
console.log(`Soaking for ${minutes} min with --seed ${seed}, in ${soak.root}`);
soak.crew = hireCrew(soak);
const members = Object.values(soak.crew).flat();
const steady = members.filter((member) => member.steady);
await Promise.all(members.map(({ life }) => life));

let endsAt = Date.now() + minutes * 60_000;
process.once("SIGINT", () => {
  endsAt = 0;
});
const hasTime = () => Date.now() < endsAt;
let areStoriesOver = false;
const hasStories = () => !areStoriesOver;

/** Takes `step` again and again, with dice of its own. */
async function actor(name, goesOn, step) {
  const dice = diceFor(seed, name);
  try {
    while (goesOn()) await step(dice);
  } catch (error) {
    soak.fault(`${name}: ${error.stack}`);
  }
}

async function tellStory() {
  const id = `task-${soak.stories.size + 1}`;
  const dice = diceFor(seed, id);
  const recent = [...soak.stories.values()].slice(-STORIES_AT_ONCE).filter(({ uuid }) => uuid);
  const story = new Story(soak, id, dice, dice.chance(0.3) ? dice.pick(recent) : undefined);
  soak.stories.set(id, story);
  soak.count("tasks");
  await story.tell().catch((error) => soak.fault(`${id}: ${error.message}`));
  story.isOver = true;
}

async function killSomebody(dice) {
  await sleep(dice.between(1000, 8000));
  const victim = dice.pick(members.filter((member) => !member.steady));
  await victim.killAndRestart();
  soak.count(victim instanceof Server ? "servers killed" : "loops killed");
}

async function sample() {
  await sleep((minutes * 60_000) / SAMPLES);
  await soak.crew.servers[0].call("agent_query", { action: "list" });
  await Promise.all(steady.map((member) => member.signal("SIGUSR2")));
}

async function checkFromNewProcess() {
  const server = new Server(soak, "last-server", ["serve"]);
  const { counts, damaged } = await server.call("agent_query", { action: "list", limit: 1 });
  const { accepted = 0, discarded = 0 } = counts;
  if (damaged || accepted + discarded !== soak.stories.size)
    soak.fault(`A new server lists ${JSON.stringify({ counts, damaged })} of ${soak.stories.size} tasks`);
  await server.stop();
}

const background = [
  actor("killer", hasTime, killSomebody),
  actor("sampler", hasTime, sample),
  ...soak.crew.claimers.map((server) =>
    actor(server.name, hasStories, (dice) => claimOne(soak, server, dice)),
  ),
];
await Promise.all(Array.from({ length: STORIES_AT_ONCE }, () => actor("orchestrator", hasTime, tellStory)));
areStoriesOver = true;
await Promise.all(background);
soak.isOver = true;
await Promise.all(members.map((member) => member.stop()));

await checkFromNewProcess();
await checkSurvivors(soak);
audit(soak);

const growth = steady.map((member) => checkGrowth(member, soak));
for (const [name, count] of [...soak.counts].sort()) console.log(`${`${count}`.padStart(7)}  ${name}`);
console.log(growth.join("\n"));
if (soak.faults.size === 0) {
  rmSync(soak.root, { recursive: true });
  console.log(`PASSED with --seed ${seed}`);
} else {
  console.log(`FAILED with --seed ${seed}: ${soak.faults.size} violations. The home is kept in ${soak.root}`);
  process.exitCode = 1;
}
