// Runs one launch of a CPU kernel library, in a folder that holds its buffers.
//
//   launcher LIBRARY SETTING... (ROLE NAME NUMBER)...
//
// The settings are numbers, in the order of `Setting`. A package keeps the launcher that it was built with, so their
// positions are fixed.
// Each triple is one kernel argument of NUMBER bytes. Argument i is loaded from and saved to the file `i`, as its role
// says: in, out, inout, list, workspace, null, or alias (the same memory as argument NUMBER).
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

#include "checker/checker.h"
#include "routines.h"
#include "tasks.h"

namespace ascbuild {
namespace {

enum Setting {
    kKey = 2,
    kCores,
    kPhysicalCores,
    kUbBytes,
    kReservedWorkspace,
    // Zero under a debugger.
    kTimeoutMs,
    // Zero for no checker, and two for a replay in which the last core runs first.
    kCheck,
    // The checker has another library for SIMT threads, so this launch ends at the first.
    kStopAtThreads,
    kAutoSync,
    kOrderedVectors,
    kSharedUbBytes,
    // These three make a replay; see backends/cpu/replays.py.
    kFill,
    kSuspect,
    kEdge,
    kFixedArguments,
};

bool stopsAtThreads, isReversed;

void transfer(size_t index, const Region& region, bool save) {
    FILE* file = std::fopen(std::to_string(index).c_str(), save ? "wb" : "rb");
    const bool moved = file && region.bytes == (save ? std::fwrite(region.start, 1, region.bytes, file)
                                                     : std::fread(region.start, 1, region.bytes, file));
    if (!moved || std::fclose(file) != 0) {
        stop("environment", kNowhere, "cannot %s '%s': %m", save ? "save" : "load", region.name.c_str());
    }
}

void onSignal(int number, siginfo_t* info, void*) {
    interrupted = true;
    if (number == SIGSEGV && checker::excuses(static_cast<uint8_t*>(info->si_addr))) {
        interrupted = false;
        return;
    }
    if (number == SIGALRM) {
        stop("timeout", kNowhere, "the kernel did not return");
    }
    if (number == SIGSEGV || number == SIGBUS) {
        blameRegion("access", static_cast<uint8_t*>(info->si_addr), kNowhere);
        stop("crash", kNowhere, "the kernel crashed: invalid access to address %p", info->si_addr);
    }
    stop("crash", kNowhere, "the kernel crashed: %s",
         number == SIGFPE ? "integer division by zero" : strsignal(number));
}

void catchSignals(uint64_t timeoutMs) {
    // The first backtrace loads a library, which a signal handler must not do.
    void* frame;
    backtrace(&frame, 1);
    static char handlerStack[1 << 18];
    const stack_t stack{handlerStack, 0, sizeof handlerStack};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM}) {
        sigaction(number, &action, nullptr);
    }
    const itimerval timer{{},
                          {static_cast<time_t>(timeoutMs / 1000), static_cast<suseconds_t>(timeoutMs % 1000 * 1000)}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

KernelFunction load(const char* path) {
    void* library = dlopen(path, RTLD_NOW);
    void* kernel = library ? dlsym(library, "ascbuild_kernel") : nullptr;
    Dl_info object;
    if (!kernel || !dladdr(kernel, &object)) {
        stop("environment", kNowhere, "cannot load the kernel: %s", dlerror());
    }
    libraryBase = object.dli_fbase;
    return reinterpret_cast<KernelFunction>(kernel);
}

void runCores(KernelFunction kernel, uint32_t physicalCores) {
    launch = &state;
    state.routines = routines();
    state.access = checker::onAccess;
    state.view = checker::onView;
    state.order = checker::onOrder;
    state.stop = stopAt;
    state.runTasks = [](uint32_t count, void (*body)(uint32_t, void*), void* context) {
        if (stopsAtThreads) {
            stop("threads", kNowhere, "%s", "");
        }
        checker::inThreads = true;
        state.rawAccess = checker::isOn ? checker::onRawAccess : nullptr;
        TaskGroup::run(count, count, [=](uint32_t index, uint32_t) { body(index, context); });
        state.rawAccess = nullptr;
        checker::inThreads = false;
    };
    state.wait = TaskGroup::wait;
    uint8_t* ubs[kMaxSlots] = {};
    const uint32_t slots = smaller(physicalCores, kMaxSlots);
    TaskGroup::run(state.coreCount, slots, [&](uint32_t turn, uint32_t slot) {
        // With more blocks than cores, a device too starts the later ones only as earlier ones finish.
        const uint32_t index = isReversed && state.coreCount <= slots ? state.coreCount - 1 - turn : turn;
        if (!ubs[slot]) {
            ubs[slot] = mapGuarded(state.ubBytes, kGuardBytes);
        }
        std::memset(ubs[slot], checker::replay.initially(checker::kUnwritten), state.ubBytes);
        Core core{index, slot, ubs[slot], kNowhere};
        state.core = &core;
        polling() = {};
        checker::startCore();
        kernel(&state);
        checker::finishCore();
        state.core = nullptr;
    });
}

// A positive `edge` ends the buffer right at a guard page, and a negative one starts it at one.
const Region& addRegion(const char* name, size_t bytes, Role role, size_t reserved, int edge) {
    // The workspace is a device allocation of its own; a tensor may be a view into a larger one.
    const size_t alignment = edge > 0 ? 1 : edge < 0 ? kPageBytes : role == Role::Workspace ? 512 : kBlock;
    uint8_t* const start = mapGuarded(bytes, kGuardBytes, alignment);
    uint8_t* const end = start + bytes;
    preferHugePages(start + reserved, end);
    std::memset(pageDown(start), checker::kUnwrittenOutput, start - pageDown(start));
    std::memset(end, checker::kUnwrittenOutput, pageUp(end) - end);
    if (role == Role::Output) {
        std::memset(start, checker::replay.initially(checker::kUnwrittenOutput), bytes);
    } else if (role == Role::Workspace && bytes > reserved) {
        std::memset(start + reserved, checker::replay.initially(checker::kUnwritten), bytes - reserved);
    }
    return regions.emplace_back(Region{name, start, bytes, role, reserved});
}

Role roleOf(std::string_view word) {
    return word == "out"         ? Role::Output
           : word == "inout"     ? Role::Updated
           : word == "workspace" ? Role::Workspace
                                 : Role::Input;
}

}  // namespace
}  // namespace ascbuild

int main(int argc, char** argv) {
    using namespace ascbuild;
    if (argc < kFixedArguments || (argc - kFixedArguments) % 3 != 0) {
        std::fputs("This program is started by ascbuild; use `ascbuild run`.\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto number = [&](int position) { return std::strtoull(argv[position], nullptr, 10); };
    state.tilingKey = number(kKey);
    state.coreCount = number(kCores);
    state.ubBytes = number(kUbBytes);
    isDebugged = number(kTimeoutMs) == 0;
    stopsAtThreads = number(kStopAtThreads);
    isReversed = number(kCheck) == 2;
    checker::guarantees = {number(kAutoSync) != 0, number(kOrderedVectors) != 0};
    checker::sharedUbBytes = number(kSharedUbBytes);
    checker::replay = {std::atoi(argv[kFill]), static_cast<uint32_t>(number(kSuspect))};
    const int edge = std::atoi(argv[kEdge]);

    std::vector<uint8_t*> arguments;
    std::vector<Region> lists;
    std::vector<std::pair<size_t, Region>> results;
    for (int position = kFixedArguments; position < argc; position += 3) {
        const std::string_view role = argv[position];
        const size_t bytes = number(position + 2);
        if (role == "null" || role == "alias") {
            arguments.push_back(role == "null" ? nullptr : arguments.at(bytes));
            continue;
        }
        const size_t reserved = role == "workspace" ? number(kReservedWorkspace) : 0;
        const bool isAtEdge = static_cast<size_t>(std::abs(edge)) == arguments.size() + 1;
        const Region& region = addRegion(argv[position + 1], bytes, roleOf(role), reserved, isAtEdge ? edge : 0);
        if (role == "list") {
            lists.push_back(region);
        }
        if (role == "in" || role == "inout" || role == "list") {
            transfer(arguments.size(), region, false);
        }
        if (role == "out" || role == "inout") {
            results.emplace_back(arguments.size(), region);
        }
        if (role == "workspace") {
            state.systemWorkspace = region.start;
            state.userWorkspace = region.start + reserved;
        }
        arguments.push_back(region.start + reserved);
    }
    // A list's descriptor starts with the offset of its last part, which names each member by its argument position.
    for (const Region& list : lists) {
        auto* words = reinterpret_cast<uint64_t*>(list.start);
        for (size_t i = words[0] / sizeof *words; i < list.bytes / sizeof *words; ++i) {
            words[i] = reinterpret_cast<uint64_t>(arguments.at(words[i]));
        }
    }
    state.arguments = arguments.data();

    const KernelFunction kernel = load(argv[1]);
    if (number(kCheck)) {
        checker::start();
    }
    catchSignals(number(kTimeoutMs));
    runCores(kernel, number(kPhysicalCores));
    signal(SIGALRM, SIG_IGN);
    checker::finish();
    for (const auto& [index, region] : results) {
        transfer(index, region, true);
    }
    saveStats("finished");
}
