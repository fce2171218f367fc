message(FATAL_ERROR
    "ascbuild does not implement tikicpulib, the toolkit's CPU debugger. Choose the run mode npu: "
    "the simulator runs that build on the CPU.")
