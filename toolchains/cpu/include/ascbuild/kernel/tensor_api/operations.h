// What an atom can do: each route of Copy, and Mmad. The types of the tensors choose the instruction.
#pragma once

#include <ascbuild/kernel/tensor_api/moves.h>

namespace AscendC::Te {

enum class MmadType : uint8_t { NORMAL, MX };
enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct MmadTrait {
    constexpr MmadTrait() = default;
    constexpr MmadTrait(int32_t offset, bool alignsK, bool startsFromBias, bool disablesGemv, MmadType type)
        : fmOffset(offset),
          kDirectionAlign(alignsK),
          cmatrixSource(startsFromBias),
          disableGemv(disablesGemv),
          mmadType(type) {}

    int32_t fmOffset = 0;
    bool kDirectionAlign = false, cmatrixSource = false, disableGemv = true;
    MmadType mmadType = MmadType::NORMAL;
};

struct MmadParams {
    constexpr MmadParams() = default;
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, uint8_t flag, bool startsFromZero)
        : m(rows), n(columns), k(terms), unitFlag(flag), cmatrixInitVal(startsFromZero) {}

    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixInitVal = false;
};

struct FixpipeParams {
    constexpr FixpipeParams(uint8_t flag = 0, bool subBlock = false) : unitFlag(flag), subBlockId(subBlock) {}

    uint8_t unitFlag;
    bool subBlockId;
};

template <class T>
struct Img2ColParams {
    uint16_t mExtension = 0, kExtension = 0;
    uint8_t padList[4] = {};
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool filterSizeW = false, filterSizeH = false, transpose = false, fMatrixCtrl = false;
    T padValue{};
};

struct CopyL0C2GMTrait {
    constexpr CopyL0C2GMTrait(RoundMode rounding = RoundMode::DEFAULT, bool relu = false, bool splits = false)
        : roundMode(rounding), enableRelu(relu), enableChannelSplit(splits) {}

    RoundMode roundMode;
    bool enableRelu, enableChannelSplit;
};

struct CopyL0C2L1Trait : CopyL0C2GMTrait {
    using CopyL0C2GMTrait::CopyL0C2GMTrait;
};

struct CopyL0C2UBTrait : CopyL0C2GMTrait {
    constexpr CopyL0C2UBTrait(RoundMode rounding = RoundMode::DEFAULT, bool relu = false, bool splits = false,
                              DualDstMode sharing = DUAL_DST_DISABLE)
        : CopyL0C2GMTrait(rounding, relu, splits), dualDstCtl(sharing) {}

    DualDstMode dualDstCtl;
};

}  // namespace AscendC::Te

namespace ascbuild::tensor_api {

template <class Tensor>
using ValueOf = typename Tensor::valueType;

template <class Tensor, class Location>
inline constexpr bool mayLieIn = isOneOf<typename Tensor::iterator::ptrPattern, Location, Anywhere>;

template <class... Choices>
constexpr bool isAmong(Form form, Choices... choices) {
    return ((form == choices) || ...);
}

// Whether a copy from global memory to L1 turns the one form into the other.
constexpr bool cutsInto(Form to, Form from, uint32_t bits) {
    if (isTransposed(to)) {
        return cutsInto(transposed(to), transposed(from), bits);
    }
    return to == Form::Nz ? from == Form::Nd || (from == Form::Dn && bits != 4)
                          : to == Form::Zz && bits == 8 && isAmong(from, Form::ScalesByRow, Form::PairsByColumn);
}

// An atom has told the core where it was called.
inline Site callSite() { return core().caller.file ? core().caller : Site::here(); }

template <class To, class From>
struct Route {
    template <class Trait, const Trait&, class Dst, class Src, class... Rest>
    static void Copy(const Dst& dst, const Src& src, [[maybe_unused]] const Rest&... rest) {
        using namespace Te::Location;
        using T = ValueOf<Src>;
        constexpr Form dstForm = formOf<Dst>(), srcForm = formOf<Src>();
        constexpr bool isImage = PatternOf<Src>::kIsImage, isBias = isSame<To, BIAS>;
        const Site site = callSite();
        ASCBUILD_CONSTRAINTS(Te_Copy, any)
        const Matrices target = matricesOf(dst), source = matricesOf(src);
        if constexpr (isSame<To, L0A> && isImage) {
            ASCBUILD_CONSTRAINTS(Te_Copy, image)
            loadImage(target, source, rest..., site);
        } else if constexpr (isOneOf<To, L0A, L0B>) {
            ASCBUILD_CONSTRAINTS(Te_Copy, operand)
            loadFractals(To::kSpace, target, source, site);
        } else if constexpr (isOneOf<To, L0ScaleA, L0ScaleB>) {
            ASCBUILD_CONSTRAINTS(Te_Copy, scales)
            loadScales(isSame<To, L0ScaleA> ? Space::L0A : Space::L0B, target, source, site);
        } else if constexpr (isOneOf<To, BIAS, FIXBUF>) {
            ASCBUILD_CONSTRAINTS(Te_Copy, table)
            loadTable<T>(To::kSpace, target, source, site);
        } else if constexpr (isSame<To, L1> && isSame<From, GM> && cutsInto(dstForm, srcForm, cube::kBits<T>)) {
            cut(target, source, site);
        } else {
            ASCBUILD_CONSTRAINTS(Te_Copy, unchanged)
            copyRuns(To::kSpace, target, From::kSpace, source, site);
        }
    }
};

// The dtypes say what the conversion is, and the call whether it has a parameter, or one for each column.
template <class To, class Sum>
constexpr QuantMode_t modeFor(bool isScaled, bool isByColumn, bool isHybrid) {
    constexpr QuantMode_t modes[] = {
        NoQuant,      F322F16,       F322BF16,     DEQF16,       REQ8,          QF322B8_PRE,         QS322BF16_PRE,
        QF322F16_PRE, QF322BF16_PRE, QF322F32_PRE, QF322FP8_PRE, QF322HIF8_PRE, QF322HIF8_PRE_HYBRID};
    for (const QuantMode_t mode : modes) {
        if (cube::isScaled(mode) == isScaled && (mode == QF322HIF8_PRE_HYBRID) == isHybrid &&
            cube::converts<To, Sum>(mode)) {
            return static_cast<QuantMode_t>(mode - isByColumn);
        }
    }
    return NoQuant;
}

template <class To>
struct Route<To, Te::Location::L0C> {
    template <class Trait, const Trait& trait, class Dst, class Src, class Params = Te::FixpipeParams,
              EnableIf<isSame<Params, Te::FixpipeParams>> = 0>
    static void Copy(const Dst& dst, const Src& src, const Params& params = {}) {
        Copy<Trait, trait>(dst, src, Std::ignore_t{}, params);
    }

    template <class Trait, const Trait& trait, class Dst, class Src, class Factor, class Params = Te::FixpipeParams,
              EnableIf<!isSame<Factor, Te::FixpipeParams>> = 0>
    static void Copy(const Dst& dst, const Src& src, [[maybe_unused]] const Factor& factor, const Params& params = {}) {
        using T = ValueOf<Dst>;
        using Sum = ValueOf<Src>;
        constexpr bool isScaled = !isSame<Factor, Std::ignore_t>, isByColumn = Te::IsAttrTensorV<Factor>;
        constexpr QuantMode_t mode = modeFor<T, Sum>(isScaled, isByColumn, trait.roundMode == Te::RoundMode::HYBRID);
        const Site site = callSite();
        ASCBUILD_CONSTRAINTS(Te_Copy, sums)
        cube::Unloading how{};
        how.to = To::kSpace;
        how.mode = mode;
        how.relu = trait.enableRelu;
        how.splitsChannels = trait.enableChannelSplit;
        how.unitFlag = params.unitFlag;
        if constexpr (isSame<To, Te::Location::UB>) {
            how.sharing = trait.dualDstCtl;
            how.subBlock = params.subBlockId;
        }
        Matrices factors{};
        if constexpr (isByColumn) {
            ASCBUILD_CONSTRAINTS(Te_Copy, factors)
            factors = matricesOf(factor);
        } else if constexpr (isScaled) {
            AscendC::SetFixpipePreQuantFlag(factor);
        }
        const Matrices target = PatternOf<Dst>::kIsImage ? asOneMatrix(matricesOf(dst), site) : matricesOf(dst);
        unload(how, target, matricesOf(src), isByColumn ? &factors : nullptr, cube::unload<T, Sum>, site);
    }
};

template <class C, class A, class B>
void multiply(const Te::MmadTrait& trait, const C& c, const A& a, const B& b, const uint8_t* bias,
              const Te::MmadParams& given) {
    const Site site = callSite();
    ASCBUILD_CONSTRAINTS(Te_Mmad, any)
    AscendC::MmadParams params(given.m, given.n, given.k, given.unitFlag, bias || trait.cmatrixSource,
                               !bias && given.cmatrixInitVal);
    params.disableGemv = trait.disableGemv;
    const cube::Weights weights = trait.mmadType == Te::MmadType::MX ? cube::Weights::Scaled : cube::Weights::Plain;
    cube::multiply<ValueOf<C>, ValueOf<A>, ValueOf<B>>(firstByteOf(c), firstByteOf(a), firstByteOf(b),
                                                       bias ? bias : memoryStart(Space::Bias), params, weights, site);
}

}  // namespace ascbuild::tensor_api

namespace AscendC::Te {

struct MmadOperation {
    template <class Trait, const Trait& trait, class C, class A, class B, class Params>
    static void Mmad(const C& c, const A& a, const B& b, const Params& params) {
        static_assert(ascbuild::isSame<Params, MmadParams>, "Mmad needs its sizes; pass atom.with(MmadParams(...))");
        ascbuild::tensor_api::multiply(trait, c, a, b, nullptr, params);
    }

    template <class Trait, const Trait& trait, class C, class A, class B, class Bias, class Params>
    static void Mmad(const C& c, const A& a, const B& b, const Bias& bias, const Params& params) {
        using namespace ascbuild::tensor_api;
        ASCBUILD_CONSTRAINTS(Te_Mmad, bias)
        ascbuild::tensor_api::multiply(trait, c, a, b, firstByteOf(bias), params);
    }
};

}  // namespace AscendC::Te
