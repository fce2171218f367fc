// Findings that let the launch go on, and the places in the kernel that a later finding may have to name.
#pragma once

#include <cstring>

#include "../regions.h"

namespace ascbuild::checker {

// One call, or one instruction, that accesses memory.
struct Place {
    Site site;
    int callerLine;
    // Walking the stack is slow, so this is the way there on the first visit.
    Trail trail;
    Place* nextInBucket;

    // The rest is what the checks remember of its latest visit.
    uint32_t event = 0;
    uint32_t writer = 0;
    // Indexed by whether the access wrote.
    const uint8_t* ubEnd[2] = {};
    uint64_t viewBatch[2] = {};
    // Its number among the places that have read unwritten memory, from 1.
    uint32_t suspect = 0;
};

inline Place& placeOf(Site site) {
    static Place* buckets[4096];
    const int callerLine = state.core->caller.line;
    Place*& bucket = buckets[(reinterpret_cast<uintptr_t>(site.file) + site.line) % std::size(buckets)];
    for (Place* place = bucket; place; place = place->nextInBucket) {
        if (place->site.file == site.file && place->site.line == site.line && place->callerLine == callerLine) {
            return *place;
        }
    }
    return *(bucket = new Place{site, callerLine, trailHere(site), bucket});
}

// Whether to report `kind` at `place`: once each, and only so many in all.
inline bool isNew(const char* kind, const Place* place) {
    constexpr size_t kMostFindings = 64;
    static std::vector<std::pair<const char*, const Place*>> reported;
    for (const auto& [known, where] : reported) {
        if (where == place && std::strcmp(known, kind) == 0) {
            return false;
        }
    }
    if (reported.size() == kMostFindings) {
        return false;
    }
    reported.emplace_back(kind, place);
    return true;
}

// `message` is a function, since a fault in a loop comes here for every element.
template <class Message>
void report(const char* kind, const Place& place, Spot spot, const Message& message, const Trail& related = {}) {
    if (isNew(kind, &place)) {
        const std::string text = message();
        record(kind, text, runningCore(), spot, trailHere(place.site), related);
        pauseAt(kind, text.c_str());
    }
}

}  // namespace ascbuild::checker
