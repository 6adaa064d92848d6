// Commands that we suggest must work as they are pasted.
import { shellLine } from "../../../core/text.ts";
import { withoutPassword } from "../../../store/address.ts";

let place: string[] = [];

export function rememberPlace({ home, store }: { home?: string; store?: string }): void {
  place = [...(home ? ["--home", home] : []), ...(store ? ["--store", withoutPassword(store)] : [])];
}

export const commandLine = (...words: (string | number)[]): string =>
  shellLine(["taskyard", ...place, ...words]);
