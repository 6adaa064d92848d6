import { v5 } from "uuid";
import { UUID } from "./names.ts";

// Part of the stored format: another namespace would orphan every named task.
const TASK_NAMESPACE = "6f1f6c0e-3f0b-4b55-9d0c-7a5d2b8e41c3";

export const uuidOf = (id: string): string => (UUID.test(id) ? id.toLowerCase() : v5(id, TASK_NAMESPACE));

/** That of a task in a worktree, and by default that of a plan. */
export const branchNameOf = (id: string): string => `taskyard/${id}`;
