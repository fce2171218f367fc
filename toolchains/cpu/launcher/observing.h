// The chip and the observers that a request asks for, whether the kernel is an operator's or a program's.
#pragma once

#include "../observers/checker.h"
#include "../observers/debugger.h"
#include "../observers/memory_barriers.h"
#include "../observers/thread_cache.h"
#include "../observers/thread_races.h"
#include "request.h"

namespace ascbuild::launcher {

inline std::vector<sim::Kind> readKinds(char** request) {
    std::vector<sim::Kind> kinds;
    for (Record record(request, "kind"); record; record = record.next()) {
        sim::Kind kind{record.text("name"), static_cast<uint32_t>(record.number("count")), {}, {}};
        for (int i = 0; i < sim::kMemories; ++i) {
            kind.memoryBytes[i] = record.find(sim::kMemoryNames[i]) ? record.number(sim::kMemoryNames[i]) : 0;
        }
        for (int i = 0; i < sim::kPipes; ++i) {
            kind.hasPipe[i] = record.find(sim::kPipeNames[i]);
        }
        kinds.push_back(kind);
    }
    return kinds;
}

// The byte that all unwritten memory holds in this replay, or -1. With a suspect, the checker fills what that reads.
inline int readFill(char** request) {
    const Record replay(request, "replay");
    return replay.number("suspect") ? -1 : static_cast<int>(replay.number("fill"));
}

inline sim::Task readTask(char** request, const sim::Device& device, KernelFunction kernel, uint32_t blocks) {
    sim::Task task{kernel, device.kind(Record(request, "launch").text("kind")), blocks};
    if (!task.kind) {
        refuse("kind");
    }
    task.cubeKind = device.kind("cube");
    task.cubeKernel = kernel;
    const int fill = readFill(request);
    task.fill = fill < 0 ? sim::kUnwritten : fill;
    task.isReversed = Record(request, "replay").number("reversed");
    return task;
}

inline sim::checker::Options readOptions(char** request) {
    sim::checker::Options options;
    if (const Record checker{request, "checker"}) {
        const Record replay(request, "replay");
        options.autoSync = checker.number("auto_sync");
        options.orderedVectors = checker.number("ordered_vectors");
        options.cleansAtEnd = checker.number("cleans_at_end");
        options.stopsAtThreads = checker.number("stops_at_threads");
        options.fill = replay.number("fill");
        options.suspect = replay.number("suspect");
    }
    return options;
}

// Only code that `isWatched` can show a race between threads, and no other should pay for that observer.
inline void observeAsAsked(sim::Launch& launch, char** request, const sim::checker::Options& options, bool isWatched) {
    const Record replay(request, "replay");
    if (Record{request, "checker"}) {
        launch.observe<sim::Checker>(options);
    }
    if (const Record functions{request, "vector_functions"}) {
        launch.observe<sim::MemoryBarriers>();
        if (isWatched && sim::ThreadRaces::suits(launch.task)) {
            launch.observe<sim::ThreadRaces>();
        } else if (isWatched) {
            launch.observe<sim::UbThreadRaces>();
        }
        launch.observe<sim::ThreadCache>(functions.number("cache_bytes"), functions.number("claimed_bytes"));
    }
    if (const int line = replay.number("overtaking")) {
        launch.observe<sim::MemoryBarriers>(line);
    }
    if (const uint8_t order = replay.number("thread_order")) {
        launch.observe<sim::ThreadReversal>(static_cast<ThreadOrder>(order));
    }
    if (Record{request, "debugger"}) {
        launch.observe<sim::Debugger>();
    }
}

}  // namespace ascbuild::launcher
