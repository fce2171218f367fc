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

// It takes its room from the core's TPipe when first used, and keeps it until the next Init.
template <AscendC::TPosition position>
class Staging {
public:
    template <class T>
    AscendC::LocalTensor<T> get(uint32_t bytes, Site site) {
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
        const auto block = staging_.get<int8_t>(alignUp(lines, unit) * alignUp(terms, unit) * source.bits / 8, site);
        if (line != heldLine_ || term != heldTerm_) {
            heldLine_ = line, heldTerm_ = term;
            handOver(PIPE_MTE1, PIPE_MTE2, site);
            classic::drain(PIPE_MTE2, site);
            const int32_t across = line / baseLines, along = term / baseTerms;
            if (isLeft) {
                copy(block, source.place.start, across, along, useLines, useTerms, words[0], words[1]);
            } else {
                copy(block, source.place.start, along, across, useTerms, useLines, words[0], words[1]);
            }
            handOver(PIPE_MTE2, PIPE_MTE1, site);
        }
        wanted.row -= line, wanted.column -= term;
        const int32_t height = hasLinesAsRows ? alignUp(useLines, kFractal) : alignUp(useTerms, unit);
        return {Place::of(block, Pipe::Mte1, site), source.bits, strip, height};
    }

    void drop() { heldLine_ = -1; }
    void forgetRoom() { staging_.forget(); }

private:
    Staging<AscendC::TPosition::A1> staging_;
    int32_t heldLine_ = -1, heldTerm_ = -1;
};

}  // namespace ascbuild::matmul
