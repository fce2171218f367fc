// The bodies of the framework's host API, as one translation unit so that a cold build reads the headers once.
#include "api/context.cpp"
#include "api/matmul_tiling.cpp"
#include "api/platform.cpp"
#include "api/registry.cpp"
#include "api/tiling_data.cpp"
#include "api/types.cpp"
