gate_line=$1 gate_log=$2 gate_shell=$$
set -ET --
# A shell forgets a failure that is not the last in a pipe or in a list. These traps log both kinds.
gate_pipe() { [[ $# -lt 2 || ${*:1:$#-1} != *[1-9]* ]] || echo "pipe ${*:1:$#-1}" >>"$gate_log"; }
gate_check='gate_pipe "${PIPESTATUS[@]}"'
trap 'echo "step $?" >>"$gate_log"' ERR
trap "$gate_check" EXIT
# Before each command, for the one before it. A subshell does not inherit the trap for its last one.
trap "$gate_check"'; [[ $gate_shell == ${BASHPID-$$} ]] || { gate_shell=$BASHPID; trap "$gate_check" EXIT; }' DEBUG
# With `exit`, as the end of `eval` would wipe out the statuses of the last pipe.
eval "$gate_line"$'\n\nexit'
