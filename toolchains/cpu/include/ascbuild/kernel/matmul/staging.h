// Where a Matmul meets code of the kernel's own, it needs real room in the cube.
#pragma once

#include <ascbuild/kernel/constraints/matmul.h>
#include <ascbuild/kernel/matmul/matrices.h>

namespace ascbuild::matmul {

// What `from` has done so far comes before what `to` does next.
inline void handOver(pipe_t from, pipe_t to, Site site) {
    struct Signals {
        classic::Signal of[PIPE_FIX + 1];
    };
    classic::Signal& signal = coreState<Signals>().of[from];
    signal.raise({from, to}, site);
    signal.take({from, to}, site);
}

// A vector core's Matmul does the cube's work itself, so while one of these lives it passes for its cube core. What it
// reads and writes in global memory is then part of the request. Its L1 and L0C are its own, and nobody observes them.
class StandIn {
public:
    StandIn() : isNeeded_(!onCube()) {
        if (isNeeded_) {
            own_ = classic::control();
            classic::control() = {};
            running->standIn(true);
        }
    }
    ~StandIn() {
        if (isNeeded_) {
            running->standIn(false);
            classic::control() = own_;
        }
    }
    StandIn(const StandIn&) = delete;

    static bool isUnderWay() { return core().standsIn; }

private:
    bool isNeeded_;
    classic::Control own_;
};

// It takes its room from the core's TPipe when first used, and keeps it until the next Init. A stand-in's lasts only
// while it stands in.
template <AscendC::TPosition position>
class Staging {
public:
    template <class T>
    AscendC::LocalTensor<T> get(uint32_t bytes, Site site) {
        if (StandIn::isUnderWay()) {
            return {position, 0, static_cast<uint32_t>(bytes / sizeof(T)), site};
        }
        if (bytes > bytes_) {
            AscendC::TPipe* const pipe = GetTPipePtr();
            ASCBUILD_CONSTRAINTS(Matmul_Iterate, callback)
            pipe->InitBuffer(buffer_, bytes_ = bytes, site);
        }
        return buffer_.template Get<T>();
    }

    void forget() { bytes_ = 0; }

private:
    AscendC::TBuf<position> buffer_;
    uint32_t bytes_ = 0;
};

// Has the kernel's CopyA1 or CopyB1 bring a part of an operand to L1, as fractals.
class Fetcher {
public:
    CopyIn copy = nullptr;
    // What SetUserDefInfo and SetSelfDefineData have given.
    const uint64_t* words = nullptr;
    // The sizes of a base block, and how many of them one call brings along each axis.
    int32_t baseLines = 0, baseTerms = 0, stepLines = 1, stepTerms = 1;

    // The rows of `whole` and `wanted` are lines, and their columns terms. `wanted` then counts from the result's
    // start.
    [[gnu::noinline]] Matrix fetch(const Matrix& source, bool isLeft, bool hasLinesAsRows, const Window& whole,
                                   Window& wanted, Site site) {
        const int32_t lines = baseLines * stepLines, terms = baseTerms * stepTerms;
        const int32_t line = wanted.row / lines * lines, term = wanted.column / terms * terms;
        const int32_t useLines = smaller(lines, whole.rows - line), useTerms = smaller(terms, whole.columns - term);
        const int32_t strip = 8 * kBlockBytes / source.bits, unit = larger(strip, kFractal);
        if (line != heldLine_ || term != heldTerm_) {
            const StandIn standIn;
            const uint32_t bytes = alignUp(lines, unit) * alignUp(terms, unit) * source.bits / 8;
            const auto block = staging_.get<int8_t>(bytes, site);
            held_ = Place::of(block, Pipe::Mte1, site), heldLine_ = line, heldTerm_ = term;
            if (StandIn::isUnderWay()) {
                // What the callback leaves out then shows as NaN.
                __builtin_memset(held_.start, 0xFF, bytes);
            }
            handOver(PIPE_MTE1, PIPE_MTE2, site);
            classic::drain(PIPE_MTE2, site);
            const int32_t across = line / baseLines, along = term / baseTerms;
            if (isLeft) {
                copy(block, source.place.start, across, along, useLines, useTerms, words[0], words[1]);
            } else {
                copy(block, source.place.start, along, across, useTerms, useLines, words[0], words[1]);
            }
            handOver(PIPE_MTE2, PIPE_MTE1, site);
            if (StandIn::isUnderWay()) {
                held_.start = static_cast<uint8_t*>(__builtin_memcpy(copy_.reserve(bytes, site), held_.start, bytes));
                held_.copiedBytes = bytes;
            }
        }
        wanted.row -= line, wanted.column -= term;
        const int32_t height = hasLinesAsRows ? alignUp(useLines, kFractal) : alignUp(useTerms, unit);
        return {held_, source.bits, strip, height};
    }

    void drop() { heldLine_ = -1; }
    void forgetRoom() { staging_.forget(); }

private:
    Staging<AscendC::TPosition::A1> staging_;
    Scratch<uint8_t> copy_;
    Place held_;
    int32_t heldLine_ = -1, heldTerm_ = -1;
};

}  // namespace ascbuild::matmul
