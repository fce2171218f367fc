// Axes, and the shapes that stand for "not known yet".
#pragma once

#include <ascbuild/host/shape.h>

namespace Ops::Base {

// A scalar has the one axis 0.
template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    const auto position = static_cast<int64_t>(axis);
    return position == 0 || (position < 0 ? ~position : position) < static_cast<int64_t>(rank);
}

void SetUnknownRank(gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);

}  // namespace Ops::Base
