import { startServer } from "./server.ts";

/** One server for the whole test run. */
export default async function setup({ provide }) {
  const server = await startServer();
  provide("postgres", server.url);
  return server.dispose;
}
