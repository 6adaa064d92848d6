import { type Backend, backendNamed, backendNames, type Config } from "../../../core/config/config.ts";
import { type Diagnosis, type Finding, failed, ok, skipped, warning } from "../../../core/finding.ts";
import { must } from "../../../core/refusal.ts";
import { inheritable } from "../../../core/run/environment.ts";
import { adapterCommand } from "../../../engine/jobs/run-job.ts";
import { describe } from "../../../supervisor/describe.ts";

/** How the built-in adapters say that their CLI is not installed: the cause, then the remedy. */
const NOT_INSTALLED = /^(.* is not on PATH\.) (.*)$/s;

async function checkBackend(backend: Backend, isConfigured: boolean): Promise<Diagnosis> {
  const env = { ...inheritable(process.env), ...backend.env };
  const { available, version, reason = "" } = await describe(adapterCommand(backend), backend.settings, env);
  if (available && reason) return warning(reason, 'Try its adapter with "taskyard adapter check".');
  if (available) return ok(version && `version ${version}`);
  const [, missing, install = ""] = NOT_INSTALLED.exec(reason) ?? [];
  if (missing) return isConfigured ? warning(missing, install) : { ...skipped(missing), remedy: install };
  const detail = reason || "Its adapter says that it is not available.";
  return isConfigured
    ? failed(detail, `Mend that, or backends.${backend.name} in config.yml.`)
    : warning(detail, `Run "${backend.name} --version" to see why.`);
}

export const checkBackends = (config: Config): Promise<Finding[]> =>
  Promise.all(
    backendNames(config).map(async (name) => ({
      name: `backend ${name}`,
      ...(await checkBackend(must(backendNamed(config, name)), Object.hasOwn(config.backends, name))),
    })),
  );
