# All always run, since pre-commit lists no file for a commit that only deletes.
# pip installs the program, which install/python_backend.py fetches from the release.
# These names of the stages need pre-commit 3.2.
- id: linkproof
  name: linkproof
  description: Check the links of a committed site, as git would commit it
  entry: linkproof --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: linkproof-markdown
  name: linkproof (Markdown)
  description: Check the links in all of the repository's Markdown, as git would commit it
  entry: linkproof --markdown --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: linkproof-built
  name: linkproof (built site)
  description: Check the links of a built folder, as it is on disk
  entry: linkproof
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
