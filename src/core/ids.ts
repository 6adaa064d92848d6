import { v5 } from "uuid";

/** Names of tasks, backends and agents. They become file and branch names, so none can be a path. */
export const NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;
export const NAME_RULE = "1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit";

/** Version bits are not checked: hand-written records make up their ids. */
export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

// Part of the stored format: another namespace would orphan every named task.
const TASK_NAMESPACE = "6f1f6c0e-3f0b-4b55-9d0c-7a5d2b8e41c3";

export const uuidOf = (id: string): string => (UUID.test(id) ? id.toLowerCase() : v5(id, TASK_NAMESPACE));

/** That of a task in a worktree, and by default that of a plan. */
export const branchNameOf = (id: string): string => `taskyard/${id}`;
