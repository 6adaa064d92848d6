/** The queue's own top-level keys of config.yml. */
export const queueConfigFields = {};

/** The queue's own keys of `agents.<name>`. */
export const manifestFields = {};
