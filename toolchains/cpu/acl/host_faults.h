// Host code that crashes, hangs, or uses memory that is not its to use just now.
#pragma once

#include <sys/uio.h>

#include "call.h"
#include "kernels.h"

namespace ascbuild::acl {

// False if the runtime knows nothing of that address. If it returns true, host code can go on.
inline bool judgeHostAccess(const uint8_t* address, size_t bytes, bool mayWrite, bool isInHandler) {
    Allocation* const allocation = memory.find(address);
    if (!allocation) {
        return false;
    }
    const ptrdiff_t offset = address - allocation->start;
    if (allocation->isReleased) {
        findings.stop("use-after-free", "host code uses " + allocation->wordsOnFreeing(), callers(isInHandler));
    }
    if (address < allocation->firstPage() || address >= allocation->endPage()) {
        findings.stop("host-out-of-bounds",
                      formatted("host code uses byte %td of %s, which has %zu bytes", offset,
                                allocation->words().c_str(), allocation->bytes),
                      callers(isInHandler));
    }
    if (allocation->isGuarded()) {
        findings.stop("wrong-memory",
                      formatted("host code uses byte %td of %s; move the data with aclrtMemcpy", offset,
                                allocation->words().c_str()),
                      callers(isInHandler));
    }
    const auto isMet = [&](const Allocation::Hold& hold) {
        // The rest of the last page is held with the last byte.
        const size_t from = smaller<size_t>(offset, allocation->bytes - 1);
        return (mayWrite || hold.isWritten) && from < hold.stretch.to && hold.stretch.from < from + bytes;
    };
    std::vector<Allocation::Hold>& holds = allocation->holds;
    const auto hold = std::find_if(holds.begin(), holds.end(), isMet);
    if (hold != holds.end()) {
        findings.fault(
            "missing-wait",
            formatted("host code %s byte %td of %s, which %s at %s %s, and nothing has waited for that; call "
                      "aclrtSynchronizeStream first",
                      hold->isWritten ? "uses" : "writes", offset, allocation->words().c_str(),
                      hold->copy->name.c_str(), placeIn(hold->copy->trail).c_str(),
                      hold->isWritten ? "writes" : "reads"),
            callers(isInHandler));
        allocation->lift();
        holds.erase(std::remove_if(holds.begin(), holds.end(), isMet), holds.end());
        allocation->restoreHolds();
        return true;
    }
    // Another thread may have waited for the copy meanwhile, so the access gets one more try.
    static thread_local const uint8_t* retried;
    return allocation->home != Home::Registered && std::exchange(retried, address) != address;
}

// The lowest address that the main thread's stack may reach.
inline uintptr_t stackLimit = 0;

inline const char* causeOf(int number, const siginfo_t& info) {
    const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
    if (number == SIGFPE && info.si_code == FPE_INTDIV) {
        return "integer division by zero";
    }
    if (number == SIGSEGV && (info.si_code == SEGV_MAPERR || info.si_code == SEGV_ACCERR)) {
        // Nothing is mapped for a long way below the stack, and one large array may reach far into that.
        return address < sim::kPageBytes                            ? "use of a null pointer"
               : stackLimit + sim::kPageBytes - address < 100 << 20 ? "stack overflow"
                                                                    : "invalid access to memory";
    }
    return number == SIGABRT ? "it aborted, as for a failed assert, an uncaught exception or a damaged heap"
                             : strsignal(number);
}

inline void onCrash(int number, siginfo_t* info, void*) {
    if (sim::passToLaunch(number, *info)) {
        return;
    }
    if (!supervisor.isOurs()) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    const int usualError = errno;
    const std::lock_guard lock(process.mutex);
    if (number == SIGSEGV && judgeHostAccess(static_cast<uint8_t*>(info->si_addr), 1, true, true)) {
        errno = usualError;
        return;
    }
    char message[256];
    std::snprintf(message, sizeof message, "host code crashed: %s", causeOf(number, *info));
    findings.conclude("crash", message);
    // It may have asserted on a result that it had not waited for, which only running the work can show.
    if (number == SIGABRT && settings.checks && !streams.running() && !streams.isIdle()) {
        // An abort from within malloc may have left its lock taken.
        signal(SIGALRM, SIG_DFL);
        alarm(30);
        streams.waitForAll();
    }
    findings.end();
}

// The supervisor sends this signal when the time is up.
inline void onTimeout(int number, siginfo_t*, void*) {
    if (const pthread_t thread = kernelThread; thread && !pthread_equal(thread, pthread_self())) {
        pthread_kill(thread, number);
        return;
    }
    if (sim::Launch* const launch = sim::Launch::current()) {
        launch->timeOut();
    }
    findings.conclude("timeout", "the program did not end");
    findings.end();
}

inline void watchHost() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        size_t bytes;
        pthread_attr_getstack(&attributes, reinterpret_cast<void**>(&stackLimit), &bytes);
        pthread_attr_destroy(&attributes);
    }
    static char room[1 << 18];
    const stack_t handlerStack{room, 0, sizeof room};
    sigaltstack(&handlerStack, nullptr);
    for (int number : sim::kCrashSignals) {
        // Kernels may run within the handler of an abort, and need the other stack for their own signals.
        sim::handleSignal(number, onCrash, number == SIGABRT ? 0 : SA_ONSTACK);
    }
    if (supervisor.isParent()) {
        sim::handleSignal(SIGXCPU, onTimeout);
    }
}

// Other libraries may use files before this one has started.
inline bool hasStarted = false;

// The system raises no signal for a closed page, and only fails the call. So files are watched on their way there.
inline void judgeFileAccess(const void* address, size_t bytes, bool isWritten) {
    if (hasStarted && bytes != 0 && !sim::Launch::current() && process.mutex.try_lock()) {
        if (!streams.running() && memory.find(address) && supervisor.isOurs()) {
            judgeHostAccess(static_cast<const uint8_t*>(address), bytes, isWritten, false);
        }
        process.mutex.unlock();
    }
}

template <auto own, class... Arguments>
auto passOn(const char* name, Arguments... arguments) {
    static const auto next = reinterpret_cast<decltype(own)>(dlsym(RTLD_NEXT, name));
    return next(arguments...);
}

// By labels, since the C library's headers may define these names themselves.
#pragma GCC visibility push(default)
ssize_t watchedRead(int, void*, size_t) asm("read");
ssize_t watchedWrite(int, const void*, size_t) asm("write");
ssize_t watchedWritev(int, const iovec*, int) asm("writev");
size_t watchedFread(void*, size_t, size_t, FILE*) asm("fread");
size_t watchedFwrite(const void*, size_t, size_t, FILE*) asm("fwrite");
#pragma GCC visibility pop

ssize_t watchedRead(int file, void* data, size_t bytes) {
    judgeFileAccess(data, bytes, true);
    return passOn<watchedRead>("read", file, data, bytes);
}

ssize_t watchedWrite(int file, const void* data, size_t bytes) {
    judgeFileAccess(data, bytes, false);
    return passOn<watchedWrite>("write", file, data, bytes);
}

ssize_t watchedWritev(int file, const iovec* parts, int count) {
    for (int i = 0; i < count; ++i) {
        judgeFileAccess(parts[i].iov_base, parts[i].iov_len, false);
    }
    return passOn<watchedWritev>("writev", file, parts, count);
}

size_t watchedFread(void* data, size_t size, size_t count, FILE* file) {
    judgeFileAccess(data, size * count, true);
    return passOn<watchedFread>("fread", data, size, count, file);
}

size_t watchedFwrite(const void* data, size_t size, size_t count, FILE* file) {
    judgeFileAccess(data, size * count, false);
    return passOn<watchedFwrite>("fwrite", data, size, count, file);
}

}  // namespace ascbuild::acl
