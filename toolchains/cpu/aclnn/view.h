// Where a tensor's elements lie.
#pragma once

#include "elements.h"

namespace ascbuild::aclnn {

using Sizes = std::vector<int64_t>;

inline Sizes denseStrides(const Sizes& shape) {
    Sizes strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;) {
        strides[axis - 1] = strides[axis] * shape[axis];
    }
    return strides;
}

inline std::string listed(const Sizes& sizes) {
    std::string text;
    for (int64_t size : sizes) {
        text += formatted("%s%" PRId64, text.empty() ? "" : ", ", size);
    }
    return "[" + text + "]";
}

// `height` rows of `width` bytes. They are `pitch` apart in the view, and follow each other in its dense copy.
struct Slab {
    size_t viewOffset, denseOffset, width, height, pitch;
};

struct View {
    int type = ACL_DT_UNDEFINED, format = ACL_FORMAT_ND;
    // Strides and the offset count elements.
    Sizes shape, strides;
    int64_t offset = 0;
    uint8_t* storage = nullptr;

    // Whether its sizes and its reach are far from overflowing. The rest may be asked only if so.
    bool isSound() const {
        constexpr double kMostElements = 0x1p48;
        double elements = 1, reach = offset;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            if (shape[axis] < 0 || (strides[axis] < 0 && shape[axis] > 1)) {
                return false;
            }
            elements *= larger<int64_t>(shape[axis], 1);
            reach += static_cast<double>(larger<int64_t>(shape[axis] - 1, 0)) * strides[axis];
        }
        return offset >= 0 && elements < kMostElements && reach < kMostElements;
    }

    uint64_t elements() const {
        uint64_t count = 1;
        for (int64_t size : shape) {
            count *= size;
        }
        return count;
    }

    size_t bytes() const { return bytesOf(elements(), type); }
    uint8_t* start() const { return storage ? storage + bytesOf(offset, type) : nullptr; }

    // From its first element to the end of its last.
    size_t reach() const {
        uint64_t last = 0;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            last += (shape[axis] - 1) * strides[axis];
        }
        return elements() ? bytesOf(last + 1, type) : 0;
    }

    bool isContiguous() const { return elements() == 0 || outerRank() == 0; }

    // For a view of whole bytes that is not contiguous.
    template <class Visit>
    void forSlabs(Visit visit) const {
        const size_t rows = outerRank() - 1, width = typeOf(type).bits / 8;
        Slab slab{0, 0, denseStrides(shape)[rows] * width, size_t(shape[rows]), strides[rows] * width};
        for (size_t number = 0; slab.denseOffset < bytes(); ++number, slab.denseOffset += slab.width * slab.height) {
            slab.viewOffset = 0;
            for (size_t axis = rows, rest = number; axis-- > 0; rest /= shape[axis]) {
                slab.viewOffset += rest % shape[axis] * strides[axis] * width;
            }
            visit(slab);
        }
    }

private:
    // How many axes come before those that are dense. The stride of an axis of one element does not count.
    size_t outerRank() const {
        const Sizes dense = denseStrides(shape);
        size_t rank = shape.size();
        while (rank > 0 && (shape[rank - 1] == 1 || strides[rank - 1] == dense[rank - 1])) {
            --rank;
        }
        return rank;
    }
};

}  // namespace ascbuild::aclnn
