backends:
  writer:
    adapter: command
    settings: { argv: [sh, -c, "echo written > report.md; echo Wrote report.md"] }
  broken:
    adapter: command
    settings: { argv: ["false"] }
limits:
  stop_grace_s: 1
