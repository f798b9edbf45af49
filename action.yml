# Not yet run on GitHub. All its logic is in scripts/gate-action, which .ci/shipping-test runs.
name: queencount gate
description: Fails when a new command is slower than an old one, and writes the comparison to the job summary

inputs:
  old:
    description: The command line to compare against, which bash runs with -e and pipefail
    required: true
  new:
    description: The command line to judge
    required: true
  input:
    description: A file that every run reads on stdin
    default: ""
  prepare:
    description: A command line that runs before every run, and is not measured
    default: ""
  exit-code:
    description: The exit codes that count as success, as in 0,1
    default: ""
  metric:
    description: What to measure, time or instructions. The second sees no waiting or lost parallelism, and installs Valgrind with apt-get if need be
    default: time
  threshold:
    description: The slowdown to tolerate, in percent
    default: "5"
  budget:
    description: The time to spend on runs. By default 55 s, or what ten pairs need
    default: ""
  timeout:
    description: When one run counts as hung. By default, the budget for old, and ten times its time plus 5 s for new
    default: ""
  same-output:
    description: Whether both commands must print the same, which may not be nothing
    default: "false"
  strict:
    description: Whether an undecided verdict fails the step
    default: "true"
  working-directory:
    description: Where the commands run
    default: .
  queencount:
    description: A queencount binary to use, in place of this repository's release
    default: ""

outputs:
  verdict:
    description: pass, undecided or regression
    value: ${{ steps.gate.outputs.verdict }}
  result:
    description: The path of the result, as JSON
    value: ${{ steps.gate.outputs.result }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/gate-action"'
      env:
        GATE_REPOSITORY: ${{ github.action_repository }}
        GATE_OLD: ${{ inputs.old }}
        GATE_NEW: ${{ inputs.new }}
        GATE_INPUT: ${{ inputs.input }}
        GATE_PREPARE: ${{ inputs.prepare }}
        GATE_EXIT_CODE: ${{ inputs.exit-code }}
        GATE_METRIC: ${{ inputs.metric }}
        GATE_THRESHOLD: ${{ inputs.threshold }}
        GATE_BUDGET: ${{ inputs.budget }}
        GATE_TIMEOUT: ${{ inputs.timeout }}
        GATE_SAME_OUTPUT: ${{ inputs.same-output }}
        GATE_STRICT: ${{ inputs.strict }}
        GATE_QUEENCOUNT: ${{ inputs.queencount }}
