// The tiling structs of the high-level calls with setters, and how a tiling function fills either kind.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/host/answer.h>
#include <ascbuild/host/scratch_sizes.h>
#include <ascbuild/host/tiling_data.h>

#define ASCBUILD_SET(Type, name) tiling.set_##name(plain.name);
#define ASCBUILD_WITH_SETTERS(Name, fields)                                                 \
    namespace optiling {                                                                    \
    BEGIN_TILING_DATA_DEF(Name) fields(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF           \
    }                                                                                       \
    namespace ascbuild::host {                                                              \
    inline void store(const ::Name& plain, ::Name& tiling) { tiling = plain; }              \
    inline void store(const ::Name& plain, optiling::Name& tiling) { fields(ASCBUILD_SET) } \
    }
ASCBUILD_CALL_TILINGS(ASCBUILD_WITH_SETTERS)
#undef ASCBUILD_WITH_SETTERS
#undef ASCBUILD_SET

namespace ascbuild::host {

// The size of one axis of a shape that `function` takes with at least so many.
inline uint32_t axisOf(const ge::Shape& shape, size_t axis, const char* function) {
    if (axis >= shape.GetDimNum()) {
        Fault(std::string(function) + " was given a shape of " + std::to_string(shape.GetDimNum()) +
              " axes, and needs at least " + std::to_string(axis + 1));
    }
    return shape.GetDim(axis);
}

}  // namespace ascbuild::host
