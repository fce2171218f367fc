// An operator's prototype for the graph engine. Host code includes it for nothing that runs here, so a chain of
// these macros is only an expression whose arguments are dropped.
#pragma once

#include <ascbuild/host/graph.h>

namespace ascbuild {
struct Prototype {
    constexpr Prototype part() const { return {}; }
};
}  // namespace ascbuild

#define REG_OP(Type) constexpr auto ascbuildPrototypeOf##Type = ::ascbuild::Prototype()
#define INPUT(...) part()
#define OPTIONAL_INPUT(...) part()
#define DYNAMIC_INPUT(...) part()
#define OUTPUT(...) part()
#define DYNAMIC_OUTPUT(...) part()
#define ATTR(...) part()
#define REQUIRED_ATTR(...) part()
#define DATATYPE(...) part()
#define OP_END_FACTORY_REG(Type) part();
