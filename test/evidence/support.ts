import { join } from "node:path";
import { makeRepository } from "../support/git.ts";
import { script } from "../support/yard.ts";

export const FILES = {
  "src/app.txt": "one\ntwo\nthree\n",
  "src/old.txt": "old\n",
  "tests/expected.txt": "green\n",
  ".gitignore": "build/\n.env\n",
};

export const COMMIT = "git add -A; git -c user.name=T -c user.email=t@example.com commit -qm work";

/** A repository of its own, so that one server can try many cases. */
export const repositoryIn = (yard, name, files = FILES) => makeRepository(join(yard.work, name), files);

/** A worker that runs the command and then says "Done.". */
export const does = (command, result = {}) => script({ sh: command }, { result });

/** Arguments that give each run its own command. */
export const inRuns = (...commands) => ({
  options: { runs: commands.map((sh) => (typeof sh === "string" ? [{ sh }] : sh)) },
});

/** A command that waits for `yard.release(name)`. */
export const waitFor = (name) => `until [ -e $PUPPET_NOTES/${name} ]; do sleep 0.05; done`;
