// A loopback proxy in front of a database, through which a test breaks the network.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** Call it inside a test. Its `url` leads to the same database. */
export async function newProxy(target) {
  const url = new URL(target);
  const { hostname, port } = url;
  const sockets = new Set();
  let mode = "open";
  let losesAnswerTo: string | undefined;

  function relay(from, to) {
    sockets.add(from);
    from.on("error", () => {});
    from.on("data", (data) => to.write(data));
    from.on("close", () => {
      sockets.delete(from);
      if (mode !== "silent") to.end();
    });
    if (mode === "silent") from.pause();
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (mode === "cut") return client.destroy();
    const database = connect({ host: hostname, port, noDelay: true });
    client.on("data", (data) => {
      if (!losesAnswerTo || !data.includes(losesAnswerTo)) return;
      losesAnswerTo = undefined;
      database.removeAllListeners("data").once("data", () => client.destroy());
    });
    relay(client, database);
    relay(database, client);
    return undefined;
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = server.address().port;

  const proxy = {
    url: url.href,
    /** Closes every connection, and each new one. */
    cut() {
      mode = "cut";
      for (const socket of sockets) socket.destroy();
    },
    /** Passes nothing on, not even a close. */
    blackHole() {
      mode = "silent";
      for (const socket of sockets) socket.pause();
    },
    /** What was held back arrives late, as it would over TCP. */
    restore() {
      mode = "open";
      for (const socket of sockets) socket.resume();
    },
    /** The next request with that text in it arrives, and its connection closes in place of the answer. */
    loseAnswerTo(text) {
      losesAnswerTo = text;
    },
  };
  onTestFinished(() => {
    proxy.cut();
    server.close();
  });
  return proxy;
}
