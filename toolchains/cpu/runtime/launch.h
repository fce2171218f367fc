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
        thread_.launch = this;
        // The routines are kernel code too.
        running = &thread_;
    }

    void runCores() {
        tell(&Observer::onLaunchStart);
        const bool hasCubes = task.mix.cubes != 0;
        const uint32_t slots = smaller((hasCubes ? task.cubeKind : task.kind)->count, kMaxSlots);
        // With more blocks than cores, a device too starts the later ones only as earlier ones finish.
        const bool isReversed = task.isReversed && task.blocks <= slots;
        if (hasCubes && task.mix.vectors != 0) {
            for (uint32_t first = 0; first < task.blocks; first += slots) {
                runMixed(first, smaller(slots, task.blocks - first), task.isReversed);
            }
        } else {
            runTasks(task.blocks, slots, [=](uint32_t index, uint32_t slot) {
                Core& core = coreAt(slot, hasCubes);
                core.begin(isReversed ? task.blocks - 1 - index : index);
                start(core);
                runKernel(core);
            });
        }
        isEnding_ = true;
        tell(&Observer::onLaunchFinish);
        end();
    }

    // All their cores start before any runs, since one may use the memories of another.
    void runMixed(uint32_t firstBlock, uint32_t blocks, bool isReversed) {
        const uint32_t vectors = task.mix.vectors, count = blocks * (1 + vectors);
        for (uint32_t slot = 0, block = firstBlock; slot < count; ++block) {
            Core& cube = coreAt(slot++, true);
            cube.begin(firstCube() + block);
            cube.block = block;
            start(cube);
            for (uint32_t subBlock = 0; subBlock < vectors; ++subBlock) {
                Core& vector = *(cube.vectors[subBlock] = &coreAt(slot++, false));
                vector.begin(block * vectors + subBlock);
                vector.block = block;
                vector.subBlock = subBlock;
                vector.subBlocks = vectors;
                vector.cube = &cube;
                start(vector);
            }
        }
        runTasks(count, count,
                 [=](uint32_t slot, uint32_t) { runKernel(*cores_[isReversed ? count - 1 - slot : slot]); });
    }

    Core& coreAt(uint32_t slot, bool isCube) {
        if (!cores_[slot]) {
            cores_[slot] =
                owned_.make<Core>(*(isCube ? task.cubeKind : task.kind), isCube ? task.kind : task.cubeKind, slot);
            cores_[slot]->isCube = isCube;
        }
        return *cores_[slot];
    }

    void start(Core& core) {
        thread_.core = &core;
        core.ub = memory(Space::Ub);
        tell(&Observer::onCoreStart, core);
    }

    void runKernel(Core& core) {
        thread_.core = &core;
        (core.isCube ? task.cubeKernel : task.kernel)(&thread_);
        tell(&Observer::onCoreFinish, core);
        thread_.core = nullptr;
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

    // What follows, up to `wait`, is what a `Context` points to.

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

    __attribute__((noinline)) static void access(Space space, Use use, Pipe pipe, const void* address, uint64_t bytes,
                                                 Site site) {
        Launch& launch = *current();
        Core& core = *turn();
        const Access access{
            use,  core.inThreads ? Pipe::Vector : pipe, static_cast<const uint8_t*>(address), bytes,
            site, core.isDirect || core.cCall,          core.cCall ? core.cCalls : 0,         core.unitFlag};
        launch.announced_ = site.line != 0 && use != Use::Atomic ? address : nullptr;
        if (bytes == 0) {
            return;
        }
        if (space == Space::Global) {
            return launch.accessGlobal(core, access);
        }
        const Memory* memory = &core.memory(space);
        const uint64_t offset = access.address - memory->start;
        if (offset >= memory->bytes || bytes > memory->bytes - offset) {
            memory = &launch.overrun(*memory, access);
        }
        if (!memory->owner) {
            return accessDummy(access);
        }
        for (Observer* observer : launch.ofLocal_) {
            observer->onLocalAccess(core, *memory, access);
        }
    }

    // The toolkit's GetValue gives a cube core zero for all of UB.
    static void accessDummy(const Access& access) {
        if (access.pipe == Pipe::Scalar && access.use == Use::Read) {
            std::memset(const_cast<uint8_t*>(access.address), 0, access.bytes);
        }
    }

    // A SIMT kernel comes here for every element, so this takes the shortest way that it can.
    static void rawAccess(Use use, const void* address, uint64_t bytes, const void* instruction) {
        const auto* const byte = static_cast<const uint8_t*>(address);
        Launch& launch = *current();
        if (byte >= launch.lowestNear_ && byte < launch.highestNear_) {
            for (const Region& region : launch.task.regions) {
                const size_t offset = byte - region.start;
                if (offset < region.bytes && bytes <= region.bytes - offset && launch.announced_ == nullptr) {
                    return launch.tellGlobal(*turn(), region,
                                             {use, Pipe::Vector, byte, bytes, Site::ofCode(instruction)});
                }
            }
        } else if (!turn()->memory(Space::Ub).isNear(byte)) {
            // It is to a stack, or to one of the library's own variables.
            return;
        }
        launch.otherRawAccess(use, byte, bytes, instruction);
    }

    __attribute__((noinline)) void otherRawAccess(Use use, const uint8_t* byte, uint64_t bytes,
                                                  const void* instruction) {
        const bool isGlobal = regionNear(byte);
        if ((isGlobal || turn()->memory(Space::Ub).isNear(byte)) && std::exchange(announced_, nullptr) != byte) {
            access(isGlobal ? Space::Global : Space::Ub, use, Pipe::Vector, byte, bytes, Site::ofCode(instruction));
        }
    }

    static void leave(Left how, void* address, uint64_t bytes, const char* why, Site site) {
        const Memory& ub = turn()->memory(Space::Ub);
        const uint64_t offset = static_cast<uint8_t*>(address) - ub.start;
        if (turn()->isCube) {
            return;
        }
        if (offset < ub.bytes && bytes != 0) {
            uint8_t* const begin = ub.start + offset;
            bytes = smaller<uint64_t>(bytes, ub.bytes - offset);
            if (how == Left::Spoiled) {
                std::memset(begin, current()->task.fill, bytes);
            }
            current()->tell(&Observer::onLeft, *turn(), how, begin, begin + bytes, why, site);
        } else if (const auto* const begin = static_cast<uint8_t*>(address); how == Left::Dropped && bytes != 0) {
            current()->tell(&Observer::onLeft, *turn(), how, begin, begin + bytes, why, site);
        }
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

    static void order(Ordering ordering, Pipe from, Pipe to, uint32_t* signal, Site site) {
        Core* const core = turn();
        // On a vector core, FIX stands for the cube core that serves its Matmul calls.
        const bool isOfQueue = ordering == Ordering::Raise || ordering == Ordering::Take;
        const auto has = [=](Pipe pipe) { return core->has(pipe) || (pipe == Pipe::Fix && isOfQueue); };
        if (!core || current()->ofOrder_.empty() || !has(from) || !has(to)) {
            return;
        }
        if (signal && *signal == 0) {
            *signal =
                ++(ordering == Ordering::Arrive || ordering == Ordering::Meet ? current()->signals_ : core->signals);
        }
        const Order order{ordering, from, to, signal ? *signal : 0, site};
        for (Observer* observer : current()->ofOrder_) {
            observer->onOrder(*core, order);
        }
    }

    static void setFlag(FlagMode mode, uint16_t id, Pipe pipe, Site site) {
        CoreFlags& flags = current()->flags;
        const Core& core = *turn();
        const CoreFlags::Parties parties = flags.partiesOf(core, mode, id);
        if (flags.isFull(core, mode, parties)) {
            if (!waitUntil([&] { return !flags.isFull(core, mode, parties); })) {
                stop("bad-argument", {}, site,
                     "a flag counts only to 15, and flag %u has been set so often with no CrossCoreWaitFlag", id);
            }
            // In mode 0 the others are only as far behind as this core's own waits allow.
            if (mode != FlagMode::OneKind) {
                remark({"discouraged", false,
                        "nothing keeps this core from setting the flag 16 times before the other waits, and it counts "
                        "only to 15; wait for a flag in return",
                        site});
            }
        }
        order(Ordering::Arrive, pipe, Pipe::Scalar, flags.set(core, mode, parties, site), site);
    }

    static void waitFlag(FlagMode mode, uint16_t id, Pipe pipe, Site site) {
        Launch& launch = *current();
        CoreFlags::Counter& counter = launch.flags.counterOf(*turn(), mode, id);
        if (!waitUntil([&] { return counter.isSet(); })) {
            stop("deadlock", {}, site, "CrossCoreWaitFlag waits for %s, which does not set the flag",
                 launch.keep(launch.nameOf(launch.flags.culprit(*turn(), mode, id))));
        }
        order(Ordering::Meet, Pipe::Scalar, pipe, counter.take(), site);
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

    static void runThreads(uint32_t count, void (*body)(uint32_t, void*), void* closure) {
        Launch& launch = *current();
        Core& core = *turn();
        if (core.isCube) {
            return;
        }
        launch.tell(&Observer::onThreads, core);
        core.inThreads = true;
        thread_.rawAccess = launch.wantsRawAccesses_ ? rawAccess : nullptr;
        launch.runTasks(count, count, [=](uint32_t index, uint32_t) { body(index, closure); }, kWarpThreads, idle);
        thread_.rawAccess = nullptr;
        core.inThreads = false;
    }

    // A core's threads wait for something that only another core can do.
    static void idle() {
        const auto watcher = std::exchange(thread_.rawAccess, nullptr);
        wait(nullptr, nullptr);
        thread_.rawAccess = watcher;
    }

    static bool wait(bool (*ready)(void*), void* closure) {
        return (ready && ready(closure)) || current()->park(ready, closure);
    }

    bool park(bool (*ready)(void*), void* closure) {
        Core* const core = turn();
        const bool isReady = scheduler_.park(ready, closure);
        thread_.core = core;
        return isReady;
    }

    __attribute__((noinline)) void accessGlobal(Core& core, const Access& access) {
        for (const Region& region : task.regions) {
            if (region.holds(access.address, access.bytes)) {
                // Threads give way by themselves: see simt/spinning.h.
                if (region.role != Role::Input && !core.inThreads && core.polling.isWaiting(access)) {
                    park(nullptr, nullptr);
                }
                return tellGlobal(core, region, access);
            }
        }
        for (Observer* observer : all_) {
            if (observer->onStrangeAccess(access)) {
                return accessGlobal(core, access);
            }
        }
        stopOutside("global-out-of-bounds", access);
    }

    __attribute__((always_inline)) void tellGlobal(const Core& core, const Region& region, const Access& access) {
        for (Observer* observer : ofGlobal_) {
            observer->onGlobalAccess(core, region, access);
        }
    }

    // Returns only for a register load that starts inside, and for a cube core's access to a vector core's UB.
    __attribute__((noinline)) const Memory& overrun(const Memory& memory, const Access& access) {
        const Memory* const other = core()->memoryNear(access.address);
        if (other && other != &memory && other->holds(access.address)) {
            if (other->space != memory.space) {
                stop("bad-argument", other->spot(access.address), access.site,
                     "this call needs an operand in %s, and it lies in %s", memory.name(), other->name());
            }
            if (other->holds(access.end() - 1)) {
                return *other;
            }
        }
        if (access.use != Use::Peek || !memory.holds(access.address)) {
            stopOutside(memory.overrunKind(), access);
        }
        protect(memory.end(), memory.end() + kSlackBytes, PROT_READ);
        return memory;
    }

    const Region* regionNear(const uint8_t* address) const {
        for (const Region& region : task.regions) {
            if (region.isNear(address)) {
                return &region;
            }
        }
        return nullptr;
    }

    // Names the buffer that a bad access was most likely meant for. Returns if there is none.
    void blame(const char* action, const uint8_t* address, Site site) {
        if (const Region* const region = regionNear(address)) {
            stop(region->overrunKind(), region->spot(address), site, "%s", keep(region->overrun(action, address)));
        }
        if (const Memory* const memory = core() ? core()->memoryNear(address) : nullptr) {
            stop(memory->overrunKind(), memory->spot(address), site, "%s at byte %td of %s, which has %u bytes", action,
                 address - memory->start, memory->name(), memory->bytes);
        }
    }

    [[noreturn]] void stopOutside(const char* kind, const Access& access) {
        const char* const action = keep(access.words());
        blame(action, access.address, access.site);
        stop(kind, {}, access.site, "%s at %p, outside every buffer; was the tensor initialised?", action,
             access.address);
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
