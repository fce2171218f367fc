#!/bin/sh
# The C++ compiler. It logs its calls to the file $COMPILER_LOG, and first runs the commands in $COMPILER_MISCHIEF.
[ -z "$COMPILER_LOG" ] || printf '%s\n' "$*" >> "$COMPILER_LOG"
eval "$COMPILER_MISCHIEF"
# Tests that use it hardly run the launcher, which takes far longer to optimise than to compile.
case "$*" in */launcher/main.cpp*) set -- "$@" -O0;; esac
exec c++ "$@"
