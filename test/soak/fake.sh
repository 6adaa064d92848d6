#!/bin/sh
# A coding agent with bad habits. Line N of ./habits says how it behaves in run N. It notes what it really
# does in $SOAK_LEDGER, one line an event: time, run, event, details.
#
#   fake.sh cli       text in and out, for the `command` adapter
#   fake.sh adapter   speaks the adapter protocol itself
mode=$1
IFS= read -r request
case $mode:$request in
  adapter:*'"type":"describe"'*) exit 0 ;;
  adapter:*) request=${request#*'"prompt":"'} && request=${request%%\"*} ;;
esac
run=${TASKYARD_RUN%/*/*}

note() { echo "$(date +%s%3N) $run $*" >>"$SOAK_LEDGER"; }
# With its start time, since an id alone may pass to another process.
note_process() { read -r stat <"/proc/$1/stat" && set -- $stat && note process "$1" "${22}"; }
pause() {
  sleep "$1" &
  note_process $!
  wait $!
}
report() {
  if [ "$mode" = cli ]; then echo "$2"; else echo "{\"type\":\"result\",\"status\":\"$1\",\"text\":\"$2\"}"; fi
}

note start "${request%% *}"
note_process $$
set -- $(sed -n "${run#*/}p" habits)
habit=${1:-honest}
[ "$mode" = cli ] || echo '{"type":"session","session_id":"soak"}'

case $habit in
  deaf)
    trap '' INT TERM HUP PIPE
    pause 900
    ;;
  hanging) pause 900 ;;
  noisy)
    yes '{"type":"progress","text": broken' | head -n 2000
    head -c 300000 /dev/urandom >&2
    ;;
  daemon) (trap '' TERM && { setsid sleep 900 & note_process $!; }) ;;
  hiding) (setsid env -i sleep 900 </dev/null >/dev/null 2>&1 & note_process $!) ;;
esac
pause "${2:-0}" || exit 1

case $habit in
  crashing) note failed && kill -KILL $$ ;;
  failing) note failed && report failed "I give up" && exit 1 ;;
  lying) rm -f out.txt && note lied ;;
  *) echo "$run" >out.txt && note done ;;
esac
report completed "All done"
