#!/bin/sh
# Rewrites hot.ld with the functions that the everyday commands and hooks run. Needs valgrind.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${GOAL_STATE:-}" ]; then
    cargo build --manifest-path "$project/Cargo.toml" --profile profiling
    GOAL_STATE=$project/target/profiling/goal-state
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME="$scratch" XDG_STATE_HOME="$scratch/state" XDG_CONFIG_HOME="$scratch/config"
git init -q -b main project
cd project
echo /target > .gitignore
git add . && git -c user.name=Profile -c user.email=profile@example.com commit -qm Start

trace() {
    env -i HOME="$HOME" PATH="$PATH" valgrind -q --tool=callgrind --demangle=no --compress-strings=no \
        --callgrind-out-file="$scratch/run" "$GOAL_STATE" "$@" > "$scratch/output"
    sed -n "s/^fn=\([A-Za-z_][^' ]*\).*/\1/p" "$scratch/run" | sort -u >> "$scratch/ran"
}

hook() {
    printf '{"session_id":"s","cwd":"%s","transcript_path":"%s","hook_event_name":%s}' \
        "$PWD" "$scratch/transcript" "$1" | trace hook claude
    echo '{"type":"assistant","message":{"id":"'"$2"'","usage":{"output_tokens":1},"content":[
        {"type":"tool_use","name":"Bash","input":{"command":"'"$2"'"}}]}}' | tr -d '\n' >> "$scratch/transcript"
    echo >> "$scratch/transcript"
}

# The order matters: what the most frequent calls need comes first, and ends up closest together.
hook '"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}' a
hook '"UserPromptSubmit","prompt":"hello"' b
hook '"SessionStart"' c
hook '"Stop"' d
trace set "p95 < 50 ms" --max-turns 50
trace show
trace statusline < /dev/null
trace continue
id=$(sed -n '1s/Goal \([^ ]*\) .*/\1/p' "$scratch/output")
echo 'GOAL working: on it' | trace record --goal-id "$id" --turn 1 --action edit
trace show --json
hook '"UserPromptSubmit","prompt":"/goal continue"' e
hook '"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}' f
hook '"Stop","last_assistant_message":"GOAL working: on it"' g
trace pause
git pack-refs --all
trace set "another" --replace
"$GOAL_STATE" continue > "$scratch/output"
id=$(sed -n '1s/Goal \([^ ]*\) .*/\1/p' "$scratch/output")
printf 'GOAL done\n- [x] It. Evidence: seen\n' | "$GOAL_STATE" record --goal-id "$id" --turn 1 > /dev/null
trace set "after a finish"

nm --defined-only "$GOAL_STATE" > "$scratch/ours"
{
    echo '/* Written by profile.sh. A stale list costs only speed. */'
    echo 'SECTIONS { .text.hot : {'
    # Valgrind hides the SHA instructions and the vDSO, and the C runtime's start has no section of its own.
    echo '*(.text*sha2*compress* .text*rustix*vdso* .text*rustix*param*) *crt*.o(.text .text.*)'
    # Functions with the same code share one section, under any of their names. The hashes differ from build to build.
    awk 'NR == FNR { at[$3] = $1; names[$1] = names[$1] $3 "\n"; next } $0 in at { printf "%s", names[at[$0]] }' \
        "$scratch/ours" "$scratch/ran" |
        sed -E 's/17h[0-9a-f]{16}E.*/17h*/; s/Cs[0-9A-Za-z]{9,11}_/C*_/g; s/\.[0-9]+$/*/' |
        awk '!seen[$0]++ { print "*(.text*." $0 ")" }'
    echo '} } INSERT BEFORE .text;'
} > "$project/link/hot.ld"
