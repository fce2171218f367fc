// What the runtime has to say about host code.
#pragma once

#include <set>

#include "settings.h"

namespace ascbuild::acl {

// The program's own frames on this thread's stack, innermost first.
__attribute__((noinline)) inline std::string callers(bool isInHandler = false) {
    static const sim::Binary program = sim::Binary::at(nullptr), runtime = sim::Binary::at(&program);
    void* frames[32];
    const int depth = backtrace(frames, std::size(frames));
    std::string trail;
    // The interrupted frame follows the system's signal frame, which is the first that is not ours.
    for (int i = 0, interrupted = -1; i < depth; ++i) {
        if (program.holds(frames[i])) {
            trail += program.place(frames[i], i == interrupted);
        } else if (isInHandler && interrupted < 0 && !runtime.holds(frames[i])) {
            interrupted = i + 1;
        }
    }
    return trail;
}

// Within a message, the supervisor turns this into `file:line`.
inline std::string placeIn(const std::string& trail) { return "{{" + trail + "}}"; }

class Findings {
public:
    // These two let the program go on. Each kind is told once a place.
    void fault(const char* kind, const std::string& message, const std::string& trail = callers()) {
        if (settings.checks && told_.insert(kind + trail).second) {
            tell({kind, message.c_str(), -1, {}, trail.c_str()}, false);
            if (settings.request["debugger"]) {
                raise(SIGTRAP);
            }
        }
    }

    void warn(const char* kind, const std::string& message, const std::string& trail = callers()) {
        if (settings.checks && told_.insert(kind + trail).second) {
            tell({kind, message.c_str(), -1, {}, trail.c_str(), "", false, true}, false);
        }
    }

    // The program is about to end for this.
    void conclude(const char* kind, const std::string& message, const std::string& trail) {
        tell({kind, message.c_str(), -1, {}, trail.c_str()}, true);
    }

    // With the checker or without.
    [[noreturn]] void stop(const char* kind, const std::string& message, const std::string& trail = callers()) {
        conclude(kind, message, trail);
        if (settings.request["debugger"]) {
            raise(SIGTRAP);
        }
        end();
    }

    // The heap may be damaged, so no destructor runs.
    [[noreturn]] void end() const {
        supervisor.ask(farewell());
        _exit(1);
    }

    std::string farewell() const { return Line("exit").number("launches", launches).done(); }

    // How many kernels have run to their end.
    uint64_t launches = 0;

private:
    static void tell(const sim::Finding& finding, bool stops) {
        if (!supervisor.isOurs()) {
            _exit(1);
        }
        std::fflush(stdout);
        supervisor.ask(launcher::findingLine(finding) + Line("call").flag("stopped", stops).done());
    }

    std::set<std::string> told_;
};

inline Findings& findings = *new Findings;

}  // namespace ascbuild::acl
