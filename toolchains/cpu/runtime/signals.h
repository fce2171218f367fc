// Turns a kernel's crash, or its endless loop, into the finding that stops its launch. The handlers are the whole
// process's. Such a kernel may have damaged the heap, so what must outlive users' code runs it in a child process.
#pragma once

#include <sys/time.h>

#include "launch.h"

namespace ascbuild::sim {

inline void handleSignal(int number, void (*handler)(int, siginfo_t*, void*), int stack = SA_ONSTACK) {
    // The first backtrace loads a library, which a signal handler must not do.
    void* frame;
    backtrace(&frame, 1);
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_RESTART | stack;
    sigaction(number, &action, nullptr);
}

// True if the signal came from a kernel, which may now go on.
inline bool passToLaunch(int number, const siginfo_t& info) {
    Launch* const launch = Launch::current();
    if (!launch || launch->isStopped()) {
        return false;
    }
    launch->crash(number, static_cast<uint8_t*>(info.si_addr));
    return true;
}

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

// The checker needs this, since it protects the pages of inputs.
inline void catchCrashes() {
    for (int number : kCrashSignals) {
        handleSignal(number, [](int number, siginfo_t* info, void*) {
            if (!passToLaunch(number, *info)) {
                signal(number, SIG_DFL);
                raise(number);
            }
        });
    }
}

// For a process with one thread. Zero means no limit.
inline void limitTime(uint64_t milliseconds) {
    handleSignal(SIGALRM, [](int, siginfo_t*, void*) {
        if (Launch* const launch = Launch::current()) {
            launch->timeOut();
        }
    });
    const timeval limit{static_cast<time_t>(milliseconds / 1000), static_cast<suseconds_t>(milliseconds % 1000 * 1000)};
    // It repeats, in case the launch has not begun.
    const itimerval timer{limit, limit};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace ascbuild::sim
