// How a launch starts its cores and their threads, and passes the turn between them.
#pragma once

#include "launch.h"

namespace ascbuild::sim {

inline void Launch::runCores() {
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
inline void Launch::runMixed(uint32_t firstBlock, uint32_t blocks, bool isReversed) {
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
    runTasks(count, count, [=](uint32_t slot, uint32_t) { runKernel(*cores_[isReversed ? count - 1 - slot : slot]); });
}

inline Core& Launch::coreAt(uint32_t slot, bool isCube) {
    if (!cores_[slot]) {
        cores_[slot] =
            owned_.make<Core>(*(isCube ? task.cubeKind : task.kind), isCube ? task.kind : task.cubeKind, slot);
        cores_[slot]->isCube = isCube;
    }
    return *cores_[slot];
}

inline void Launch::start(Core& core) {
    thread_.core = &core;
    core.ub = memory(Space::Ub);
    tell(&Observer::onCoreStart, core);
}

inline void Launch::runKernel(Core& core) {
    thread_.core = &core;
    (core.isCube ? task.cubeKernel : task.kernel)(&thread_);
    tell(&Observer::onCoreFinish, core);
    thread_.core = nullptr;
}

inline void Launch::runThreads(uint32_t count, void (*body)(uint32_t, void*), void* closure) {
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
inline void Launch::idle() {
    const auto watcher = std::exchange(thread_.rawAccess, nullptr);
    wait(nullptr, nullptr);
    thread_.rawAccess = watcher;
}

inline bool Launch::wait(bool (*ready)(void*), void* closure) {
    return (ready && ready(closure)) || current()->park(ready, closure);
}

inline bool Launch::park(bool (*ready)(void*), void* closure) {
    Core* const core = turn();
    const uint32_t bytes = core ? thread_.variableBytes : 0;
    void* const own = bytes ? core->states.copyOf(thread_.variables, bytes) : nullptr;
    if (own) {
        std::memcpy(own, thread_.variables, bytes);
    }
    const bool isReady = scheduler_.park(ready, closure);
    if (own) {
        std::memcpy(thread_.variables, own, bytes);
    }
    thread_.core = core;
    return isReady;
}

}  // namespace ascbuild::sim
