import { randomBytes } from "node:crypto";
import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { startServer } from "./server.ts";

/** Runs SQL on a connection of its own, and gives the rows. */
export async function sql(url, text, values = undefined) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty database on the shared server, with a password in it. It goes with the server. */
export async function newDatabase(options = "") {
  const url = new URL(inject("postgres"));
  const name = `test_${randomBytes(6).toString("hex")}`;
  await sql(url.href, `CREATE DATABASE ${name} TEMPLATE template0 ${options}`);
  url.pathname = name;
  return url.href;
}

/** Call it inside a test: a server of its own, which it may stop and start. Its `url` is an empty database. */
export async function privateServer() {
  const server = await startServer();
  onTestFinished(server.dispose);
  return server;
}
