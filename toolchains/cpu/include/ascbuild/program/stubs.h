// What every `aclrtlaunch_NAME.h` starts with. Plain C++ sources include it too.
#pragma once

#include <ascbuild/acl/runtime.h>
#include <ascbuild/program/stub_calls.h>

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) (::ascbuild::program::lastStubCall = {__FILE__, __LINE__}, aclrtlaunch_##kernel)
#endif
