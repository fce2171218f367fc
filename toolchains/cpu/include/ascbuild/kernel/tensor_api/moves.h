// The instructions that a Copy becomes. As in the toolkit, a copy into L0A or L0B takes its size from the destination,
// one out of L0C from the smaller of the two, and any other from the source.
#pragma once

#include <ascbuild/kernel/c_api/api.h>
#include <ascbuild/kernel/constraints/tensor_api.h>
#include <ascbuild/kernel/tensor_api/matrices.h>

namespace ascbuild::tensor_api {

inline void expectRoute(Space to, const Matrices& dst, Space from, const Matrices& src, Site site) {
    ASCBUILD_CONSTRAINTS(Te_Copy, route)
}

// Between matrices of one form.
inline void copyRuns(Space to, const Matrices& dst, Space from, const Matrices& src, Site site) {
    if (onCube() != (from == Space::L1 || (to == Space::L1 && from == Space::Global))) {
        return;
    }
    expectRoute(to, dst, from, src, site);
    Runs runs = src.runs();
    int64_t dstStep = dst.runs().step;
    if (to == Space::Global) {
        runs.bytes = smaller(runs.bytes, dst.runs().bytes);
    }
    // A single column goes to L1 as one row.
    if (to == Space::L1 && from == Space::Global && src.form == Form::Nd && src.columns.length() == 1) {
        runs = {1, runs.count * runs.bytes, 0};
    }
    dstStep = runs.count == 1 ? runs.bytes : dstStep;
    for (int64_t matrix = 0; matrix < src.batch.groups; ++matrix) {
        uint8_t *const target = dst.at(matrix), *const source = src.at(matrix);
        const classic::Rows rows{static_cast<uint32_t>(runs.count), static_cast<uint64_t>(runs.bytes), runs.step,
                                 dstStep};
        if (from == Space::Global) {
            c_api::copyRowsIn(target, source, rows, {divideUp(src.bits, 8)}, site);
        } else if (to == Space::Global) {
            c_api::copyRowsOut(target, source, {rows.count, rows.bytes, runs.count == 1 ? 0 : runs.step, dstStep},
                               site);
        } else if (to == from) {
            classic::copyWithin(target, source,
                                {rows.count, rows.bytes / kBlockBytes * kBlockBytes, runs.step, dstStep}, site);
        } else {
            const auto blocks = [](int64_t bytes) -> uint32_t { return divideUp<int64_t>(bytes, kBlockBytes); };
            cube::copyBlocks({to, to == Space::Ub ? ubOfVector(target, 0, site) : target, from, source, rows.count,
                              blocks(runs.bytes), blocks(runs.step - runs.bytes), blocks(dstStep - runs.bytes)},
                             site);
        }
    }
}

// From ND or DN to NZ, or from scales to ZZ, where each pair counts as one element of a transposed matrix.
inline void cut(const Matrices& dst, const Matrices& src, Site site) {
    if (isTransposed(dst.form)) {
        return cut(dst.transposed(), src.transposed(), site);
    }
    if (!cubeWorks(site)) {
        return;
    }
    expectRoute(Space::L1, dst, Space::Global, src, site);
    const bool isByRow = src.form == Form::Nd || src.form == Form::ScalesByRow, hasPairs = dst.form == Form::Zz;
    const uint32_t elementBytes = hasPairs ? 2 : divideUp(src.bits, 8);
    const uint64_t rows = src.rows.length(), columns = src.bytes(src.columns.length()) / elementBytes;
    const auto blocks = [&](int64_t elements) -> uint64_t { return dst.bytes(elements) / kBlockBytes; };
    cube::cutIntoStrips(
        dst.start, Space::Global, src.start,
        {elementBytes, static_cast<uint64_t>(src.batch.groups), hasPairs ? columns : rows, hasPairs ? rows : columns,
         static_cast<uint64_t>(src.bytes(src.batch.step)),
         static_cast<uint64_t>(src.bytes(isByRow ? src.rows.step : src.columns.step)), blocks(dst.batch.step),
         blocks(hasPairs ? dst.rows.step : dst.columns.step), 1, isByRow == hasPairs, false},
        site);
}

// Into L0A as NZ, or L0B as ZN.
inline void loadFractals(Space to, const Matrices& dst, const Matrices& src, Site site) {
    if (isTransposed(dst.form)) {
        return loadFractals(to, dst.transposed(), src.transposed(), site);
    }
    if (!cubeWorks(site)) {
        return;
    }
    expectRoute(to, dst, Space::L1, src, site);
    const bool transposes = src.form != dst.form;
    ASCBUILD_CONSTRAINTS(Te_Copy, fractals)
    const int64_t width = cube::widthOf(src.bits), fractal = width * cube::kRows;
    AscendC::LoadData2DParamsV2 params;
    params.ifTranspose = transposes;
    params.srcStride = (transposes ? src.rows.step : src.columns.step) / fractal;
    params.dstStride = dst.columns.step / fractal;
    params.mStep = !transposes ? dst.rows.groups : width > cube::kRows ? width / cube::kRows : src.columns.groups;
    params.kStep = !transposes ? dst.columns.groups : width > cube::kRows ? src.rows.groups : dst.rows.length() / width;
    // Narrow elements turn in squares that may be taller than the destination, so one strip must follow another.
    const int64_t strips = transposes && width > cube::kRows ? dst.columns.groups : 1;
    for (int64_t matrix = 0; matrix < dst.batch.groups; ++matrix) {
        for (int64_t strip = 0; strip < strips; ++strip) {
            params.mStartPosition = strip * params.mStep;
            uint8_t* const target = dst.at(matrix) + dst.bytes(strip * dst.columns.step);
            cube::loadRectangle({to, target, Space::L1, src.at(matrix), src.bits, site}, params);
        }
    }
}

inline void loadScales(Space to, const Matrices& dst, const Matrices& src, Site site) {
    if (isTransposed(dst.form)) {
        return loadScales(to, dst.transposed(), src.transposed(), site);
    }
    AscendC::LoadData2DMxParams params;
    params.xStep = dst.rows.groups;
    params.yStep = params.dstStride = dst.columns.groups;
    params.srcStride = src.rows.step / kBlockBytes;
    for (int64_t matrix = 0; matrix < dst.batch.groups; ++matrix) {
        const auto* const operand = bitCast<uint8_t*>(bitCast<uint64_t>(dst.at(matrix)) * cube::Scales::kShare);
        cube::loadScales(to, operand, src.at(matrix), params, site);
    }
}

template <class Params>
void loadImage(const Matrices& dst, const Matrices& src, const Params& params, Site site) {
    if (!cubeWorks(site)) {
        return;
    }
    expectRoute(Space::L0A, dst, Space::L1, src, site);
    cube::setImage(false, src.batch.groups, src.rows.length(), params.padList, site);
    cube::ImageRegisters& registers = coreState<cube::ImageRegisters>();
    registers.padding = cube::patternOf(params.padValue);
    registers.repeat = {};
    registers.repeat.dstStride = divideUp<uint32_t>(params.mExtension, cube::kRows);
    cube::loadImage(
        {Space::L0A, dst.start, Space::L1, src.start, src.bits, site},
        {static_cast<uint32_t>(src.columns.length()), params.kExtension, params.mExtension, 0, 0, params.strideW,
         params.strideH, params.filterW + 256 * params.filterSizeW, params.filterH + 256 * params.filterSizeH,
         params.dilationFilterW, params.dilationFilterH, params.transpose, params.fMatrixCtrl},
        registers.repeat.dstStride);
}

// Into the bias table or the fixpipe buffer, where each row is filled out to a whole burst.
template <class T>
void loadTable(Space to, const Matrices& dst, const Matrices& src, Site site) {
    if (!cubeWorks(site)) {
        return;
    }
    expectRoute(to, dst, Space::L1, src, site);
    const Runs runs = src.runs();
    const uint32_t burst = to == Space::Fixpipe ? 128 : 64 * src.bits / dst.bits;
    const uint32_t blocks = alignUp<uint32_t>(runs.bytes, burst) / kBlockBytes;
    for (int64_t matrix = 0; matrix < src.batch.groups; ++matrix) {
        for (int64_t row = 0; row < runs.count; ++row) {
            uint8_t *const target = dst.at(matrix) + row * dst.runs().step, *source = src.at(matrix) + row * runs.step;
            if constexpr (isFloat16<T>) {
                cube::widenBias<T>(target, source, 1, blocks, 0, 0, site);
            } else {
                cube::copyBlocks({to, target, Space::L1, source, 1, blocks, 0, 0}, site);
            }
        }
    }
}

// The pixels of an image are the rows of one matrix.
inline Matrices asOneMatrix(Matrices image, Site site) {
    if (image.batch.groups > 1 && image.batch.step != image.rows.groups * image.rows.step) {
        unsupported("a copy from L0C to an image whose lines do not follow each other", site);
    }
    image.rows.groups *= image.batch.groups;
    image.batch = {1, 1, 0};
    return image;
}

// `how` has all but the places and sizes. `factors` has the columns' parameters, if the mode takes them.
inline void unload(cube::Unloading how, const Matrices& dst, const Matrices& src, const Matrices* factors,
                   void (*instruction)(cube::Unloading, Site), Site site) {
    if (!cubeWorks(site)) {
        return;
    }
    expectRoute(how.to, dst, Space::L0C, src, site);
    cube::FixpipeRegisters& registers = coreState<cube::FixpipeRegisters>();
    registers.matrices = {1, 0, 0};
    registers.srcRowStride = 1;
    how.layout = c_api::layoutOf(dst.form == Form::Nd, dst.form == Form::Dn);
    how.m = smaller(src.rows.length(), dst.rows.length());
    how.n = smaller(src.columns.length(), dst.columns.length());
    how.srcStride = src.columns.step / cube::kRows;
    how.dstStride = dst.form == Form::Nd ? dst.rows.step : dst.columns.step;
    const int64_t count = dst.form == Form::Nz ? smaller(src.batch.groups, dst.batch.groups) : src.batch.groups;
    for (int64_t matrix = 0; matrix < count; ++matrix) {
        how.dst = dst.at(matrix);
        how.src = src.at(matrix);
        how.parametersInL1 = factors ? reinterpret_cast<const uint64_t*>(factors->at(matrix)) : nullptr;
        instruction(how, site);
    }
}

}  // namespace ascbuild::tensor_api
