"""The aclnn functions of operators on the CPU: for programs, and as a library that needs no ascbuild."""
