// Which core wrote each element of one output, in which of its tiles, and from which line one chosen element came.
#pragma once

#include "../runtime/launch.h"

namespace ascbuild::sim {

class Writers final : public Observer {
public:
    static constexpr bool kWantsRawAccesses = true;

    // ascbuild/backends/cpu/launch.py reads these.
    struct Element {
        // From 1. Zero if no write was seen, and negative if several cores wrote.
        int32_t core;
        // A tile is what a core copies out between two changes to its UB. From 1, and zero for any other write.
        int32_t tile;
    };

    // `elements` starts as zeros.
    Writers(Launch& launch, const uint8_t* start, size_t width, Element* elements, size_t count, size_t chosen)
        : launch_(launch), start_(start), width_(width), elements_(elements), count_(count), chosen_(chosen) {}

    void onCoreStart(const Core& core) override { tiles_[core.slot] = {}; }

    void onLocalAccess(const Core& core, const Memory&, const Access& access) override {
        tiles_[core.slot].isOver |= access.writes();
    }

    void onGlobalAccess(const Core& core, const Region& region, const Access& access) override {
        if (region.start != start_ || !access.writes()) {
            return;
        }
        const bool isCopy = isCopyOut(access.pipe);
        Tile& tile = tiles_[core.slot];
        tile.number += isCopy && std::exchange(tile.isOver, false);
        const size_t first = (access.address - start_) / width_;
        const size_t end = smaller<size_t>((access.end() - start_ + width_ - 1) / width_, count_);
        const int32_t own = core.index + 1;
        for (size_t i = first; i < end; ++i) {
            elements_[i] = {elements_[i].core == 0 || elements_[i].core == own ? own : -1, isCopy ? tile.number : 0};
        }
        if (first <= chosen_ && chosen_ < end) {
            blame(core, access.site);
        }
    }

    void onLaunchFinish() override { launch_.report({"writer", "", core_, {}, trail_, "", false}); }

private:
    struct Tile {
        int32_t number = 0;
        bool isOver = true;
    };

    // Walking the stack is slow, and atomics may come to one element millions of times.
    void blame(const Core& core, Site site) {
        const bool isRepeat = site.file == site_.file && site.line == site_.line && core.caller.line == callerLine_;
        if (++walks_ <= kEagerWalks || !isRepeat) {
            trail_ = walks_ <= kEagerWalks || ++lateWalks_ <= kLateWalks ? launch_.trailHere(site) : "";
        }
        core_ = core.index;
        site_ = site;
        callerLine_ = core.caller.line;
    }

    static constexpr uint64_t kEagerWalks = 256, kLateWalks = 4096;

    Launch& launch_;
    const uint8_t* const start_;
    const size_t width_;
    Element* const elements_;
    const size_t count_, chosen_;
    Tile tiles_[kMaxSlots];
    int core_ = -1;
    Trail trail_ = "";
    Site site_ = kNowhere;
    int callerLine_ = 0;
    uint64_t walks_ = 0, lateWalks_ = 0;
};

}  // namespace ascbuild::sim
