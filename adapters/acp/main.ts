// Any agent of the Agent Client Protocol.

import { acpVersion, runOverAcp } from "../shared/acp/run.ts";
import { permissionSettings } from "../shared/grant.ts";
import { jobFor } from "../shared/job.ts";
import type { Fields } from "../shared/protocol.ts";
import { serve } from "../shared/serve.ts";
import { argvSchema, readSettings } from "../shared/settings.ts";

const remedy = "Install it, or correct settings.argv in config.yml.";
// Permissions hold only for an agent that asks, and OpenCode does not unless told to.
const env = { OPENCODE_PERMISSION: JSON.stringify({ edit: "ask", bash: "ask" }) };

const configure = (given: Fields) => readSettings({ ...permissionSettings, argv: argvSchema }, given);

serve({
  resume: true,
  version: async (given) => acpVersion({ argv: configure(given).argv, remedy }),
  async run(request, stop) {
    const settings = configure(request.settings);
    return runOverAcp(jobFor(request, settings), { argv: settings.argv, remedy, env }, stop);
  },
});
