"""A host reached over SSH, with paramiko, the way that `ssh` would reach it."""
