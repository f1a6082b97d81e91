- id: observerd
  name: observerd
  description: Stops a commit that makes a coding agent's notes false, and shows the edit.
  entry: observerd audit --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
- id: observerd-all
  name: observerd (all notes)
  description: Fails if any note is false of the committed code.
  entry: observerd audit --backend none
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
