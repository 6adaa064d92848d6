# A backend with no model: each prompt is a shell script. For a real team, use claude, codex,
# gemini or opencode in team.yml, and write the prompts in words.
backends:
  shell:
    adapter: command
    settings: { argv: [sh, -e], brief: false }
