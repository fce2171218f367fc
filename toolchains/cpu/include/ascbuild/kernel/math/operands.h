// Where a high-level call's operands and scratch lie. We compute without scratch, and spoil what the device would use.
#pragma once

#include <ascbuild/common/scratch.h>
#include <ascbuild/kernel/classic/engine.h>
#include <ascbuild/kernel/classic/pipe.h>
#include <ascbuild/kernel/constraints/high_level.h>

// Opens a call's body. Its constraints see `operands`.
#define ASCBUILD_OPERANDS(Name, ...)                       \
    const ascbuild::math::Operands operands = __VA_ARGS__; \
    ASCBUILD_CONSTRAINTS(Name, math)                       \
    operands.spoilScratch(site);

// Most calls come in two forms. `define` is given the scratch, and then its parameter or nothing.
#define ASCBUILD_WITH_AND_WITHOUT_SCRATCH(define) \
    define(ascbuild::math::stack(), ) define(buffer, const ascbuild::math::Scratch& buffer, )

namespace ascbuild::math {

using AscendC::LocalTensor;
using Scratch = LocalTensor<uint8_t>;

constexpr auto kArch = static_cast<scratch::Arch>(__NPU_ARCH__);

// The scratch of a call that is given none: the UB that InitBuffer has left.
inline Scratch stack() {
    Scratch rest;
#ifndef ASCBUILD_INTERPRETED
    AscendC::PopStackBuffer<uint8_t, AscendC::TPosition::LCM>(rest);
#endif
    return rest;
}

// For the many calls that keep their intermediates in registers where the chip has them.
constexpr scratch::Need withoutRegisters(scratch::Need need) {
    return classic::kIs950 || classic::kIs310b ? scratch::Need{} : need;
}

// The numpy backend has no addresses to compare, so there this stays empty.
class Operands {
public:
    Operands() = default;
    template <class T>
    Operands([[maybe_unused]] const LocalTensor<T>& buffer, [[maybe_unused]] scratch::Need need) {
#ifndef ASCBUILD_INTERPRETED
        if (need.most != 0) {
            buffer_ = buffer.template ReinterpretCast<uint8_t>();
            need_ = need;
        }
#endif
    }

    template <class T>
    Operands& result(const LocalTensor<T>& tensor, uint64_t count) {
        return add(tensor, count, true);
    }
    // A scalar is passed over.
    template <class Source>
    Operands& source([[maybe_unused]] const Source& tensor, [[maybe_unused]] uint64_t count) {
        if constexpr (classic::isTensor<Source>) {
            add(tensor, count, false);
        }
        return *this;
    }

    uint32_t room() const { return buffer_.GetLength(); }
    uint32_t needed() const { return need_.least; }

    // In place, a result starts where a source does and is no longer.
    [[gnu::noinline]] bool resultsAvoidSources(bool mayBeInPlace) const {
        for (uint32_t out = 0; out < count_; ++out) {
            for (uint32_t in = 0; in < count_; ++in) {
                const Span result = spans_[out], source = spans_[in];
                const bool isInPlace = mayBeInPlace && result.start == source.start && result.bytes <= source.bytes;
                if (isResult_[out] && !isResult_[in] && !isInPlace && !areApart(result, source)) {
                    return false;
                }
            }
        }
        return true;
    }

    [[gnu::noinline]] bool avoidScratch() const {
        for (uint32_t part = 0; part < parts(); ++part) {
            const Span used{startOf(part), bytesOfPart()};
            for (uint32_t i = 0; i < count_; ++i) {
                if (!areApart(used, spans_[i])) {
                    return false;
                }
            }
        }
        return true;
    }

    [[gnu::noinline]] void spoilScratch(Site site) const {
        for (uint32_t part = 0; part < parts(); ++part) {
            leave(writeUb(aligned(startOf(part), site), bytesOfPart(), Pipe::Vector, site), bytesOfPart(),
                  Left::Spoiled,
                  "this call overwrites its scratch, which is sharedTmpBuffer or else the UB that InitBuffer has left, "
                  "so keep nothing there",
                  site);
        }
    }

private:
    static constexpr uint32_t kMostTensors = 9;

    template <class T>
    Operands& add([[maybe_unused]] const LocalTensor<T>& tensor, [[maybe_unused]] uint64_t count,
                  [[maybe_unused]] bool isResult) {
#ifndef ASCBUILD_INTERPRETED
        if (count != 0) {
            isResult_[count_] = isResult;
            spans_[count_++] = spanOf(tensor, count);
        }
#endif
        return *this;
    }

    uint32_t parts() const { return need_.most == 0 ? 0 : need_.parts; }
    uint32_t stride() const { return room() / need_.parts / kBlockBytes * kBlockBytes; }
    uint8_t* startOf(uint32_t part) const { return buffer_.data() + part * stride(); }
    uint32_t bytesOfPart() const { return smaller(stride(), need_.most / need_.parts); }

    Scratch buffer_;
    scratch::Need need_;
    Span spans_[kMostTensors];
    bool isResult_[kMostTensors];
    uint32_t count_ = 0;
};

// For a call that the toolkit begins and ends with PipeBarrier<PIPE_V> for some shapes, so that kernels leave out
// theirs.
class BetweenBarriers {
public:
#ifdef ASCBUILD_INTERPRETED
    explicit BetweenBarriers(Site) {}
#else
    explicit BetweenBarriers(Site site) : site_(site) { classic::drain(PIPE_V, site); }
    ~BetweenBarriers() { classic::drain(PIPE_V, site_); }

private:
    Site site_;
#endif
};

// For a source that `isReuseSource` has given up. A result that starts there too keeps its `results` elements.
template <class T, class Out>
void giveUp([[maybe_unused]] const LocalTensor<T>& src, [[maybe_unused]] uint64_t count,
            [[maybe_unused]] const LocalTensor<Out>& dst, [[maybe_unused]] uint64_t results,
            [[maybe_unused]] Site site) {
#ifndef ASCBUILD_INTERPRETED
    const uint64_t kept = spanOf(dst, 0).start == spanOf(src, 0).start ? results * sizeof(Out) / sizeof(T) : 0;
    if (count > kept) {
        leave(
            src.data() + kept, count - kept, Left::Spoiled,
            "this call may overwrite its source, since its template arguments allow reuse; forbid that, or keep a copy",
            site);
    }
#endif
}

}  // namespace ascbuild::math
