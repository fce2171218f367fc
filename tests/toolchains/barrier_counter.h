// An observer that the product knows nothing of.
#pragma once

#include <runtime/launch.h>

class BarrierCounter : public ascbuild::sim::Observer {
public:
    explicit BarrierCounter(ascbuild::sim::Launch& launch) : launch_(launch) {}

    void onOrder(const ascbuild::sim::Core&, const ascbuild::sim::Order& order) override {
        count_ += order.ordering == ascbuild::Ordering::Drain && order.from == ascbuild::Pipe::Vector;
    }

    void onLaunchEnd() override { launch_.measure("vector_barriers", count_); }

private:
    ascbuild::sim::Launch& launch_;
    uint64_t count_ = 0;
};
