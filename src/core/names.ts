// What a name and a UUID look like. Apart from ids.ts, so that a start of the server need not load crypto.

/** Names of tasks, backends and agents. They become file and branch names, so none can be a path. */
export const NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;
export const NAME_RULE = "1 to 64 of A-Z a-z 0-9 . _ -, starting with a letter or digit";

/** Version bits are not checked: hand-written records make up their ids. */
export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
