// Copying one task, or one document, from a store to another. It only reads the source.
//
// Each copy leaves a receipt in the target: a digest of what was copied. Where the two stores differ later,
// the receipts tell which has moved on, so that work can go there and back again.
import { isDeepStrictEqual } from "node:util";
import { digest } from "../core/digest.ts";
import { isSameRecord, notFound, taskIn } from "./checks.ts";
import type { Source, Store } from "./store.ts";

/** The name of a task's file, and a kind of documents. */
export const RECEIPT = "migrated";

/** Locks, unfinished writes and the ledger of a checkout mean nothing on another machine. */
const LOCAL = /^ledger\/|(^|\/)(lock|[^/]*\.lock|\.[^/]*\.tmp)$/;

/** `kept`: the target has moved on, and was left alone. */
export type CopyResult = "copied" | "present" | "kept";

const digestOf = ({ text, location }: Source): string => digest(text, location);

const receiptIn = async (store: Store, uuid: string) => (await store.files.read(uuid, RECEIPT))?.toString();

export class Transfer {
  constructor(
    private readonly from: Store,
    private readonly to: Store,
  ) {}

  /** `mayBeThere` spares the target a search for a task that it does not list. */
  async task(uuid: string, mayBeThere: boolean): Promise<CopyResult> {
    const source = await this.from.source(uuid);
    if (!source) throw notFound(uuid);
    const held = mayBeThere ? await this.to.source(uuid) : undefined;
    if (isSameRecord(source, held)) return this.#complete(uuid, source);
    if (held && !(await this.#isBehind(uuid, held, source))) return "kept";
    // The files first, so that nobody finds a task without them.
    for await (const { name, bytes } of this.#differingFiles(uuid))
      await this.to.files.write(uuid, name, bytes);
    if (!(await this.to.import(source, held))) return "kept";
    await this.to.files.write(uuid, RECEIPT, digestOf(source));
    return "copied";
  }

  /** Reads both sides again, and names the first thing that differs. */
  async difference(uuid: string): Promise<string | undefined> {
    if (!isSameRecord(await this.from.source(uuid), await this.to.source(uuid))) return "its record";
    for await (const { name } of this.#differingFiles(uuid)) return `its file ${name}`;
    return undefined;
  }

  async document(kind: string, key: string, value: unknown): Promise<CopyResult> {
    const receipt = digest(kind, key);
    const held = await this.to.documents.get(kind, key);
    const isPresent = isDeepStrictEqual(held, value);
    if (!isPresent) {
      const receipts = await Promise.all([this.from, this.to].map((s) => s.documents.get(RECEIPT, receipt)));
      if (held !== undefined && !receipts.includes(digest(held))) return "kept";
      await this.to.documents.put(kind, key, value);
    }
    await this.to.documents.put(RECEIPT, receipt, digest(value));
    return isPresent ? "present" : "copied";
  }

  /** The record is there already. Its logs may have grown since, and an interruption may have cost its receipt. */
  async #complete(uuid: string, source: Source): Promise<CopyResult> {
    const lacking = [];
    for await (const file of this.#differingFiles(uuid)) {
      if (file.held && !file.held.equals(file.bytes.subarray(0, file.held.length))) return "kept";
      lacking.push(file);
    }
    for (const { name, bytes } of lacking) await this.to.files.write(uuid, name, bytes);
    if ((await receiptIn(this.to, uuid)) !== digestOf(source))
      await this.to.files.write(uuid, RECEIPT, digestOf(source));
    return lacking.length > 0 ? "copied" : "present";
  }

  /** The target's record is as an earlier copy found or left it, and the source's has grown from it. */
  async #isBehind(uuid: string, held: Source, source: Source): Promise<boolean> {
    const receipts = [await receiptIn(this.from, uuid), await receiptIn(this.to, uuid)];
    if (!receipts.includes(digestOf(held))) return false;
    const [older, newer] = [(await taskIn(held)).history, (await taskIn(source)).history];
    return isDeepStrictEqual(older, newer.slice(0, older.length));
  }

  async *#differingFiles(uuid: string) {
    for (const name of await this.from.files.list(uuid)) {
      if (name === RECEIPT || LOCAL.test(name)) continue;
      const [bytes, held] = await Promise.all([
        this.from.files.read(uuid, name),
        this.to.files.read(uuid, name),
      ]);
      if (bytes && !held?.equals(bytes)) yield { name, bytes, held };
    }
  }
}
