// The host program's answer: one record a line, written at once so that it survives a crash.
// ascbuild/backends/cpu/host_program.py reads it.
#pragma once

#include <string>

#include <ascbuild/common/markers.h>

namespace ascbuild::host {

ASCBUILD_NATIVE(answer) void Answer(const char* tag, const std::string& value);

// Ends the program because the operator broke a rule.
[[noreturn]] void Fault(const std::string& message);

// Ends the program because the operator needs something that only CANN has.
[[noreturn]] void Unsupported(const std::string& what);

}  // namespace ascbuild::host
