// Notices a core that waits for another by reading a flag in global memory again and again.
#pragma once

#include "regions.h"

namespace ascbuild::sim {

class Polling {
public:
    // For each access to global memory that is not an input, before it takes place. If so, the others get a turn.
    bool isWaiting(const Access& access) {
        if (!access.observes()) {
            watched_ = nullptr;
            others_ = patience_ = 0;
        } else if (access.address == watched_) {
            others_ = 0;
            if (++returns_ % kReturns == 0) {
                hasYielded_ = true;
                return true;
            }
        } else if (++others_ > patience_) {
            // Brent's way to find a cycle of unknown length, since a loop may go round many flags.
            watched_ = access.address;
            returns_ = others_ = 0;
            patience_ = 2 * patience_ + 1;
        }
        return false;
    }

    bool hasYielded() const { return hasYielded_; }

private:
    // A kernel that merely reads a value a few times keeps its turn.
    static constexpr uint32_t kReturns = 16;

    bool hasYielded_ = false;
    const uint8_t* watched_ = nullptr;
    uint64_t returns_ = 0;
    uint64_t others_ = 0;
    uint64_t patience_ = 0;
};

}  // namespace ascbuild::sim
