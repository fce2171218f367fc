#!/bin/sh
# The C++ compiler. It logs its calls to the file $COMPILER_LOG, and first runs the commands in $COMPILER_MISCHIEF.
[ -z "$COMPILER_LOG" ] || printf '%s\n' "$*" >> "$COMPILER_LOG"
eval "$COMPILER_MISCHIEF"
exec c++ "$@"
