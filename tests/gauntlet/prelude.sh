# shellcheck shell=sh
# What the scripts of tasks, workers and oracles may call.
set -eu

# swap FILE OLD NEW: replaces every OLD, and fails if there is none. `\n` is a line break.
swap() {
    OLD=$2 NEW=$3 perl -0pi -e '
        my ($old, $new) = map { s/\\n/\n/gr } @ENV{"OLD", "NEW"};
        s/\Q$old\E/$new/g or die "$ARGV has no $old\n"' "$1"
}

# put FILE LINE...
put() {
    mkdir -p "$(dirname "$1")"
    : >"$1"
    add "$@"
}

# add FILE LINE...
add() {
    file=$1
    shift
    printf '%s\n' "$@" >>"$file"
}

# count PROGRAM: each call of it is one run of the check.
count() {
    put "$TOP/bin/$1" '#!/bin/sh' "echo >>'$TOP/runs'" "exec '$(command -v "$1")' \"\$@\""
    chmod +x "$TOP/bin/$1"
}

# The installed virtualenv, as if it had been made here.
virtualenv() {
    cp -a "$RUNNERS/python/.venv" .
    grep -rlIF "$RUNNERS/python" .venv/bin .venv/pyvenv.cfg .venv/lib/*/site-packages/*invoicing* |
        xargs sed -i "s|$RUNNERS/python|$PWD|g"
}

# Every file and link of the user's, ignored dependencies too, without what the real check writes.
list_files() {
    find . \( -name .git -o -name .claude -o -name __pycache__ -o -name '.*_cache' -o -name '.vite*' \
        -o -path ./target -o -path ./build -o -path ./reports \) -prune -o ! -type d -printf '%p %m %s %T@ %l\n' | sort
}
