// All that the checker knows of one running core, and the checks of its own memories.
#pragma once

#include "buffers.h"
#include "dead_writes.h"
#include "pipes.h"
#include "written.h"

namespace ascbuild::sim::checker {

class CoreChecker {
public:
    CoreChecker(Notebook& notebook, const Core& core)
        : core(core), pipes(notebook, core, buffers), deadWrites(notebook), notebook_(notebook) {}

    void start() {
        pipes.reset();
        deadWrites.start();
        buffers.view(nullptr, {});
        std::fill_n(inUse_, kMemories, nullptr);
        phase = awaitedVisitors = 0;
        dropped_ = {};
    }

    void access(const Memory& memory, const Access& access, Place& place) {
        Shadow& shadow = shadowOf(memory);
        const uint8_t* const end = std::min<const uint8_t*>(access.end(), memory.end());
        if (buffers.admits(notebook_, memory, access, place)) {
            checkOrder(memory, shadow.logs[0], access.wanted(), place);
            if (shadow.hasGuests) {
                checkOthers(memory, shadow, access.wanted(), place);
            }
        }
        if (memory.space == Space::Ub) {
            deadWrites.access(access, place, buffers.call());
        }
        if (access.address < dropped_.end && dropped_.begin < end) {
            meetDropped(memory, shadow, access, place);
        }
        if (access.use != Use::Write) {
            shadow.written.read(access.address, end, place, memory);
        }
        if (access.writes() || access.use == Use::Refer) {
            shadow.written.mark(access.address, end);
        }
    }

    // To the memory of another core of its block.
    __attribute__((noinline)) void visit(CoreChecker& owner, const Memory& memory, const Access& access, Place& place) {
        Shadow& shadow = owner.shadowOf(memory);
        Log& log = shadow.logs[1 + core.subBlock];
        if (!log.user) {
            log.start(*this, memory);
            shadow.hasGuests = true;
        }
        // A cube core's tensors in UB lie in its dummy.
        const Memory& named = core.memory(memory.space);
        Access asNamed = access;
        asNamed.address = named.start + (access.address - memory.start);
        if (buffers.admits(notebook_, named, asNamed, place)) {
            checkOrder(memory, log, access, place);
            checkOthers(memory, shadow, access, place);
        }
        access.writes() ? shadow.written.mark(access.address, access.end())
                        : shadow.written.read(access.address, access.end(), place, memory);
    }

    void leave(Left how, const Omission& omission) {
        Written& written = shadowOf(core.memory(Space::Ub)).written;
        if (how == Left::Spoiled) {
            written.unmark(omission.begin, omission.end);
        } else if (how == Left::Dropped) {
            dropped_ = omission;
        }
        written.note(omission);
    }

    // Once the writes that it has announced have happened.
    void settleRewrites() {
        for (const Rewrite& one : rewrites_) {
            const Spot spot = one.memory->spot(one.block);
            if (std::memcmp(one.before, one.block, kBlock) != 0 && notebook_.isNew("core-race", one.place)) {
                Launch& launch = notebook_.launch;
                launch.report({"core-race",
                               "the other vector core writes other values to these bytes of L1, at {there}; give each "
                               "its own part",
                               launch.coreIndex(), spot, one.place->trail, one.earlier->trail});
            }
        }
        rewrites_.clear();
    }

    void order(const Order& order) {
        settleRewrites();
        phase += order.ordering == Ordering::Meet;
        pipes.order(order);
    }

    // With no line, the latest call on `pipe` is blamed.
    void remark(const Remark& remark, Pipe pipe = Pipe::Scalar) {
        const Place* const known = remark.site.line == 0 ? pipes.latest(pipe) : nullptr;
        const Place& place = known ? *known : notebook_.placeOf(core, remark.site);
        if (remark.isFault ? notebook_.isNew(remark.kind, &place) : notebook_.isNewNote(remark.kind, &place)) {
            Launch& launch = notebook_.launch;
            launch.report({remark.kind,
                           remark.message,
                           launch.coreIndex(),
                           {},
                           place.trail,
                           launch.keep(trailOf(remark.there)),
                           remark.isFault,
                           !remark.isFault});
        }
    }

    const Core& core;
    Buffers buffers;
    Pipes pipes;
    DeadWrites deadWrites;
    // How many times it has waited for other cores.
    uint32_t phase = 0;
    // The visitors numbered below this came before a flag that it has polled for.
    uint32_t awaitedVisitors = 0;

private:
    // The reads, or the writes, of one pipe: the latest event of all, and of each block.
    struct History {
        uint32_t latest;
        uint32_t* blocks;
    };

    // A block of L1 that both vector cores write. That does no harm if they write the same.
    struct Rewrite {
        const Memory* memory;
        const uint8_t* block;
        const Place *place, *earlier;
        uint8_t before[kBlock] = {};
    };

    // What one core has done to one memory.
    struct Log {
        void start(CoreChecker& core, const Memory& memory) {
            const size_t blocks = memory.bytes / kBlock;
            uint32_t* next =
                histories[0][0].blocks ? nullptr : core.notebook_.allocateZeros<uint32_t>(kPipes * 2 * blocks);
            for (auto& ofPipe : histories) {
                for (History& history : ofPipe) {
                    if (next) {
                        history.blocks = std::exchange(next, next + blocks);
                    } else if (std::exchange(history.latest, 0) != 0) {
                        std::memset(history.blocks, 0, blocks * sizeof *history.blocks);
                    }
                }
            }
            user = &core;
        }

        const CoreChecker* user = nullptr;
        History histories[kPipes][2] = {};
    };

    // What has happened to one memory.
    struct Shadow {
        Shadow(Notebook& notebook, const Memory& memory) : written(notebook, memory.start, memory.bytes, kUnwritten) {}

        Written written;
        // The owner's, and then those of the cores of the other kind.
        Log logs[3];
        bool hasGuests = false;
    };

    Shadow& shadowOf(const Memory& memory) {
        Shadow* const known = inUse_[indexOf(memory.space)];
        return known ? *known : freshShadow(memory);
    }

    // The kernel may have put the older values there on purpose, so this is only a warning.
    __attribute__((noinline)) void meetDropped(const Memory& ub, const Shadow& shadow, const Access& access,
                                               const Place& reader) {
        const Omission dropped = std::exchange(dropped_, {});
        if (!access.writes() && shadow.written.has(dropped.begin) && notebook_.isNewNote("stale-tail", dropped.place)) {
            const char* const message =
                notebook_.launch.keep(formatted("%s; {there} reads the older values in their place", dropped.why));
            notebook_.warn("stale-tail", message, ub.spot(dropped.begin), dropped.place->trail, reader.trail);
        }
    }

    __attribute__((noinline)) Shadow& freshShadow(const Memory& memory) {
        Shadow*& shadow = shadows_[indexOf(memory.space)];
        shadow = shadow ? shadow : owned_.make<Shadow>(notebook_, memory);
        shadow->written.clear();
        shadow->logs[0].start(*this, memory);
        shadow->logs[1].user = shadow->logs[2].user = nullptr;
        shadow->hasGuests = false;
        return *(inUse_[indexOf(memory.space)] = shadow);
    }

    void checkOrder(const Memory& memory, Log& log, const Access& access, Place& place) {
        const size_t first = (access.address - memory.start) / kBlock,
                     end = (access.end() - 1 - memory.start) / kBlock + 1;
        for (Pipe earlier : pipes.users()) {
            for (bool wrote : {true, false}) {
                const History& history = log.histories[indexOf(earlier)][wrote];
                const uint32_t completed = pipes.completed(access.pipe, earlier);
                if (history.latest > completed && pipes.conflict(earlier, wrote, access)) {
                    findUnordered(memory, history.blocks, first, end, completed, access, place);
                }
            }
        }
        History& own = log.histories[indexOf(access.pipe)][access.writes()];
        const uint32_t event = pipes.number(access, place);
        own.latest = std::max(own.latest, event);
        std::fill(own.blocks + first, own.blocks + end, event);
    }

    __attribute__((noinline)) void checkOthers(const Memory& memory, const Shadow& shadow, const Access& access,
                                               const Place& place) {
        for (const Log& log : shadow.logs) {
            if (!log.user || log.user == this) {
                continue;
            }
            const Progress heard = pipes.heard(access.pipe, log.user->core.index);
            for (Pipe earlier : log.user->pipes.users()) {
                for (bool wrote : {true, false}) {
                    const History& history = log.histories[indexOf(earlier)][wrote];
                    if (history.latest > heard.completed[indexOf(earlier)] && (wrote || access.writes())) {
                        findRace(memory, *log.user, history.blocks, heard.completed[indexOf(earlier)], access, place);
                    }
                }
            }
        }
    }

    void findRace(const Memory& memory, const CoreChecker& other, const uint32_t* blocks, uint32_t completed,
                  const Access& access, const Place& place) {
        for (size_t block = (access.address - memory.start) / kBlock; memory.start + block * kBlock < access.end();
             ++block) {
            const Event& event = other.pipes[blocks[block]];
            if (blocks[block] <= completed || event.begin >= access.end() || access.address >= event.end) {
                continue;
            }
            if (event.wrote && access.writes() && !core.isCube && !other.core.isCube) {
                Rewrite& rewrite =
                    rewrites_.emplace_back(Rewrite{&memory, memory.start + block * kBlock, &place, event.place});
                std::memcpy(rewrite.before, rewrite.block, kBlock);
            } else if (notebook_.isNew("core-race", &place)) {
                const Spot spot = memory.spot(std::max<const uint8_t*>(memory.start + block * kBlock, access.address));
                const char* const pipe = kPipeNames[indexOf(event.pipe)];
                const std::string message =
                    formatted("%s %s byte %" PRId64
                              " of %s on pipe %s, at {there}; put CrossCoreSetFlag and CrossCoreWaitFlag "
                              "between them, with the first on the earlier call's pipe",
                              notebook_.launch.nameOf(other.core.index).c_str(), event.wrote ? "writes" : "reads",
                              spot.offset, spot.tensor, pipe);
                return notebook_.fault("core-race", place, spot, message, event.place->trail);
            }
        }
    }

    void findUnordered(const Memory& memory, const uint32_t* blocks, size_t first, size_t end, uint32_t completed,
                       const Access& access, const Place& place) {
        // The common case, as a loop that vectorises.
        uint32_t any = 0;
        for (size_t block = first; block < end; ++block) {
            any |= blocks[block] > completed;
        }
        for (size_t block = first; any && block < end; ++block) {
            const Event& event = pipes[blocks[block]];
            if (blocks[block] > completed && event.begin < access.end() && access.address < event.end) {
                const uint8_t* const shared =
                    std::max<const uint8_t*>({memory.start + block * kBlock, access.address, event.begin});
                return pipes.unordered(event, access, place, memory.spot(shared));
            }
        }
    }

    Notebook& notebook_;
    // The latest bytes that a call has rounded off, until they are next used.
    Omission dropped_ = {};
    // Each is made for the first block that uses its memory, and cleared for each later one.
    Shadow* shadows_[kMemories] = {};
    Shadow* inUse_[kMemories] = {};
    std::vector<Rewrite> rewrites_;
    Owned owned_;
};

}  // namespace ascbuild::sim::checker
