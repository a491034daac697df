name: winddown
description: Plan or destroy on Kubernetes, and put the plan in the job summary
branding: { icon: trash-2, color: gray-dark }

inputs:
  command:
    description: "`plan` or `destroy`"
    default: plan
  args:
    description: The target and its flags, as for `winddown plan`. Quotes group words, and nothing is expanded
    required: true
  reason:
    description: Why this is deleted. It may be any text, such as a pull request's title
  expect-plan:
    description: The `digest` of an earlier plan. The step fails if the plan has changed since. It must not be empty
    default: any
  timeout:
    description: How long `destroy` follows the run, also while it is blocked. By default, a blocked run fails the step
  archive:
    description: The path or URL of a release archive. By default, the winddown on PATH, or else this action's release
  archive-sha256:
    description: The archive's checksum. A URL needs one

outputs:
  digest:
    description: The plan's digest
    value: ${{ steps.run.outputs.digest }}
  plan-file:
    description: The path of the whole plan in Markdown
    value: ${{ steps.run.outputs.plan-file }}

# Inputs reach the scripts only as variables. An expression inside `run` would become shell code.
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_ARCHIVE_SHA256: ${{ inputs.archive-sha256 }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REASON: ${{ inputs.reason }}
        INPUT_EXPECT_PLAN: ${{ inputs.expect-plan }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
