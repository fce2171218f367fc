// Chooses a TCubeTiling: first each core's share, then the base blocks, then how many of them L1 holds.
#pragma once

#include <ascbuild/host/matmul_tiling.h>

namespace ascbuild::host {

class MatmulPlan {
public:
    explicit MatmulPlan(const MatmulRequest& request) : tiling(request.given), request_(request) {}

    // Why there is none, or null.
    const char* make() {
        const int32_t m = request_.m.size > 0 ? request_.m.size : tiling.M;
        const int32_t n = request_.n.size > 0 ? request_.n.size : tiling.N;
        const int32_t k = request_.k.size > 0 ? request_.k.size : smaller(tiling.Ka, tiling.Kb);
        if (m <= 0 || n <= 0 || k <= 0) {
            return "M, N and K are not all known; call SetShape or SetOrgShape";
        }
        if (tiling.M == 0) {
            tiling.M = m, tiling.N = n, tiling.Ka = tiling.Kb = k;
        }
        if (!share(m, n, k)) {
            return "no split among the cores fits SetSingleRange and the schedule";
        }
        if (request_.m.base > alignUp(tiling.singleCoreM, kFractal) ||
            request_.n.base > alignUp(tiling.singleCoreN, larger(kFractal, stripOf(request_.b)))) {
            return "a size from SetFixSplit is larger than a core's share";
        }
        if (!chooseBlocks()) {
            return "the base blocks do not fit L0A, L0B, L0C, L1, the bias table or UB";
        }
        return fillL1() ? nullptr : "the schedule needs more of K in L1 than fits";
    }

    ::TCubeTiling tiling;

private:
    using Axis = MatmulRequest::Axis;
    using Matrix = MatmulRequest::Matrix;
    using Position = matmul_tiling::TPosition;
    using Schedule = matmul_tiling::ScheduleType;

    static constexpr int32_t kFractal = 16, kUsualM = 128, kUsualN = 256, kNBuffers = 3;
    // A core's rows of B and C, or its part of K, are not made shorter than this, since short rows copy slowly.
    static constexpr int32_t kShortestRow = 128;

    static int32_t stripOf(const Matrix& matrix) { return 256 / matrix.bits; }
    static bool isInUb(const Matrix& matrix) {
        return matrix.position >= Position::VECIN && matrix.position <= Position::VECCALC;
    }

    // An axis is cut in multiples of these: whole blocks of 32 bytes along a stored row.
    int32_t unitOfM() const { return larger(kFractal, request_.a.isTransposed ? stripOf(request_.a) : 0); }
    int32_t unitOfN() const {
        return larger(larger(kFractal, stripOf(request_.c)), request_.b.isTransposed ? 0 : stripOf(request_.b));
    }
    int32_t unitOfK() const {
        return request_.hasScales || request_.isSparse ? 64 : larger(kFractal, stripOf(request_.a));
    }

    // A core's part of an axis that is cut in at most `parts`, or 0 if that cannot be.
    static int32_t cut(const Axis& axis, int32_t size, int32_t parts, int32_t unit, int32_t shortest) {
        if (axis.single > 0) {
            return parts == 1 ? axis.single : 0;
        }
        const int32_t alignment = larger(axis.alignment, 1), least = axis.base > 0 ? axis.base : unit;
        int32_t step = least;
        while (step % alignment != 0) {
            step += least;
        }
        int32_t single = parts == 1 ? alignUp(size, alignment) : alignUp(divideUp(size, parts), step);
        if (parts > 1 && (single >= size || (single < shortest && axis.base <= 0 && axis.mostSingle <= 0))) {
            return 0;
        }
        single = larger(single, smaller(axis.leastSingle, size));
        return axis.mostSingle > 0 && single > axis.mostSingle ? 0 : single;
    }

    bool share(int32_t m, int32_t n, int32_t k) {
        // A matrix that the kernel itself brings into a core is not split.
        const int32_t cores = request_.cores;
        const int32_t mostM = request_.a.position == Position::TSCM ? 1 : cores;
        const int32_t mostN = request_.b.position == Position::TSCM ? 1 : cores;
        double best = 0;
        for (int32_t alongN = 1; alongN <= mostN; ++alongN) {
            for (int32_t alongM = 1; alongM <= smaller(mostM, cores / alongN); ++alongM) {
                for (int32_t alongK = 1; alongK <= (request_.splitsK ? cores / alongN / alongM : 1); ++alongK) {
                    const int32_t rows = cut(request_.m, m, alongM, unitOfM(), 0);
                    const int32_t columns = cut(request_.n, n, alongN, unitOfN(), kShortestRow);
                    const int32_t terms = cut(request_.k, k, alongK, unitOfK(), kShortestRow);
                    if (!rows || !columns || !terms || !suitsSchedule(rows)) {
                        continue;
                    }
                    const int64_t used = int64_t{divideUp(m, rows)} * divideUp(n, columns) * divideUp(k, terms);
                    const bool isGiven = request_.m.single > 0 && request_.n.single > 0;
                    // Many kernels have no code for a smaller last share, or for a vector core without its partner.
                    const bool isEven = !(m % rows || n % columns || k % terms) && (used == 1 || used % 2 <= cores % 2);
                    // With blocks of a fixed width, one column of them keeps B in L1, whatever the shape of the share.
                    const double loads = request_.n.base > 0 ? columns / 1e6 : kFractal * (1.0 * rows + columns);
                    const double cost = (1.0 * rows * columns + loads) * terms * (isEven ? 1 : 2.5);
                    if ((used <= cores || isGiven || alongM * alongN * alongK == 1) && (best == 0 || cost < best)) {
                        best = cost;
                        tiling.singleCoreM = rows, tiling.singleCoreN = columns, tiling.singleCoreK = terms;
                        tiling.usedCoreNum = smaller<int64_t>(used, cores);
                    }
                }
            }
        }
        return best != 0;
    }

    bool suitsSchedule(int32_t rows) const {
        return request_.schedule != Schedule::N_BUFFER_33 ||
               rows <= kNBuffers * (request_.m.base > 0 ? request_.m.base : kUsualM);
    }

    // The largest size up to `most`, or one of at least half that which leaves no tail.
    static int32_t baseOf(const Axis& axis, int32_t single, int32_t unit, int32_t most) {
        if (axis.base > 0) {
            return axis.base;
        }
        const int32_t least = alignUp(larger(axis.leastBase, 1), unit);
        most = larger(least, smaller(most, axis.mostBase > 0 ? axis.mostBase : most) / unit * unit);
        for (int32_t base = most; single > most && 2 * base >= most && base >= least; base -= unit) {
            if (single % base == 0) {
                return base;
            }
        }
        return larger(least, smaller(most, alignUp(single, unit)));
    }

    int64_t bytesOfA() const { return int64_t{tiling.baseM} * tiling.baseK * request_.a.bits / 8; }
    int64_t bytesOfB() const { return int64_t{tiling.baseN} * tiling.baseK * request_.b.bits / 8; }
    int64_t bytesOfSums() const { return int64_t{tiling.baseM} * tiling.baseN * sizeof(float); }

    int64_t bytesInL1(int64_t depthA, int64_t depthB) const {
        const int64_t a = request_.a.position == Position::TSCM ? 0 : depthA * bytesOfA();
        const int64_t b = request_.b.position == Position::TSCM ? 0 : depthB * bytesOfB();
        const int64_t scales = (depthA * tiling.baseM + depthB * tiling.baseN) * tiling.baseK / 32;
        return a + b + scales * request_.hasScales + b / 4 * request_.isSparse +
               tiling.baseN * (tiling.isBias * request_.bias.bits / 8 + request_.hasQuantVector * sizeof(uint64_t));
    }

    bool blocksFit() const {
        const int32_t blocksInL0c = request_.schedule == Schedule::OUTER_PRODUCT ? 2 : 1;
        return bytesOfA() <= request_.l0a && bytesOfB() <= request_.l0b && bytesInL1(1, 1) <= request_.l1 &&
               blocksInL0c * bytesOfSums() <= request_.l0c &&
               (!tiling.isBias || !request_.biasTable || tiling.baseN * int64_t{sizeof(float)} <= request_.biasTable) &&
               (!isInUb(request_.c) || bytesOfSums() * request_.c.bits / 32 <= request_.ub);
    }

    bool chooseBlocks() {
        // A kernel that takes blocks into UB needs room there for a second.
        int32_t mostM = kUsualM, mostN = isInUb(request_.c) ? kUsualN / 2 : kUsualN;
        for (; mostM >= kFractal; mostN > mostM ? mostN /= 2 : mostM /= 2) {
            tiling.baseM = baseOf(request_.m, tiling.singleCoreM, unitOfM(), mostM);
            tiling.baseN = baseOf(request_.n, tiling.singleCoreN, unitOfN(), mostN);
            const int64_t twoInL0 = smaller(request_.l0a * 4 / request_.a.bits / tiling.baseM,
                                            request_.l0b * 4 / request_.b.bits / tiling.baseN);
            for (int32_t mostK = larger<int32_t>(twoInL0, unitOfK()); mostK >= unitOfK(); mostK /= 2) {
                tiling.baseK = baseOf(request_.k, tiling.singleCoreK, unitOfK(), mostK);
                if (blocksFit()) {
                    tiling.dbL0A = 2 * bytesOfA() <= request_.l0a ? 2 : 1;
                    tiling.dbL0B = 2 * bytesOfB() <= request_.l0b ? 2 : 1;
                    tiling.dbL0C = 1;
                    return true;
                }
            }
        }
        return false;
    }

    bool fillL1() {
        const int32_t blocksOfK = divideUp(tiling.singleCoreK, tiling.baseK);
        tiling.stepM = tiling.stepN = 1;
        if (request_.schedule == Schedule::OUTER_PRODUCT) {
            (tiling.iterateOrder == 0 ? tiling.stepN : tiling.stepM) = 2;
        } else if (request_.schedule == Schedule::N_BUFFER_33) {
            tiling.stepM = divideUp(tiling.singleCoreM, tiling.baseM);
        }
        int32_t step = blocksOfK, buffers = 1;
        const auto bytes = [&] { return bytesInL1(buffers * step * tiling.stepM, buffers * step * tiling.stepN); };
        if (request_.schedule == Schedule::INNER_PRODUCT && bytes() > request_.l1) {
            buffers = bytesInL1(2, 2) <= request_.l1 ? 2 : 1;
            for (step = 1; bytes() <= request_.l1; ++step) {
            }
            --step;
        }
        tiling.stepKa = tiling.stepKb = step;
        tiling.depthA1 = buffers * step * tiling.stepM;
        tiling.depthB1 = buffers * step * tiling.stepN;
        tiling.shareL1Size = bytes();
        tiling.shareL0CSize = bytesOfSums();
        tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
        tiling.mxTypePara = request_.hasScales ? 0x01010101 : 0;
        return bytes() <= request_.l1 &&
               (request_.schedule != Schedule::N_BUFFER_33 || larger(step, tiling.stepM) <= kNBuffers);
    }

    const MatmulRequest& request_;
};

}  // namespace ascbuild::host
