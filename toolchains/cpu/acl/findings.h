// What the runtime has to say about host code.
#pragma once

#include <set>

#include "settings.h"

namespace ascbuild::acl {

// Calls `visit` with the offset of each of the program's own frames on this thread's stack, innermost first.
template <class Visit>
void forCallers(bool isInHandler, Visit visit) {
    static const sim::Binary program = sim::Binary::at(nullptr), runtime = sim::Binary::at(&program);
    void* frames[32];
    const int depth = backtrace(frames, std::size(frames));
    // The interrupted frame follows the system's signal frame, which is the first that is not ours.
    for (int i = 0, interrupted = -1; i < depth; ++i) {
        if (program.holds(frames[i])) {
            visit(program.offsetOf(frames[i], i == interrupted));
        } else if (isInHandler && interrupted < 0 && !runtime.holds(frames[i])) {
            interrupted = i + 1;
        }
    }
}

__attribute__((noinline)) inline std::string callers(bool isInHandler = false) {
    std::string trail;
    forCallers(isInHandler, [&](size_t offset) { trail += formatted("0x%zx\n", offset); });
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

    // For the handler of a signal that is to end the program. The heap may be damaged, or in the middle of a change.
    void conclude(const char* kind, const char* message) const {
        char lines[2048];
        int length =
            std::sprintf(lines, R"({"type": "finding", "kind": "%s", "message": "%s", "trail": ")", kind, message);
        forCallers(true, [&](size_t offset) { length += std::sprintf(lines + length, "0x%zx\\n", offset); });
        std::strcpy(lines + length, "\"}\n{\"type\": \"call\", \"stopped\": true}\n");
        std::fflush(stdout);
        supervisor.tell(lines);
    }

    // With the checker or without.
    [[noreturn]] void stop(const char* kind, const std::string& message, const std::string& trail = callers()) {
        tell({kind, message.c_str(), -1, {}, trail.c_str()}, true);
        if (settings.request["debugger"]) {
            raise(SIGTRAP);
        }
        end();
    }

    // The heap may be damaged, so no destructor runs.
    [[noreturn]] void end() const {
        takeLeave();
        _exit(1);
    }

    // Whether the supervisor wants the program to fail, whatever its own status.
    bool takeLeave() const {
        char line[64];
        std::sprintf(line, "{\"type\": \"exit\", \"launches\": %" PRIu64 "}\n", launches);
        return supervisor.tell(line);
    }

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
