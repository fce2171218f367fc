// Loading an input that repeats along some axes, for BroadcastSch and for kernels that walk the tiles themselves.
#pragma once

#include <ascbuild/kernel/api.h>

namespace Ops::Base {

constexpr int64_t BROADCAST_MAX_DIMS = 8;
constexpr int64_t NDDMA_MAX_DIMS = 5;

}  // namespace Ops::Base

namespace ascbuild::dag {

// An output's shape, and how far an input moves for one step along each axis.
struct Spread {
    ASCBUILD_KNOWN(spread.shape) const int64_t* shape;
    ASCBUILD_KNOWN(spread.rank) int rank;
    ASCBUILD_KNOWN(spread.strides) int64_t strides[Ops::Base::BROADCAST_MAX_DIMS] = {};

    // For a dense input that repeats along the axes whose bits are set.
    static Spread dense(const int64_t* shape, int rank, uint32_t repeats) {
        Spread spread{shape, rank};
        for (int64_t axis = rank - 1, stride = 1; axis >= 0; --axis) {
            if ((repeats >> axis & 1) == 0) {
                spread.strides[axis] = stride;
                stride *= shape[axis];
            }
        }
        return spread;
    }

    int64_t source(int64_t position) const {
        int64_t offset = 0;
        for (int axis = rank - 1; axis >= 0; position /= shape[axis--]) {
            offset += position % shape[axis] * strides[axis];
        }
        return offset;
    }
};

// Fills a tile with what the input holds for `count` places of the output, from `first` on.
template <class T>
ASCBUILD_NATIVE(spread)
void spread(T* tile, const T* input, const Spread& layout, int64_t first, int64_t count, Site site) {
    writeUb(aligned(tile, site), count, Pipe::Mte2, site);
    const int64_t width = layout.shape[layout.rank - 1];
    const int64_t step = layout.strides[layout.rank - 1];
    for (int64_t done = 0, length; done < count; done += length) {
        length = smaller(count - done, width - (first + done) % width);
        const T* row = input + layout.source(first + done);
        readGlobal(row, (length - 1) * step + 1, Pipe::Mte2, site);
        for (int64_t i = 0; i < length; ++i) {
            tile[done + i] = row[i * step];
        }
    }
}

}  // namespace ascbuild::dag

// BroadcastTiling cuts one axis into chunks. A tile is one chunk with all the axes after it, and its `indices` are its
// place along the axes before the cut one, then the chunk's number.
namespace Ops::Base {

// The indices of tile number `tile`, out of `tiles`.
template <size_t N>
void BroadcastGetAxesIndices(int64_t (&indices)[N], int64_t tile, const int64_t (&shape)[N], int64_t cutAxis,
                             int64_t tiles) {
    int64_t lines = 1;
    for (int64_t axis = 0; axis < cutAxis; ++axis) {
        lines *= shape[axis];
    }
    const int64_t chunks = tiles / lines;
    indices[cutAxis] = tile % chunks;
    for (int64_t axis = cutAxis - 1, line = tile / chunks; axis >= 0; line /= shape[axis--]) {
        indices[axis] = line % shape[axis];
    }
}

// Moves on to the next tile.
template <size_t N>
void BroadcastUpdateAxesIndices(int64_t (&indices)[N], const int64_t (&shape)[N], int64_t cutAxis, int64_t chunks) {
    for (int64_t axis = cutAxis; axis >= 0 && ++indices[axis] == (axis == cutAxis ? chunks : shape[axis]); --axis) {
        indices[axis] = 0;
    }
}

// Where a tile starts in a tensor with these strides.
template <size_t N>
int64_t BroadcastGetGmOffset(const int64_t (&indices)[N], const int64_t (&strides)[N], int64_t cutAxis,
                             int64_t chunkLength) {
    int64_t offset = 0;
    for (int64_t axis = 0; axis <= cutAxis; ++axis) {
        offset += indices[axis] * strides[axis] * (axis == cutAxis ? chunkLength : 1);
    }
    return offset;
}

// Loads one tile, whose chunk has `length` places.
template <class T, class U, size_t N>
void BroadcastNddmaWithLoop(const AscendC::GlobalTensor<T>& input, const AscendC::LocalTensor<U>& tile,
                            const int64_t (&shape)[N], const int64_t (&outputStrides)[N],
                            const int64_t (&inputStrides)[N], const int64_t (&indices)[N], int64_t cutAxis,
                            int64_t rank, int64_t length, int64_t chunkLength,
                            ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::dag::Spread layout{shape + cutAxis, int(rank - cutAxis)};
    __builtin_memcpy(layout.strides, inputStrides + cutAxis, layout.rank * sizeof(int64_t));
    ascbuild::dag::spread(tile.template ReinterpretCast<T>().data(),
                          input.data() + BroadcastGetGmOffset(indices, inputStrides, cutAxis, chunkLength), layout, 0,
                          length * outputStrides[cutAxis], site);
}

// The same in one transfer, which has at most five axes.
template <class T, class U, size_t N>
void BroadcastNddmaWithoutLoop(const AscendC::GlobalTensor<T>& input, const AscendC::LocalTensor<U>& tile,
                               const int64_t (&shape)[N], const int64_t (&outputStrides)[N],
                               const int64_t (&inputStrides)[N], const int64_t (&indices)[N], int64_t cutAxis,
                               int64_t rank, int64_t length, int64_t chunkLength,
                               ascbuild::Site site = ascbuild::Site::here()) {
    if (rank - cutAxis > NDDMA_MAX_DIMS && inputStrides[cutAxis] != outputStrides[cutAxis]) {
        ascbuild::fault("bad-tiling", site, "a tile of %ld axes needs BroadcastNddmaWithLoop", rank - cutAxis);
    }
    BroadcastNddmaWithLoop(input, tile, shape, outputStrides, inputStrides, indices, cutAxis, rank, length, chunkLength,
                           site);
}

}  // namespace Ops::Base
