"""From libclang's cursors to `ascbuild.source.program`. What cannot be lowered becomes an op that refuses to run."""
