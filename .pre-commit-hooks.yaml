- id: observerd
  name: observerd
  description: Fails if the committed code has made a coding agent's notes false.
  entry: observerd audit --backend none
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
