// What a pipe has learnt of the other cores, through flags and meetings, at first hand or not.
#pragma once

#include <algorithm>

#include "../../runtime/device.h"

namespace ascbuild::sim::checker {

// Of one core.
struct Progress {
    uint32_t core;
    // For each pipe, how many of the core's events are complete.
    uint32_t completed[kPipes];
    // How many times it has set a flag between cores, or come to a meeting.
    uint32_t arrivals;

    bool covers(const Progress& other) const {
        bool covers = arrivals >= other.arrivals;
        for (int pipe = 0; pipe < kPipes; ++pipe) {
            covers &= completed[pipe] >= other.completed[pipe];
        }
        return covers;
    }
};

// Every signal between pipes carries one, and few change it, so copies share their contents.
class News {
public:
    News() = default;
    explicit News(const Progress& progress) : shared_(new Shared{1, {progress}}) {}
    News(const News& other) : shared_(other.shared_) {
        if (shared_) {
            ++shared_->users;
        }
    }
    News& operator=(News other) {
        std::swap(shared_, other.shared_);
        return *this;
    }
    ~News() {
        if (shared_ && --shared_->users == 0) {
            release();
        }
    }

    // All zeros if there is none.
    __attribute__((noinline)) Progress of(uint32_t core) const {
        if (!shared_) {
            return {};
        }
        const auto found = std::partition_point(shared_->all.begin(), shared_->all.end(),
                                                [=](const Progress& one) { return one.core < core; });
        return found != shared_->all.end() && found->core == core ? *found : Progress{};
    }

    void add(const News& other) {
        if (other.shared_ && other.shared_ != shared_) {
            merge(other);
        }
    }

private:
    struct Shared {
        uint32_t users;
        // By core.
        std::vector<Progress> all;
    };

    __attribute__((noinline)) void release() { delete shared_; }

    bool covers(const News& other) const {
        const Progress *own = shared_->all.data(), *const end = own + shared_->all.size();
        for (const Progress& theirs : other.shared_->all) {
            while (own != end && own->core < theirs.core) {
                ++own;
            }
            if (own == end || own->core != theirs.core || !own->covers(theirs)) {
                return false;
            }
        }
        return true;
    }

    __attribute__((noinline)) void merge(const News& other) {
        if (!shared_ || other.covers(*this)) {
            *this = other;
            return;
        }
        if (covers(other)) {
            return;
        }
        News both;
        both.shared_ = new Shared{1, shared_->all};
        std::vector<Progress>& all = both.shared_->all;
        auto own = all.begin();
        for (const Progress& theirs : other.shared_->all) {
            while (own != all.end() && own->core < theirs.core) {
                ++own;
            }
            if (own == all.end() || own->core != theirs.core) {
                own = all.insert(own, theirs);
            }
            own->arrivals = larger(own->arrivals, theirs.arrivals);
            for (int pipe = 0; pipe < kPipes; ++pipe) {
                own->completed[pipe] = larger(own->completed[pipe], theirs.completed[pipe]);
            }
        }
        *this = both;
    }

    Shared* shared_ = nullptr;
};

}  // namespace ascbuild::sim::checker
