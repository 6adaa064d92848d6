import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempDir } from "../../adapters/support/run-adapter.ts";
import { TOOLS_BIN } from "./tools.ts";

// Under a real model's name Codex offers other tools, which the fixtures do not match.
const codexConfig = (url: string) => `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }
`;

const geminiSettings = {
  security: { auth: { selectedType: "gemini-api-key" } },
  model: { name: "gemini-2.5-pro" },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

const priced = { limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } };

const opencodeConfig = (url: string) => ({
  model: "mock/mock-model",
  enabled_providers: ["mock"],
  autoupdate: false,
  share: "disabled",
  provider: {
    mock: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "dummy" },
      models: { "mock-model": priced, "other-model": priced },
    },
  },
});

/**
 * A whole environment (add nothing of process.env to it) in which each agent CLI talks to the model at `url`
 * with a dummy key and a throw-away HOME; and `cwd`, an empty git repository. Both end with the test.
 * `subscription` logs Claude in as a subscriber, for whom alone it reports when a limit resets.
 */
export function cleanEnvironment(url: string, { subscription = false } = {}) {
  const root = tempDir();
  const [home, tmp, cwd] = ["home", "tmp", "work"].map((name) => join(root, name));
  for (const folder of [home, tmp, cwd]) mkdirSync(folder);
  const files = {
    ".codex/config.toml": codexConfig(url),
    ".gemini/settings.json": JSON.stringify(geminiSettings),
    ".config/opencode/opencode.json": JSON.stringify(opencodeConfig(url)),
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const env: Record<string, string> = {
    PATH: [TOOLS_BIN, dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":"),
    HOME: home,
    TMPDIR: tmp,
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    TERM: "dumb",
    npm_config_offline: "true",

    ANTHROPIC_BASE_URL: url,
    [subscription ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",

    OPENAI_API_KEY: "dummy",

    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "dummy",

    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  };
  execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd, env });
  return { env, home, cwd };
}
