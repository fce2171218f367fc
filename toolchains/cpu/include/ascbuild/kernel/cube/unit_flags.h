// A bit for each 512 bytes of L0C, through which Mmad and Fixpipe wait for each other. With a unitFlag of 2 or 3, Mmad
// waits for it to be clear and Fixpipe for it to be set; with 3 each then flips it.
#pragma once

#include <ascbuild/kernel/cube/operands.h>

namespace ascbuild::cube {

class UnitFlags {
public:
    static void await(bool isFull, const uint8_t* sums, uint8_t unitFlag, Site site) {
        const uint64_t unit = offsetIn(Space::L0C, sums) / kFractalBytes;
        if (unitFlag < 2 || unit >= kUnits || coreState<UnitFlags>().isFull_[unit] == isFull) {
            return;
        }
        fault("deadlock", site, "%s",
              isFull ? "this copy out of L0C waits for a unit flag that no Mmad has set; give the last Mmad before it "
                       "a unitFlag of 3"
                     : "this Mmad waits for a unit flag that an earlier one has set; give all but the last Mmad a "
                       "unitFlag of 2, and the Fixpipe one of 3");
    }

    // The bytes have been announced, so they lie in L0C.
    static void leave(bool isFull, const uint8_t* sums, uint64_t bytes, uint8_t unitFlag) {
        if (unitFlag == 3) {
            const uint64_t first = offsetIn(Space::L0C, sums);
            const uint64_t end = smaller(divideUp(first + bytes, kFractalBytes), kUnits);
            UnitFlags& flags = coreState<UnitFlags>();
            for (uint64_t unit = first / kFractalBytes; unit < end; ++unit) {
                flags.isFull_[unit] = isFull;
            }
        }
    }

    static void clear() { coreState<UnitFlags>() = {}; }

private:
    static constexpr uint32_t kUnits = 256 * 1024 / kFractalBytes;
    bool isFull_[kUnits] = {};
};

}  // namespace ascbuild::cube
