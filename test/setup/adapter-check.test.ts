import { expect, test } from "vitest";
import { newYard } from "../support/yard.ts";

test("a built-in adapter passes by its name", async () => {
  const { exitCode, stdout } = await newYard().cli(["adapter", "check", "--", "echo"]);
  expect(stdout).toMatch(/^ok +resume/m);
  expect(stdout).toMatch(/Nothing failed\.$/);
  expect(exitCode).toBe(0);
});

test("an adapter gets its own flags, the settings and the model, and its failure has a remedy", async () => {
  const yard = newYard();
  yard.write(
    "mine.mjs",
    `process.stdin.once("data", (line) => {
      const { type, model, settings } = JSON.parse(line);
      const text = [process.argv[2], model, settings.colour].join(" ");
      const run = { type: "result", status: "failed", text };
      console.log(JSON.stringify(type === "run" ? run : { type: "description", available: true }));
      process.exit();
    });`,
  );
  const options = ["--json", "--settings", '{"colour":"red"}', "--model", "small"];
  const { exitCode, stdout } = await yard.cli([
    "adapter",
    "check",
    ...options,
    "--",
    "node",
    "mine.mjs",
    "--model",
  ]);
  const { ok, findings } = JSON.parse(stdout);
  expect([ok, exitCode]).toEqual([false, 1]);
  expect(findings).toContainEqual({
    name: "run",
    status: "failed",
    detail: expect.stringContaining("--model small red"),
    remedy: expect.any(String),
  });
});

test.each([
  [["--settings", "{colour}", "--", "echo"], "Give a JSON object"],
  [["--settings", "[]", "--", "echo"], "Give a JSON object"],
  [[], "missing required argument"],
])("%j is wrong usage", async (args, message) => {
  expect(await newYard().cli(["adapter", "check", ...args])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
