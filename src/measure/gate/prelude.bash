gate_line=$1 gate_log=$2 gate_watches=$3 gate_shell=$$ gate_job= gate_jobs=
set -E --
gate_step() { echo "step $1" >>"$gate_log"; }
trap 'gate_step $? "$_"' ERR
# A shell forgets a failure that is not the last in a pipe, comes before && or ||, or is in the background.
# The arguments are the latest pipe's statuses, and then $_, which a call leaves as its last argument.
gate_check() {
    [[ $# -lt 3 || ${*:1:$#-2} != *[1-9]* ]] || echo "pipe ${*:1:$#-2}" >>"$gate_log"
    [[ $# -lt 2 || ${*:$#-1:1} -lt 126 ]] || echo "tested ${*:$#-1:1}" >>"$gate_log"
    # A subshell does not inherit the trap for its last command.
    [[ $gate_shell == "${BASHPID-$$}" ]] || { gate_shell=$BASHPID gate_job=${!:-} gate_jobs=; trap "$gate_trap" EXIT; }
    [[ $gate_job == "${!:-}" ]] || { gate_job=$! gate_jobs+=" $!"; }
}
gate_trap='gate_check "${PIPESTATUS[@]}" "$_"'
if [[ $gate_watches ]]; then
    wait() {
        local IFS=' ' job
        (($#)) || for job in $gate_jobs; do builtin wait "$job" 2>/dev/null || gate_step $?; done
        (($#)) || gate_jobs=
        builtin wait "$@"
    }
    set -T
    # DEBUG comes before each command, for the one before it.
    trap "$gate_trap" EXIT RETURN DEBUG
fi
# With `exit`, as the end of `eval` would wipe out the statuses of the last pipe.
eval "$gate_line"$'\n\nexit'
