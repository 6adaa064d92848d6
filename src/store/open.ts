import { Refusal } from "../core/refusal.ts";
import { isPostgresUrl, withoutPassword } from "./address.ts";
import { type FileStoreOptions, openFileStore } from "./files/file-store.ts";
import type { Store } from "./store.ts";

/** A database is not reached before the first call, so a server can start while it is down. */
export async function openStore(address: string | undefined, files: FileStoreOptions): Promise<Store> {
  if (address === undefined || address === "files") return openFileStore(files);
  if (isPostgresUrl(address))
    return (await import("./postgres/postgres-store.ts")).openPostgresStore(address);
  throw new Refusal(
    "invalid_input",
    `${JSON.stringify(withoutPassword(address))} is not a store. Use "files", or a URL such as postgres://user@host/database.`,
  );
}
