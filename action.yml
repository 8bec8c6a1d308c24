name: Assize
description: Verify programming problems with Assize's static binary. docs/ci.md is its manual.
inputs:
  problems:
    description: Problems, or folders of problems, one on each line
    default: "."
  strict:
    description: Whether a warning fails too
    default: "true"
  generate:
    description: Whether to run `assize generate` first, for tests that are not in the repository
    default: "false"
  against:
    description: A commit whose answers must stay the same. Empty for none
    default: ${{ github.event.pull_request.base.sha }}
  packages:
    description: Ubuntu's packages to install, for languages that the runner lacks
    default: pypy3
  report:
    description: The name under which the JUnit report is uploaded. Empty for no upload
    default: assize-report
  version:
    description: A release's tag, or `latest`. By default the action's own tag, or else the latest
    default: ""
  releases:
    description: The address of the releases. By default those of the action's own repository
    default: ""
outputs:
  report:
    description: The path of the JUnit report
    value: ${{ runner.temp }}/assize/report.xml
runs:
  using: composite
  steps:
    # It comes first, since the context names another action once one has been used.
    - name: Install Assize
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" install
      env:
        OWN_REPOSITORY: ${{ github.action_repository }}
        OWN_REF: ${{ github.action_ref }}
        VERSION: ${{ inputs.version }}
        RELEASES: ${{ inputs.releases }}
    - name: Prepare the runner
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" prepare
      env:
        PROBLEMS: ${{ inputs.problems }}
        PACKAGES: ${{ inputs.packages }}
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assize/home
        key: assize-${{ inputs.report }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: assize-${{ inputs.report }}-
    - name: Verify the problems
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" verify
      env:
        PROBLEMS: ${{ inputs.problems }}
        STRICT: ${{ inputs.strict }}
        GENERATE: ${{ inputs.generate }}
        AGAINST: ${{ inputs.against }}
    - if: ${{ !cancelled() && inputs.report != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.report }}
        path: ${{ runner.temp }}/assize/report.xml
        if-no-files-found: ignore
        overwrite: true
    # After a failure too, so that the next run has only the mended part to do.
    - if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assize/home
        key: ${{ steps.cache.outputs.cache-primary-key }}
