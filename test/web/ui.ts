// `taskyard ui` over a throw-away yard.
import { expect } from "vitest";

/** Call it inside a test; the server ends with the yard. */
export async function startUi(yard, args = ["ui", "--no-open"], options = {}) {
  const child = yard.cli(args, options);
  let said = "";
  child.stdout.on("data", (chunk) => {
    said += chunk;
  });
  await expect.poll(() => said, { interval: 20 }).toContain("\n");
  const [link] = said.split("\n");
  return { child, link, url: new URL(link).origin, token: link.split("/").at(-1) };
}

/** Signs in as the page does, and adds the ways to call its API. */
export async function signedIn(ui) {
  const session = await fetch(`${ui.url}/api/session`, {
    method: "POST",
    headers: { "X-Sign-In-Token": ui.token },
  });
  const setCookie = session.headers.get("set-cookie");
  const cookie = setCookie.split(";")[0];
  const request = (path, { headers, ...init } = {}) =>
    fetch(ui.url + path, { ...init, headers: { cookie, ...headers } });
  return {
    setCookie,
    cookie,
    request,
    get: async (path, query = {}) => (await request(`/api/${path}?${new URLSearchParams(query)}`)).json(),
    post: async (path, body) =>
      (await request(`/api/${path}`, { method: "POST", body: JSON.stringify(body) })).json(),
  };
}
