// Commands that we suggest must work as they are pasted.
let home: string[] = [];

export function rememberHome(named: string | undefined): void {
  home = named ? ["--home", named] : [];
}

export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const commandLine = (...words: (string | number)[]): string =>
  ["taskyard", ...home, ...words].map((word) => quoted(String(word))).join(" ");
