// Out of L0C, to global memory, L1 or UB: Fixpipe, and the DataCopy that takes the rest of its settings from registers.
#pragma once

#include <ascbuild/kernel/constraints/cube.h>
#include <ascbuild/kernel/cube/quantize.h>
#include <ascbuild/kernel/cube/transfers.h>
#include <ascbuild/kernel/cube/unit_flags.h>

namespace ascbuild::cube {

using AscendC::CO2Layout;

constexpr uint32_t kMostColumns = 4095;

struct FixpipeRegisters {
    AscendC::Nz2NdParams matrices;
    // For NZ to DN, the rows of L0C from one that is taken to the next.
    uint32_t srcRowStride = 0;
    uint64_t parameter = 0;
    // The offset of the columns' parameters in the fixpipe buffer.
    uint64_t parameters = 0;
};

struct Unloading {
    Space to;
    uint8_t* dst;
    const uint8_t* src;
    CO2Layout layout;
    uint32_t m, n;
    // In rows of L0C, from one strip of 16 columns to the next.
    uint64_t srcStride;
    // In elements, from one row, column or strip to the next.
    uint64_t dstStride;
    QuantMode_t mode;
    bool relu, splitsChannels;
    uint8_t unitFlag;
    // For UB: 1 to share the rows between two vector cores, 2 the columns, or 0 to give all to `subBlock`.
    uint8_t sharing = 0, subBlock = 0;
    // The columns' parameters, if they come from L1 and not from the fixpipe buffer.
    const uint64_t* parametersInL1 = nullptr;
};

// Gathers what goes to consecutive addresses, so that it is announced, or added atomically, in one piece.
class Outlet {
public:
    Outlet(Space space, Site site) : space_(space), site_(site) {}

    uint8_t* room(uint8_t* address, uint32_t bytes) {
        if (address != start_ + used_ || used_ + bytes > sizeof buffer_) {
            flush();
            start_ = address;
        }
        used_ += bytes;
        return buffer_ + used_ - bytes;
    }

    void flush() {
        if (used_ != 0 && space_ == Space::Global) {
            classic::routine::storeGlobal(start_, buffer_, used_, classic::control(), Pipe::Fix, site_);
        } else if (used_ != 0) {
            __builtin_memcpy(writeIn(space_, start_, used_, Pipe::Fix, site_), buffer_, used_);
        }
        used_ = 0;
    }

private:
    const Space space_;
    const Site site_;
    uint8_t* start_ = nullptr;
    uint32_t used_ = 0;
    alignas(4) uint8_t buffer_[4096];
};

struct Converter {
    void (*run)(uint8_t* to, const uint8_t* from, uint32_t count, uint32_t column, const Conversion&);
    uint32_t elementBytes;
};

[[gnu::flatten]] inline void unloadMatrix(const Unloading& u, uint32_t srcRowStride, Converter converter,
                                          const Conversion& how, Site site) {
    Outlet outlet(u.to, site);
    const auto move = [&](uint64_t element, uint64_t row, uint32_t column, uint32_t count) {
        const uint8_t* const from = u.src + (column / kRows * u.srcStride + row * srcRowStride) * kSumRowBytes;
        uint8_t* const to = outlet.room(u.dst + element * converter.elementBytes, count * converter.elementBytes);
        converter.run(to, from + column % kRows * 4, count, column, how);
    };
    if (u.layout == CO2Layout::COLUMN_MAJOR) {
        for (uint32_t column = 0; column < u.n; ++column) {
            for (uint32_t row = 0; row < u.m; ++row) {
                move(column * u.dstStride + row, row, column, 1);
            }
        }
        return outlet.flush();
    }
    // ND is one strip as wide as the matrix. In NZ, bytes merge into strips of 32, of which the last may be narrower.
    const bool isNd = u.layout == CO2Layout::ROW_MAJOR;
    const uint32_t widest = isNd ? u.n : u.splitsChannels ? 8 : converter.elementBytes == 1 ? 32 : kRows;
    for (uint32_t first = 0; first < u.n; first += widest) {
        const uint32_t width = smaller(widest, u.n - first);
        for (uint64_t row = 0; row < u.m; ++row) {
            const uint64_t start = isNd ? row * u.dstStride : first / widest * u.dstStride + row * width;
            for (uint32_t at = 0; at < width; at += kRows) {
                move(start + at, row, first + at, smaller(kRows, width - at));
            }
        }
    }
    outlet.flush();
}

inline void readSums(const Unloading& u, uint32_t srcRowStride, Site site) {
    UnitFlags::await(true, u.src, u.unitFlag, site);
    const UnitFlag scope(u.unitFlag);
    const uint64_t bytes = (uint64_t{u.m - 1} * srcRowStride + 1) * kSumRowBytes;
    for (uint64_t strip = 0; strip < divideUp(u.n, kRows); ++strip) {
        const uint8_t* const sums = u.src + strip * u.srcStride * kSumRowBytes;
        UnitFlags::leave(false, readIn(Space::L0C, sums, bytes, Pipe::Fix, site), bytes, u.unitFlag);
    }
}

inline void unload(const Unloading& u, Converter converter, Site site) {
    const FixpipeRegisters& registers = coreState<FixpipeRegisters>();
    const uint32_t matrices = u.layout == CO2Layout::NZ ? 1 : registers.matrices.ndNum;
    const uint32_t srcRowStride = u.layout == CO2Layout::COLUMN_MAJOR ? registers.srcRowStride : 1;
    if (matrices == 0) {
        return;
    }
    ASCBUILD_CONSTRAINTS(Fixpipe, any)
    expectIn(Space::L0C, u.src, kSumRowBytes, "the source", site);
    expectIn(u.to, u.dst, kBlockBytes, "the destination", site);
    Conversion how{u.mode, u.relu, registers.parameter, nullptr, classic::control().floatsSaturate()};
    // Those in L1 are fetched first, so the result may replace them.
    uint64_t parameters[kMostColumns];
    if (isByColumn(u.mode)) {
        const Space space = u.parametersInL1 ? Space::L1 : Space::Fixpipe;
        const auto* const buffered = reinterpret_cast<uint64_t*>(memoryStart(Space::Fixpipe) + registers.parameters);
        const uint64_t* const given = u.parametersInL1 ? u.parametersInL1 : buffered;
        expectIn(space, given, kBlockBytes, "the tensor of quantisation parameters", site);
        __builtin_memcpy(parameters, readIn(space, given, u.n, Pipe::Fix, site), u.n * sizeof *given);
        how.parameters = parameters;
    }
    for (uint64_t matrix = 0; matrix < matrices; ++matrix) {
        Unloading part = u;
        part.src += matrix * registers.matrices.srcNdStride * kSumRowBytes * (kIs950 ? 1 : kRows);
        uint8_t* const dst = u.dst + matrix * registers.matrices.dstNdStride * converter.elementBytes;
        readSums(part, srcRowStride, site);
        part.m /= u.sharing == 1 ? 2 : 1;
        part.n /= u.sharing == 2 ? 2 : 1;
        for (uint32_t half = 0; half < (u.sharing != 0 ? 2 : 1); ++half) {
            part.dst = u.to == Space::Ub ? ubOfVector(dst, u.sharing != 0 ? half : u.subBlock, site) : dst;
            unloadMatrix(part, srcRowStride, converter, how, site);
            part.src += (u.sharing == 1 ? part.m : part.n / kRows * u.srcStride) * kSumRowBytes;
        }
    }
}

template <class To, class Sum>
void unload(Unloading u, Site site) {
    if (!cubeWorks(site) || u.m == 0 || u.n == 0) {
        return;
    }
    if constexpr (kBits<To> == 4) {
        unsupported("four-bit results of Fixpipe", site);
    }
    u.splitsChannels &= u.to == Space::Global;
    ASCBUILD_CONSTRAINTS(Fixpipe, typed)
    if constexpr (isOneOf<Sum, float, int32_t> &&
                  (isOneOf<To, Sum, int8_t, uint8_t> || isFloat16<To> || isFloat8<To> || math::isHiFloat8<To>)) {
        unload(u, {convert<To, Sum>, sizeof(To)}, site);
    }
}

// Before ascend950, what goes to L1 is always NZ.
constexpr CO2Layout layoutFor(Space to, CO2Layout asked) { return !kIs950 && to == Space::L1 ? CO2Layout::NZ : asked; }

// For a call whose stride between strips is in blocks.
template <class To>
constexpr uint64_t strideInElements(CO2Layout layout, uint64_t stride) {
    return layout == CO2Layout::NZ ? stride * kBlockBytes / sizeof(To) : stride;
}

template <class To, class Sum, class Tensor, class Params>
void fixpipe(const Tensor& dst, const AscendC::LocalTensor<Sum>& src, const uint64_t* parameters, CO2Layout layout,
             const Params& params, Site site) {
    const Space to = spaceAt(positionOf(dst));
    layout = layoutFor(to, layout);
    Unloading u{to,
                bytesOf(dst),
                bytesOf(src),
                layout,
                params.mSize,
                params.nSize,
                params.srcStride,
                kIs950 ? params.dstStride : strideInElements<To>(layout, params.dstStride),
                params.quantPre,
                params.reluEn,
                params.isChannelSplit,
                params.unitFlag,
                0,
                0,
                parameters};
    FixpipeRegisters& registers = coreState<FixpipeRegisters>();
    if (isScaled(u.mode) && !isByColumn(u.mode)) {
        registers.parameter = params.deqScalar;
    }
    if constexpr (isSame<Params, AscendC::FixpipeParamsV220>) {
        if (layout == CO2Layout::ROW_MAJOR) {
            registers.matrices = {params.ndNum, params.srcNdStride, params.dstNdStride};
        }
    } else {
        u.sharing = to == Space::Ub ? params.dualDstCtl : 0;
        u.subBlock = params.subBlockId;
        if constexpr (isSame<decltype(params.params), AscendC::Nz2NdParams>) {
            registers.matrices = params.params;
        } else if constexpr (isSame<decltype(params.params), AscendC::Nz2DnParams>) {
            registers.matrices = {params.params.dnNum, params.params.srcNzMatrixStride,
                                  params.params.dstDnMatrixStride};
            registers.srcRowStride = params.params.srcNzC0Stride;
        }
    }
    if (cubeWorks(site)) {
        ASCBUILD_CONSTRAINTS(Fixpipe, workspace)
        unload<To, Sum>(u, site);
    }
}

// With ascend950's own parameters, the toolkit goes by the config and not by the tensor.
template <class Params>
void checkDestination(TPosition position, AscendC::FixpipeConfig config, const Params&, Site site) {
    if (!isSame<Params, AscendC::FixpipeParamsV220> && position != TPosition::GM && onCube()) {
        ASCBUILD_CONSTRAINTS(Fixpipe, configured)
    }
}

template <class To, class Sum>
void copySums(Space to, uint8_t* dst, const uint8_t* src, const AscendC::DataCopyCO12DstParams& params, Site site) {
    if (params.reluPre > 1 || params.clipReluPre != 0 || params.eltWiseOp != 0) {
        unsupported("DataCopy out of L0C with an activation other than ReLU, or an elementwise operation", site);
    }
    const CO2Layout layout = layoutFor(to, params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ);
    unload<To, Sum>({to, dst, src, layout, params.mSize, params.nSize, params.srcStride,
                     strideInElements<To>(layout, params.dstStride), params.quantPre, params.reluPre != 0,
                     params.channelSplit, params.unitFlag},
                    site);
}

inline void configureFixpipe(const uint8_t* parameters, bool clearsUnitFlags) {
    const bool isBuffered = spaceOf(parameters) == Space::Fixpipe;
    coreState<FixpipeRegisters>().parameters = isBuffered ? offsetIn(Space::Fixpipe, parameters) / 128 * 128 : 0;
    if (clearsUnitFlags) {
        UnitFlags::clear();
    }
}

}  // namespace ascbuild::cube

namespace AscendC {

#define ASCBUILD_FIXPIPE(Tensor, ...)                                                                  \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                           \
    void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const __VA_ARGS__& params,           \
                 ascbuild::Site site = ascbuild::Site::here()) {                                       \
        ascbuild::cube::checkDestination(ascbuild::cube::positionOf(dst), config, params, site);       \
        ascbuild::cube::fixpipe<T>(dst, src, nullptr, config.format, params, site);                    \
    }                                                                                                  \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t>       \
    void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace, \
                 const __VA_ARGS__& params, ascbuild::Site site = ascbuild::Site::here()) {            \
        ascbuild::cube::checkDestination(ascbuild::cube::positionOf(dst), config, params, site);       \
        ascbuild::cube::fixpipe<T>(dst, src, cbufWorkspace.data(), config.format, params, site);       \
    }
ASCBUILD_FIXPIPE(GlobalTensor, FixpipeParamsV220)
ASCBUILD_FIXPIPE(LocalTensor, FixpipeParamsV220)
#if __NPU_ARCH__ == 3510
ASCBUILD_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
ASCBUILD_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#endif
#undef ASCBUILD_FIXPIPE

template <class T, class U>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    copySums<T, U>(ascbuild::spaceAt(positionOf(dst)), bytesOf(dst), bytesOf(src), params, site);
}

template <class T, class U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    copySums<T, U>(ascbuild::spaceAt(positionOf(dst)), bytesOf(dst), bytesOf(src), params, site);
}

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, ascbuild::cube::Widened<uint32_t> dstNdStride) {
    ascbuild::coreState<ascbuild::cube::FixpipeRegisters>().matrices = {ndNum, srcNdStride, dstNdStride};
}

inline void SetFixpipePreQuantFlag(uint64_t parameter) {
    ascbuild::coreState<ascbuild::cube::FixpipeRegisters>().parameter = parameter;
}

template <class T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    static_assert(!setRelu, "ascbuild does not implement SetFixPipeConfig with a tensor for ReLU");
    ascbuild::cube::configureFixpipe(ascbuild::cube::bytesOf(preData), isUnitFlag);
}

// The page reserves the first tensor.
template <class T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
    SetFixPipeConfig(quantPre, isUnitFlag);
}

}  // namespace AscendC
