// Commands that we suggest must work as they are pasted.
import { shellQuoted } from "../../../core/text.ts";
import { withoutPassword } from "../../../store/address.ts";

let place: string[] = [];

export function rememberPlace({ home, store }: { home?: string; store?: string }): void {
  place = [...(home ? ["--home", home] : []), ...(store ? ["--store", withoutPassword(store)] : [])];
}

export const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuoted(word));

export const commandLine = (...words: (string | number)[]): string =>
  ["taskyard", ...place, ...words].map((word) => quoted(String(word))).join(" ");
