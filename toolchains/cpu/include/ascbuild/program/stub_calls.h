// Where ACLRT_LAUNCH_KERNEL was last used, for findings. The functions that it names have no parameter for that.
#pragma once

namespace ascbuild::program {

struct StubCall {
    const char* file;
    int line;
};

inline thread_local StubCall lastStubCall;

}  // namespace ascbuild::program
