team: site
backend: shell
idle_timeout: 5
teammates:
  alice: { role: coder }
  bob: { role: coder }
  carol: { role: tester }
