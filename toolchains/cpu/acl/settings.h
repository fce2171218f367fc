// What the supervisor says as the program starts: the chip, and how closely to watch.
#pragma once

#include <ascbuild/program/submission.h>

#include "../launcher/observing.h"
#include "supervisor.h"

namespace ascbuild::acl {

class Settings {
public:
    void ask() {
        const bool isDebugged = hasDebugger();
        request = supervisor.ask(Line("hello")
                                     .text("chip", &ascbuild_chip ? ascbuild_chip : "")
                                     .number("process", getpid())
                                     .flag("is_debugged", isDebugged)
                                     .done());
        if (!request["chip"]) {
            _exit(3);
        }
        device = new sim::Device(launcher::readKinds(request.words()));
        checks = bool(request["checker"]);
        sharesMemory = figure("shares_memory");
        protects = checks && !isDebugged;
    }

    uint64_t figure(const char* name) { return request["chip"].number(name); }

    // For each launch, unless it is a replay.
    Request request;
    const sim::Device* device = nullptr;
    bool checks = false;
    bool sharesMemory = false;
    // Whether pages may be closed to see who uses them. A debugger would stop each time.
    bool protects = false;

private:
    static bool hasDebugger() {
        const std::string status = readText("/proc/self/status");
        const size_t at = status.find("TracerPid:");
        const int tracer = at == std::string::npos ? 0 : std::atoi(&status[at + std::strlen("TracerPid:")]);
        const std::string name = readText(formatted("/proc/%d/comm", tracer).c_str());
        return name.find("gdb") != std::string::npos || name.find("lldb") != std::string::npos;
    }
};

inline Settings& settings = *new Settings;

}  // namespace ascbuild::acl
