name: linkproof
description: Check a static site, or a repository's Markdown, for links that will break
branding:
  icon: link
  color: green
inputs:
  path:
    description: The built site, or the URL of a served one. By default it is found from the generator's config.
  markdown:
    description: Set to true to check Markdown as it is written, in `path` or the whole repository.
    default: "false"
  since:
    description: Fail only on what is new since this branch, tag or commit. What the clone lacks of it is fetched.
  base-url:
    description: Where the site is served, as a URL or a path. Inferred by default.
  host:
    description: The host to predict, such as github-pages.
  sources:
    description: A folder of sources, so that annotations appear in a pull request.
  format:
    description: The format of the report, or of the `output` file.
  output:
    description: A file to write the report to.
  config:
    description: A config to trust. Only a named one may start a program, send headers or leave the project.
  args:
    description: Further arguments, separated by white space. Quotes and `$` have no meaning here.
  token:
    description: With --external, the token for GitHub's API, which is asked where github.com turns a request away.
    default: ${{ github.token }}
  fail:
    description: Set to false to let the step pass when links are broken. A check that is incomplete still fails.
    default: "true"
outputs:
  exit-code:
    description: 0 if the check passed, 1 if it found errors, and 2 if it could not check everything.
    value: ${{ steps.check.outputs.exit-code }}
  report:
    description: The path of the `output` file, if it was written.
    value: ${{ steps.check.outputs.report }}
runs:
  using: composite
  steps:
    - id: fetch
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action_install.sh" fetch
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases
        VERSION: ${{ github.action_ref }}
    - id: restore
      if: steps.fetch.outputs.cache-key
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.fetch.outputs.cache-key }}
        path: ${{ steps.fetch.outputs.home }}
    - if: steps.fetch.outputs.cache-key && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action_install.sh" build
      env:
        LINKPROOF_HOME: ${{ steps.fetch.outputs.home }}
    # actions/cache itself saves only if the job passes, and a broken link fails the job.
    - if: steps.fetch.outputs.cache-key && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.fetch.outputs.cache-key }}
        path: ${{ steps.fetch.outputs.home }}
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        LINKPROOF_HOME: ${{ steps.fetch.outputs.home }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_HOST: ${{ inputs.host }}
        INPUT_SOURCES: ${{ inputs.sources }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_FAIL: ${{ inputs.fail }}
