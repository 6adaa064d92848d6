// What every request passes before its credentials are looked at.
import { BlockList, isIP } from "node:net";
import type { Context as Exchange, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTP_BODY_BYTES_MAX } from "../../core/limits.ts";

export interface GuardOptions {
  /** For a loopback bind. Elsewhere callers use names that we cannot know, such as a container's. */
  checkHost: boolean;
  /** Further addresses of this server, such as a reverse proxy's. */
  publicUrls?: URL[];
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export const unbracketed = (hostname: string) => hostname.replace(/^\[(.*)\]$/, "$1");

export function isLoopback(hostname: string): boolean {
  const address = unbracketed(hostname);
  return address === "localhost" || LOOPBACK.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");
}

/** That `Origin` equals `Host` proves nothing for a DNS name: its owner can point it at this machine. */
function isOwnOrigin(origin: string, target: URL): boolean {
  if (!URL.canParse(origin)) return false;
  const { host, hostname, port } = new URL(origin);
  if (isLoopback(hostname)) return isLoopback(target.hostname) && port === target.port;
  return host === target.host && isIP(unbracketed(hostname)) !== 0;
}

const foreign = (c: Exchange, header: string) =>
  c.json(
    {
      ok: false,
      code: "forbidden",
      error: `The ${header} header is not this server's. Call it by its own address, or start it with --public-url.`,
    },
    403,
  );

const limitBody = bodyLimit({
  maxSize: HTTP_BODY_BYTES_MAX,
  onError: (c) =>
    c.json(
      {
        ok: false,
        code: "limit_exceeded",
        error: `The body is over the limit of 1 MB (${HTTP_BODY_BYTES_MAX} bytes). Put long text in a file, and send its path.`,
      },
      413,
      // The rest of the body stays unread, so the connection can carry no further request.
      { Connection: "close" },
    ),
});

export const guard =
  ({ checkHost, publicUrls = [] }: GuardOptions): MiddlewareHandler =>
  async (c, next) => {
    const target = new URL(c.req.url);
    const isOwnHost = isLoopback(target.hostname) || publicUrls.some(({ host }) => host === target.host);
    if (checkHost && !isOwnHost) return foreign(c, "Host");
    const origin = c.req.header("origin");
    const isWelcome =
      origin === undefined || isOwnOrigin(origin, target) || publicUrls.some((url) => url.origin === origin);
    return isWelcome ? limitBody(c, next) : foreign(c, "Origin");
  };
