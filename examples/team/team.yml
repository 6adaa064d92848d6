team: site
backend: shell
teammates:
  alice: { role: coder }
  bob: { role: coder }
  carol: { role: tester }
