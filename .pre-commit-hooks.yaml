# Both always run, since pre-commit lists no file for a commit that only deletes.
- id: linkproof
  name: linkproof
  description: Check the links of a committed site, as git would commit it
  entry: linkproof --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
- id: linkproof-built
  name: linkproof (built site)
  description: Check the links of a built folder, as it is on disk
  entry: linkproof
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
