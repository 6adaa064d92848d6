#!/bin/sh
# Three teammates work through a small dependency graph, with no model, in a temporary folder.
#
#   schema ─┬─ api ──┬─ smoke
#           └─ page ─┘
set -eu
here=$(cd "$(dirname "$0")" && pwd)
taskyard() { node "$here/../../dist/cli.js" "$@"; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset TASK_QUEUE_DIR TASKYARD_STORE
export TASKYARD_HOME="$scratch/home"
mkdir "$TASKYARD_HOME" "$scratch/site"
cp "$here/config.yml" "$TASKYARD_HOME"
cd "$scratch/site"

# Passing checks accept each task, which frees the tasks that depend on it.
post() { taskyard run --detach --accept checks "$@" >/dev/null; }

post --id schema --target-agent coder --check 'grep -q email schema.txt' \
  'echo "name, email" >schema.txt'
post --id api --target-agent coder --depends-on schema --check 'grep -q email api.txt' \
  'echo "POST /users: $(cat schema.txt)" >api.txt'
post --id page --target-agent any --depends-on schema --check 'grep -q email page.txt' \
  'echo "A form with $(cat schema.txt)" >page.txt'
post --id smoke --target-agent tester --depends-on api --depends-on page --check 'grep -q 2 smoke.txt' \
  'cat api.txt page.txt | grep -c email >smoke.txt'

taskyard team up "$here/team.yml" &
taskyard wait smoke >/dev/null
# Left alone, each would leave after a minute with no work.
taskyard team down >/dev/null
wait
echo
taskyard list --state accepted
