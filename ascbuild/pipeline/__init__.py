"""What commands share: the workspace, the choice of toolchain and backend, and the way from jobs to launches."""
