# Runs before a line. It sets -e and pipefail, and adds the one thing that those cannot say: that some
# statuses are no failure. $gate_allowed has them between spaces, and $gate_notes is a folder.
# shellcheck shell=bash disable=SC2154

# Takes a step that did not end with 0, its status, and the status of each part of the latest pipe.
gate_judge() {
    local step=$1 status=$2 allowed=$gate_allowed part
    shift 2
    # A writer has died of SIGPIPE. A subshell or a function that ends with that passes the status on.
    if [[ $status == 141 && $# -gt 1 ]]; then : >|"$gate_notes/broken-pipe"; fi
    if [[ $# -gt 1 || -e $gate_notes/broken-pipe ]]; then allowed="$allowed 141 "; fi
    # The line has said `set +e`, or this is inside $(...).
    if [[ $- != *e* && ! ${gate_stands_in-} ]]; then return; fi
    for part in "$status" "$@"; do
        if [[ $allowed != *" $part "* ]]; then
            printf '%s\n%s' "$#" "$step" >|"$gate_notes/failed-step"
            exit "$part"
        fi
    done
    # Nothing else lets the line go on. From here, this trap stands in for -e.
    gate_stands_in=yes
    set +e
}

# Runs after the line, with its status. That is 141 if its last step was such a pipe.
gate_end() {
    if [[ $1 == 141 && -e $gate_notes/broken-pipe ]]; then exit 0; fi
    exit "$1"
}

trap 'gate_judge "$BASH_COMMAND" "$?" "${PIPESTATUS[@]}"' ERR
set -eE -o pipefail
