// A SoftMax's tiling, which kernels may make too. Our calls do not read it, but IsBasicBlockInSoftMax does.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/common/row_scratch.h>

namespace ascbuild {

// A pass takes all the rows or a multiple of 8, and in a basic block one that leaves no tail.
constexpr uint32_t rowsInPass(scratch::Rows rows, uint32_t fitting) {
    if (fitting >= rows.count || fitting < 8) {
        return smaller(fitting, rows.count);
    }
    const bool isBasicBlock = rows.count % 8 == 0 && rows.length % 64 == 0;
    uint32_t taken = fitting / 8 * 8;
    while (isBasicBlock && rows.count % taken != 0) {
        taken -= 8;
    }
    return taken;
}

// `need` is that of one row before ascend950, by which the toolkit plans for every chip.
template <class Tiling = SoftMaxTiling>
constexpr Tiling planSoftMax(scratch::Rows rows, uint32_t sumSize, uint32_t scratchBytes, scratch::Need need) {
    const uint32_t block = scratch::kBlock / sumSize, taken = rowsInPass(rows, scratchBytes / need.least);
    Tiling plan;
    plan.srcM = plan.outMaxM = rows.count;
    plan.srcK = plan.splitK = rows.length;
    plan.outMaxK = plan.reduceK = block;
    plan.splitM = plan.reduceM = taken;
    plan.rangeM = taken == 0 ? 0 : rows.count / taken;
    plan.tailM = taken == 0 ? 0 : rows.count % taken;
    plan.srcSize = rows.count * rows.length;
    plan.splitSize = taken * rows.length;
    plan.tailSplitSize = plan.tailM * rows.length;
    plan.outMaxSize = rows.count * block;
    plan.reduceSize = taken * block;
    plan.tailReduceSize = plan.tailM * block;
    return plan;
}

}  // namespace ascbuild
