// How much UB a launch used, and how many bytes of global memory it moved.
#pragma once

#include "../runtime/launch.h"

namespace ascbuild::sim {

class Statistics final : public Observer {
public:
    explicit Statistics(Launch& launch) : launch_(launch) {}

    void onReserve(const Core&, const Memory& memory, uint32_t end) override { reach(memory, end); }

    void onLocalAccess(const Core&, const Memory& memory, const Access& access) override {
        if (access.writes()) {
            reach(memory, access.end() - memory.start);
        }
    }

    void onGlobalAccess(const Core&, const Region&, const Access& access) override {
        bytesMoved_[access.writes()] += access.bytes;
    }

    void onLaunchEnd() override {
        launch_.measure("peak_ub", peaks_[indexOf(Space::Ub)]);
        launch_.measure("bytes_read", bytesMoved_[false]);
        launch_.measure("bytes_written", bytesMoved_[true]);
        if (launch_.task.mix.cubes != 0) {
            launch_.measure("cube_cores", launch_.task.blocks);
        }
    }

private:
    void reach(const Memory& memory, uint32_t end) {
        uint32_t& peak = peaks_[indexOf(memory.space)];
        peak = larger(peak, end);
    }

    Launch& launch_;
    // The highest end that any core has reserved or written.
    uint32_t peaks_[kMemories] = {};
    // Indexed by whether they were written.
    uint64_t bytesMoved_[2] = {};
};

}  // namespace ascbuild::sim
