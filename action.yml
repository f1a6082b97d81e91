name: observerd
description: Fails a change that makes a coding agent's notes false, or proves that a memory store forgets.
branding: {icon: eye, color: blue}

inputs:
  path:
    description: The project to audit. The rules need its history, so a shallow or partial checkout is completed first.
    default: .
  since:
    description: Report only what the commits after this one broke. Empty reports everything.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: stale, suspect, hygiene or never.
    default: stale
  max-stale-rate:
    description: The share of claims, from 0 to 1, that may be stale.
    default: ""
  sarif-file:
    description: Also write the result to this file, as SARIF.
    default: ""
  scenario:
    description: Instead of the audit, run this `observerd prove` scenario and keep its bundle.
    default: ""
  allow-network:
    description: Let the scenario reach addresses other than loopback.
    default: "false"
  extras:
    description: Optional clients to install for the scenario, such as mem0.
    default: ""
  artifact-name:
    description: The name under which the bundle is kept.
    default: observerd-proof

# Inputs reach the scripts as variables, so that none can become shell code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with: {python-version: "3.12", update-environment: false}
    - name: Install observerd
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/observerd"
        "$RUNNER_TEMP/observerd/bin/pip" install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
    - name: Fetch the history
      if: inputs.scenario == ''
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
      # If a fetch fails, as it does without credentials, the audit says what is missing.
      run: |
        [ -d "$PROJECT" ] || PROJECT=$(dirname -- "$PROJECT")
        fetch() { git -C "$PROJECT" fetch --quiet --no-tags --no-recurse-submodules --no-filter "$@" origin "$(git -C "$PROJECT" rev-parse HEAD)" || true; }
        if [ "$(git -C "$PROJECT" rev-parse --is-shallow-repository)" = true ]; then fetch --unshallow; fi
        if git -C "$PROJECT" config remote.origin.partialclonefilter > /dev/null; then fetch --refetch; fi
    - name: Audit
      if: inputs.scenario == ''
      shell: bash
      env:
        OBSERVERD_HOME: ${{ runner.temp }}/observerd-home
        PROJECT: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        RATE: ${{ inputs.max-stale-rate }}
        SARIF: ${{ inputs.sarif-file }}
      run: |
        audit() { "$RUNNER_TEMP/observerd/bin/observerd" audit ${SINCE:+"--since=$SINCE"} "$@" -- "$PROJECT"; }
        if [ -n "$SARIF" ]; then audit --format=sarif --fail-on=never > "$SARIF" || true; fi  # the next run fails too
        audit --format=github "--fail-on=$FAIL_ON" ${RATE:+"--max-stale-rate=$RATE"}
    - name: Summarise
      if: ${{ !cancelled() && inputs.scenario == '' }}
      shell: bash
      env:
        OBSERVERD_HOME: ${{ runner.temp }}/observerd-home
        PROJECT: ${{ inputs.path }}
      # Indented, so that no line of a note can end the block and become Markdown.
      run: |
        patch=$("$RUNNER_TEMP/observerd/bin/observerd" fix --diff -- "$PROJECT") || exit 0
        if [ -n "$patch" ]; then
          printf '### Edits for the agent notes\n\n`observerd fix` applies these:\n\n' >> "$GITHUB_STEP_SUMMARY"
          printf '%s\n' "${patch:0:200000}" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
        fi
    - name: Prove
      if: inputs.scenario != ''
      shell: bash
      env:
        OBSERVERD_HOME: ${{ runner.temp }}/observerd-home
        SCENARIO: ${{ inputs.scenario }}
        NETWORK: ${{ inputs.allow-network == 'true' && '--allow-network' || '' }}
      run: |
        "$RUNNER_TEMP/observerd/bin/observerd" prove run --output "$RUNNER_TEMP/observerd-proof" $NETWORK -- "$SCENARIO"
    - name: Keep the bundle
      if: always() && inputs.scenario != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ runner.temp }}/observerd-proof
