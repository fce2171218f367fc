// What all checks of one launch share: the findings so far, and the places in the kernel that a later one may name.
#pragma once

#include "../../runtime/launch.h"
#include "news.h"

namespace ascbuild::sim::checker {

struct Options {
    // The compiler's auto sync orders the scalar pipe with each other, and vector calls, with no call in the source.
    bool autoSync = true;
    // Some chips keep vector calls in order themselves.
    bool orderedVectors = true;
    // The compiler ends a kernel by writing its data cache back, and otherwise by discarding it.
    bool cleansAtEnd = true;
    // There is another library for SIMT threads, so this launch ends at the first.
    bool stopsAtThreads = false;
    // In a replay, unwritten memory holds the byte `fill`: everywhere, or only where suspect number `suspect` reads it.
    int fill = -1;
    uint32_t suspect = 0;
};

// One call, or one instruction, that accesses memory.
struct Place {
    Site site;
    int callerLine;
    // Walking the stack is slow, so this is the way there on the first visit.
    Trail trail;
    Place* nextInBucket;

    // The rest is what the checks remember of its latest visit.
    uint32_t event = 0;
    // Indexed by whether the access wrote.
    uint32_t visitor[2] = {};
    const uint8_t* ubEnd[2] = {};
    uint64_t viewBatch[2] = {};
    // Its number among the places that have read unwritten memory, from 1.
    uint32_t suspect = 0;
    // Whether it has ever read, and whether anything has read what it wrote to a core's memory.
    bool hasRead = false, isUseful = false;
};

// The kinds that have been reported at each place. It takes only so many.
class Reported {
public:
    __attribute__((noinline)) bool add(const char* kind, const Place* place) {
        for (size_t i = 0; i < count_; ++i) {
            if (all_[i].place == place && std::strcmp(all_[i].kind, kind) == 0) {
                return false;
            }
        }
        if (count_ == std::size(all_)) {
            return false;
        }
        all_[count_++] = {kind, place};
        return true;
    }

private:
    struct {
        const char* kind;
        const Place* place;
    } all_[64];
    size_t count_ = 0;
};

class Notebook {
public:
    Notebook(Launch& launch, const Options& options) : launch(launch), options(options) {}

    Place& placeOf(const Core& core, Site site) {
        Place*& bucket = buckets_[(reinterpret_cast<uintptr_t>(site.file) + site.line) % std::size(buckets_)];
        for (Place* place = bucket; place; place = place->nextInBucket) {
            if (place->site.file == site.file && place->site.line == site.line &&
                place->callerLine == core.caller.line) {
                return *place;
            }
        }
        return *(bucket = newPlace(core, site, bucket));
    }

    // Whether to report `kind` at `place`: once each, and only so many in all.
    bool isNew(const char* kind, const Place* place) { return faults_.add(kind, place); }
    // The same for notes, which must not crowd out the faults.
    bool isNewNote(const char* kind, const Place* place) { return notes_.add(kind, place); }

    // A fault of the access that is under way. A loop repeats it for every element, so ask `isNew` first.
    __attribute__((noinline)) void fault(const char* kind, const Place& place, Spot spot, const std::string& message,
                                         Trail related = "") {
        launch.report({kind, launch.keep(message), launch.coreIndex(), spot, launch.trailHere(place.site), related});
    }

    // A suspicion for backends/cpu/replays.py to settle.
    __attribute__((noinline)) void note(const char* kind, const char* message, int core, Spot spot, Trail trail,
                                        Trail related = "") {
        launch.report({kind, message, core, spot, trail, related, false});
    }

    __attribute__((noinline)) void warn(const char* kind, const char* message, Spot spot, Trail trail, Trail related) {
        launch.report({kind, message, launch.coreIndex(), spot, trail, related, false, true});
    }

    template <class T>
    T* allocateZeros(size_t count) {
        const size_t bytes = (count + 1) * sizeof(T);
        void* const memory = launch.allocate(bytes);
        if (!memory) {
            Launch::stop("environment", {}, kNowhere, "cannot allocate the checker's %zu bytes: %m; try --no-check",
                         bytes);
        }
        return static_cast<T*>(memory);
    }

    Launch& launch;
    const Options options;
    // How many places have read unwritten memory.
    uint32_t suspects = 0;
    bool hasNotedHandover = false;
    // What each signal between cores carries, by its number.
    std::vector<News> posts;

private:
    __attribute__((noinline)) Place* newPlace(const Core& core, Site site, Place* next) {
        return places_.make<Place>(Place{site, core.caller.line, launch.trailHere(site), next});
    }

    Place* buckets_[4096] = {};
    Owned places_;
    Reported faults_, notes_;
};

}  // namespace ascbuild::sim::checker
