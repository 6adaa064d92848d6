#!/usr/bin/env bash
# npm run test:conformance [-- VITEST FILTERS]
# Runs the official MCP conformance scenarios and the Inspector against the built server, and checks the
# deployment files. The first run installs both tools, and the Node 22 that they need, into .tools/mcp.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

tools=.tools/mcp
pinned="node@22.23.3 @modelcontextprotocol/conformance@0.1.16 @modelcontextprotocol/inspector@2.12.0"

if [[ $(cat "$tools/.installed" 2>/dev/null) != "$pinned" ]]; then
  echo "Installing the MCP test tools into $tools" >&2
  mkdir -p "$tools"
  # shellcheck disable=SC2086 # One word a package.
  npm install --prefix "$tools" --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error $pinned
  # The only install script that we need: it puts this platform's Node in place.
  npm rebuild --prefix "$tools" --ignore-scripts=false --loglevel=error node
  echo "$pinned" >"$tools/.installed"
fi

exec node_modules/.bin/vitest run --project conformance "$@"
