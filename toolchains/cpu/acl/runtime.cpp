// The ACL runtime on the simulator, as one shared library.
#include "api/copies.cpp"
#include "api/data.cpp"
#include "api/devices.cpp"
#include "api/launches.cpp"
#include "api/memory.cpp"
#include "api/profiling.cpp"
#include "api/streams.cpp"
#include "host_faults.h"
// Last, since its names would make some of those above ambiguous.
#include "../aclnn/in_program.cpp"

namespace ascbuild::acl {
namespace {

// The library starts before the program's static objects, and ends after them.
const struct Start {
    Start() {
        supervisor.connect();
        if (supervisor.isParent()) {
            // Standard error goes down the same pipe, and a crash must not lose what came before it.
            std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
        }
        settings.ask();
        watchHost();
        hasStarted = true;
    }
} start;

__attribute__((destructor)) void finish() {
    if (!supervisor.isOurs()) {
        return;
    }
    // It stays locked, so that no other thread talks to a supervisor that has gone.
    process.mutex.lock();
    if (const Work* const work = streams.running() ? nullptr : streams.firstEffect()) {
        findings.warn("left-behind",
                      "the program ends without waiting for " + work->name +
                          ", which a device may then never run; call aclrtSynchronizeStream",
                      work->trail);
        streams.waitForAll();
    }
    warnOfLeaks(true);
    std::fflush(stdout);
    if (findings.takeLeave()) {
        std::exit(1);
    }
}

}  // namespace
}  // namespace ascbuild::acl
