#!/usr/bin/env python3
"""A Taskyard adapter on the standard library alone. ADAPTER.md describes the protocol.

It repeats the prompt. To wrap a real agent, replace `work`. Try it with:

    taskyard adapter check -- python3 examples/echo_adapter.py
"""

import json
import os
import sys
import threading
import uuid


def emit(event_type, **fields):
    """One event, one line. Flushed, or the supervisor sees nothing until we exit."""
    print(json.dumps({"type": event_type, **fields}), flush=True)


def watch_for_stop(lines, stop):
    """A `cancel` line asks us to stop. So does the end of stdin: the supervisor is gone."""
    for line in lines:
        if line.strip() and json.loads(line).get("type") == "cancel":
            break
    stop.set()


def work(request, stop):
    """Does one run, and returns the fields of its result."""
    # Give the session id as soon as it is known, so that even a cancelled run can be continued.
    turns = (request.get("session_state") or {}).get("turns", 0) + 1
    emit("session", session_id=request.get("session_id") or str(uuid.uuid4()), state={"turns": turns})
    emit("progress", kind="message", text=f"Echoing turn {turns}.")

    # A real adapter starts its agent here, shows it request["prompt"] and request["brief"], and on
    # `stop` ends the agent and its commands. `options` comes from the caller: it grants nothing.
    delay_ms = (request.get("options") or {}).get("delay_ms", 0)
    if stop.wait(delay_ms / 1000):
        return {"status": "cancelled", "text": ""}
    return {"status": "completed", "text": request["prompt"], "artifacts": [], "unfinished": []}


def main():
    # Bytes, because the protocol is UTF-8 whatever the locale says. And not sys.stdin, because
    # Python aborts at exit if a thread is still reading that.
    lines = os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    request = json.loads(lines.readline())
    if request["type"] == "describe":
        emit("description", available=True, version="1", resume=True)
        return

    stop = threading.Event()
    threading.Thread(target=watch_for_stop, args=(lines, stop), daemon=True).start()
    try:
        result = work(request, stop)
    except Exception as error:  # A result that names the cause is worth more than a traceback.
        result = {"status": "failed", "reason": "adapter_error", "text": repr(error)}
    emit("result", **result)


if __name__ == "__main__":
    main()
