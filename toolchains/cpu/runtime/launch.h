// One run of a kernel on a device's cores. It keeps every announced access inside a buffer, whoever observes.
#pragma once

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>

#include <type_traits>

#include "binary.h"
#include "c_wording.h"
#include "core_flags.h"
#include "fibers.h"
#include "observer.h"
#include "routines.h"

namespace ascbuild::sim {

struct Task {
    KernelFunction kernel;
    // One of the device's.
    const Kind* kind;
    uint32_t blocks = 1;
    uint64_t tilingKey = 0;
    std::vector<uint8_t*> arguments = {};
    // The global memory that it may use. An observer can add as many as there is capacity for.
    std::vector<Region> regions = {};
    // What a core's memories hold at first.
    uint8_t fill = kUnwritten;
    // The last block runs first, if each has a core.
    bool isReversed = false;
    // If null, they are those that the kernel's library exports.
    const Registers* registers = nullptr;
    // `kernel` and `kind` are those of the vector cores. These are null on a chip that has no cube cores apart.
    Mix mix = {};
    const Kind* cubeKind = nullptr;
    KernelFunction cubeKernel = nullptr;
    // For a workspace that is only part of a region.
    uint8_t *systemWorkspace = nullptr, *userWorkspace = nullptr;
};

class Launch {
public:
    explicit Launch(Task given)
        : task(std::move(given)),
          binary(Binary::at(reinterpret_cast<void*>(task.kernel))),
          flags(task.blocks, task.mix) {}

    // Makes a `T(launch, arguments...)`. Observers hear of each event in the order in which they were made.
    template <class T, class... Arguments>
    T& observe(Arguments&&... arguments) {
        T* const observer = owned_.make<T>(*this, std::forward<Arguments>(arguments)...);
        all_.push_back(observer);
        subscribe(ofLocal_, observer, &T::onLocalAccess);
        subscribe(ofGlobal_, observer, &T::onGlobalAccess);
        subscribe(ofOrder_, observer, &T::onOrder);
        subscribe(ofMilestone_, observer, &T::onMilestone);
        subscribe(ofView_, observer, &T::onView);
        wantsRawAccesses_ |= T::kWantsRawAccesses;
        return *observer;
    }

    // Runs the kernel on this thread, once. To survive its crashes, see signals.h.
    const Report& run() {
        // A fiber that has overflowed its stack leaves a handler no room there.
        const stack_t handlerStack{allocate(kHandlerStackBytes), 0, kHandlerStackBytes};
        stack_t usualStack;
        sigaltstack(&handlerStack, &usualStack);
        getcontext(&afterStop_);
        if (!report_.isStopped) {
            enter();
            runCores();
        }
        thread_.core = nullptr;
        thread_.launch = nullptr;
        sigaltstack(&usualStack, nullptr);
        return report_;
    }

    // The one that this thread is running, if any.
    static Launch* current() { return thread_.launch; }

    // Null while no core has its turn.
    const Core* core() const { return turn(); }
    int coreIndex() const { return core() ? static_cast<int>(core()->index) : -1; }
    bool isCube(uint32_t index) const { return task.mix.cubes != 0 && index >= firstCube(); }
    std::string nameOf(uint32_t index) const {
        return isCube(index) ? formatted("cube core %u", index - firstCube()) : formatted("core %u", index);
    }

    // The way from the kernel's entry to the call at `site`, which is under way. Walking the stack is slow.
    Trail trailHere(Site site) {
        std::string trail = trailOf(site);
        void* frames[64];
        const int depth = backtrace(frames, std::size(frames));
        bool isAtInstruction = isInterrupted_;
        for (int i = 0; i < depth; ++i) {
            if (binary.holds(frames[i])) {
                trail += formatted("0x%zx\n", binary.offsetOf(frames[i], std::exchange(isAtInstruction, false)));
            }
        }
        trail += trailOf(core() ? core()->caller : kNowhere);
        return keep(std::move(trail));
    }

    // Null if the kernel's library exports none.
    const Registers* findRegisters() const {
        void* const library = task.registers ? nullptr : dlopen(binary.path, RTLD_NOW | RTLD_NOLOAD);
        if (!library) {
            return task.registers;
        }
        const void* const registers = dlsym(library, "ascbuild_registers");
        dlclose(library);
        return static_cast<const Registers*>(registers);
    }

    // For a kernel that has followed a pointer to memory that is none of its arguments.
    void addRegion(const Region& region) {
        task.regions.push_back(region);
        span(region);
        tell(&Observer::onRegion, task.regions.back());
    }

    // A text that lasts as long as the launch, as those of a finding must.
    const char* keep(std::string text) { return owned_.make<std::string>(std::move(text))->c_str(); }

    // Zeros that last as long as the launch. Pages that are never touched cost nothing.
    void* allocate(size_t bytes) { return owned_.make<Pages>()->map(bytes, 0); }

    void report(Finding finding) {
        if (core() && core()->cSite.line != 0) {
            finding.message = keep(inCWording(finding, *core()));
        }
        if (finding.core >= 0 && isCube(finding.core)) {
            finding.core -= firstCube();
            finding.isOnCube = true;
        }
        report_.findings.push_back(finding);
        tell(&Observer::onFinding, finding);
    }

    void measure(const char* name, uint64_t value) { report_.figures.push_back({name, value}); }

    // Reports a finding and makes `run` return. Nothing on the stacks in between is destroyed.
    __attribute__((noreturn, format(printf, 4, 5))) static void stop(const char* kind, Spot spot, Site site,
                                                                     const char* format, ...) {
        Launch& launch = *current();
        launch.report_.isStopped = launch.isEnding_ = true;
        char message[1024];
        va_list values;
        va_start(values, format);
        std::vsnprintf(message, sizeof message, format, values);
        va_end(values);
        launch.report({kind, launch.keep(message), launch.coreIndex(), spot, launch.trailHere(site)});
        launch.end();
        setcontext(&launch.afterStop_);
        __builtin_unreachable();
    }

    bool isStopped() const { return report_.isStopped; }

    // For a signal handler on the launch's thread. It returns if an observer lets the kernel go on.
    void crash(int number, const uint8_t* address) {
        isInterrupted_ = true;
        for (Observer* observer : all_) {
            if (number == SIGSEGV && core() && observer->onPageFault(*core(), address)) {
                isInterrupted_ = false;
                return;
            }
        }
        if (number == SIGSEGV || number == SIGBUS) {
            blame("access", address, kNowhere);
            stop("crash", {}, kNowhere, "the kernel crashed: invalid access to address %p", address);
        }
        stop("crash", {}, kNowhere, "the kernel crashed: %s",
             number == SIGFPE ? "integer division by zero" : strsignal(number));
    }

    // The same. It returns if the kernel already has.
    void timeOut() {
        if (!isEnding_) {
            isInterrupted_ = true;
            stop("timeout", {}, kNowhere, "the kernel did not return");
        }
    }

    Task task;
    // That of the kernel.
    const Binary binary;
    CoreFlags flags;

private:
    static constexpr size_t kHandlerStackBytes = 1 << 18;
    // A register load near the top of UB reaches into reserved memory, harmlessly.
    static constexpr size_t kSlackBytes = 8192;

    using Observers = std::vector<Observer*>;

    // It outlives the launch, since a kernel's static objects still call `view`, `order` and `own` as the process
    // ends.
    struct Thread : Context {
        Launch* launch;
    };
    static inline thread_local Thread thread_{};

    static Core* turn() { return static_cast<Core*>(thread_.core); }

    uint32_t firstCube() const { return task.blocks * task.mix.vectors; }

    // In launch_cores.h.
    void runCores();
    void runMixed(uint32_t firstBlock, uint32_t blocks, bool isReversed);
    Core& coreAt(uint32_t slot, bool isCube);
    void start(Core& core);
    void runKernel(Core& core);
    static void runThreads(uint32_t count, void (*body)(uint32_t, void*), void* closure);
    static void idle();
    static bool wait(bool (*ready)(void*), void* closure);
    bool park(bool (*ready)(void*), void* closure);

    // In launch_accesses.h.
    static void access(Space space, Use use, Pipe pipe, const void* address, uint64_t bytes, Site site);
    static void accessDummy(const Access& access);
    static void rawAccess(Use use, const void* address, uint64_t bytes, const void* instruction);
    void otherRawAccess(Use use, const uint8_t* byte, uint64_t bytes, const void* instruction);
    static void leave(Left how, void* address, uint64_t bytes, const char* why, Site site);
    void accessGlobal(Core& core, const Access& access);
    void tellGlobal(const Core& core, const Region& region, const Access& access);
    const Memory& overrun(const Memory& memory, const Access& access);
    const Region* regionNear(const uint8_t* address) const;
    void blame(const char* action, const uint8_t* address, Site site);
    [[noreturn]] void stopOutside(const char* kind, const Access& access);

    // In launch_orders.h.
    static void order(Ordering ordering, Pipe from, Pipe to, uint32_t* signal, Site site);
    static void setFlag(FlagMode mode, uint16_t id, Pipe pipe, Site site);
    static void waitFlag(FlagMode mode, uint16_t id, Pipe pipe, Site site);

    template <class Event, class Declarer>
    static void subscribe(Observers& observers, Observer* observer, Event Declarer::*) {
        if (!std::is_same_v<Declarer, Observer>) {
            observers.push_back(observer);
        }
    }

    template <class Event, class... Arguments>
    void tell(Event event, const Arguments&... arguments) {
        for (Observer* observer : all_) {
            (observer->*event)(arguments...);
        }
    }

    void span(const Region& region) {
        lowestNear_ = lowestNear_ ? smaller(lowestNear_, region.start - kGuardBytes) : region.start - kGuardBytes;
        highestNear_ = larger(highestNear_, region.start + region.bytes + kGuardBytes);
    }

    void enter() {
        thread_ = {};
        thread_.tilingKey = task.tilingKey;
        thread_.coreCount = task.blocks;
        thread_.ubBytes = task.kind->memoryBytes[indexOf(Space::Ub)];
        thread_.arguments = task.arguments.data();
        thread_.systemWorkspace = task.systemWorkspace;
        thread_.userWorkspace = task.userWorkspace;
        for (const Region& region : task.regions) {
            span(region);
            if (region.role == Role::Workspace) {
                thread_.systemWorkspace = region.start;
                thread_.userWorkspace = region.start + region.reserved;
            }
        }
        thread_.routines = routines();
        thread_.memory = memory;
        thread_.state = state;
        thread_.access = access;
        thread_.leave = leave;
        thread_.reserve = reserve;
        thread_.view = view;
        thread_.order = order;
        thread_.pass = ofMilestone_.empty() ? nullptr : pass;
        thread_.cache = cache;
        thread_.remark = remark;
        thread_.own = own;
        thread_.stop = stop;
        thread_.runTasks = runThreads;
        thread_.wait = wait;
        thread_.stackEnd = [] { return current()->scheduler_.stackEnd(); };
        thread_.mix = task.mix;
        thread_.memoryBytes = [](Space space) { return turn()->bytesOf(space); };
        thread_.spaceOf = spaceOf;
        thread_.ubOfVector = [](uint32_t subBlock) { return open(*turn()->vectors[subBlock], Space::Ub); };
        thread_.setFlag = setFlag;
        thread_.waitFlag = waitFlag;
        thread_.standIn = [](bool begins) { turn()->standIn(begins); };
        thread_.launch = this;
        // The routines are kernel code too.
        running = &thread_;
    }

    template <class... Arguments>
    void runTasks(Arguments... arguments) {
        if (!scheduler_.run(arguments...)) {
            stop("environment", {}, kNowhere, "cannot allocate a stack: %m");
        }
    }

    void end() {
        tell(&Observer::onLaunchEnd);
        tell(&Observer::onReport, report_);
    }

    // The static functions from here on are what a `Context` points to.

    static uint8_t* memory(Space space) { return open(*turn(), space); }

    static uint8_t* open(Core& core, Space space) {
        if (!core.open(space, current()->task.fill)) {
            stop("environment", {}, kNowhere, "cannot allocate a core's %s: %m", kMemoryNames[indexOf(space)]);
        }
        return core.memory(space).start;
    }

    static Space spaceOf(const void* address) {
        const Memory* const memory = turn()->memoryNear(static_cast<const uint8_t*>(address));
        return memory ? memory->space : Space::Global;
    }

    static void* state(Owner owner, const void* initial, uint32_t bytes) {
        return (owner == Owner::Core ? turn()->states : current()->states_).copyOf(initial, bytes);
    }

    static void reserve(Space space, uint32_t end) {
        if (turn()->kind.memoryBytes[indexOf(space)] != 0) {
            current()->tell(&Observer::onReserve, *turn(), turn()->memory(space), end);
        }
    }

    static void view(const void* address, const Extent& extent) {
        if (const Core* const core = turn()) {
            for (Observer* observer : current()->ofView_) {
                observer->onView(*core, static_cast<const uint8_t*>(address), extent);
            }
        }
    }

    static void pass(Milestone milestone, uint64_t value, Site site) {
        for (Observer* observer : current()->ofMilestone_) {
            observer->onMilestone(*turn(), milestone, value, site);
        }
    }

    static void cache(CacheStep step, const void* address) {
        current()->tell(&Observer::onCache, *turn(), step, static_cast<const uint8_t*>(address));
    }

    static void remark(const Remark& remark) {
        if (const Core* const core = turn()) {
            current()->tell(&Observer::onRemark, *core, remark);
        }
    }

    static void own(Tenure tenure, Space space, const void* owner, Site site) {
        if (const Core* const core = turn()) {
            current()->tell(&Observer::onTenure, *core, tenure, space, owner, site);
        }
    }

    Observers all_, ofLocal_, ofGlobal_, ofOrder_, ofMilestone_, ofView_;
    bool wantsRawAccesses_ = false;
    // No address outside these is near a region.
    uint8_t *lowestNear_ = nullptr, *highestNear_ = nullptr;
    // The access that was announced last, which the compiler's hook is about to announce again.
    const void* announced_ = nullptr;
    // In a signal handler, the innermost frame of the kernel is at an instruction and not at the return from a call.
    bool isInterrupted_ = false;
    bool isEnding_ = false;
    // How many signals between cores have a number.
    uint32_t signals_ = 0;
    Report report_;
    Core* cores_[kMaxSlots] = {};
    States states_;
    Scheduler scheduler_;
    ucontext_t afterStop_;
    Owned owned_;
};

}  // namespace ascbuild::sim

#include "launch_accesses.h"
#include "launch_cores.h"
#include "launch_orders.h"
