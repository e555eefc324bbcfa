name: linkproof
description: Check a static site, or a repository's Markdown, for links that will break
branding:
  icon: link
  color: green
inputs:
  path:
    description: The built site. By default it is found from the generator's config.
  markdown:
    description: Set to true to check Markdown as it is written, in `path` or the whole repository.
    default: "false"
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
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases
        VERSION: ${{ github.action_ref }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_HOST: ${{ inputs.host }}
        INPUT_SOURCES: ${{ inputs.sources }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
