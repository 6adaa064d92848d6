#!/usr/bin/env bash
# npm run test:real [-- VITEST FILTERS]
# Runs test/real against the real agent CLIs and a mock model, with no login and no network.
# The first run installs them (1.3 GB) into .tools/agents, or into $TASKYARD_TOOLS.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

pinned="@copilotkit/aimock@1.44.0 @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3"
pinned+=" @google/gemini-cli@0.72.0 opencode-ai@1.19.5"

mkdir -p "${TASKYARD_TOOLS:=.tools/agents}"
TASKYARD_TOOLS=$(cd "$TASKYARD_TOOLS" && pwd)
export TASKYARD_TOOLS

if [[ $(cat "$TASKYARD_TOOLS/.installed" 2>/dev/null) != "$pinned" ]]; then
  echo "Installing the agent CLIs into $TASKYARD_TOOLS" >&2
  # shellcheck disable=SC2086 # One word a package.
  npm install --prefix "$TASKYARD_TOOLS" --save-exact --ignore-scripts --no-audit --no-fund $pinned
  # The only install scripts that we need: each puts its platform's binary in place.
  npm rebuild --prefix "$TASKYARD_TOOLS" --ignore-scripts=false @anthropic-ai/claude-code opencode-ai
  echo "$pinned" >"$TASKYARD_TOOLS/.installed"
fi

tests=(node_modules/.bin/vitest run --project real --no-file-parallelism "$@")

isolated=(unshare --net)
unprivileged=(env)
if ((EUID != 0)); then
  isolated+=(--map-current-user --keep-caps)
  # Bringing up loopback needs the capabilities, and Codex's sandbox refuses to start with them.
  unprivileged=(setpriv --inh-caps=-all --ambient-caps=-all)
fi
# shellcheck disable=SC2016 # For the inner shell to expand.
isolated+=(sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh "${unprivileged[@]}")

if "${isolated[@]}" true 2>/dev/null; then
  exec "${isolated[@]}" "${tests[@]}"
fi
echo "No network namespace can be made here: only the CLIs' own switches keep them off the network." >&2
exec "${tests[@]}"
