// `dst = a + b` and `mask = a < b` on whole tensors.
#pragma once

#include <ascbuild/kernel/classic/arithmetic.h>
#include <ascbuild/kernel/classic/compare.h>

namespace ascbuild::classic {

// An operator cannot have a default argument, but the conversion of its operand can.
template <class T>
struct Located {
    Located(const LocalTensor<T>& tensor, Site site = Site::here()) : tensor(tensor), site(site) {}

    LocalTensor<T> tensor;
    Site site;
};

// Runs when it is assigned to a tensor.
template <class Call>
struct Pending {
    Call assignTo;
};
template <class Call>
Pending(Call) -> Pending<Call>;

}  // namespace ascbuild::classic

namespace AscendC {

#define ASCBUILD_OPERATOR(sign, Name, ...)                                                             \
    template <class T>                                                                                 \
    auto operator sign(const LocalTensor<T>& a, ascbuild::NoDeduce<ascbuild::classic::Located<T>> b) { \
        return ascbuild::classic::Pending{                                                             \
            [=](const auto& dst) { AscendC::Name(dst, a, b.tensor, __VA_ARGS__, b.site); }};           \
    }
ASCBUILD_OPERATOR(+, Add, dst.GetSize())
ASCBUILD_OPERATOR(-, Sub, dst.GetSize())
ASCBUILD_OPERATOR(*, Mul, dst.GetSize())
ASCBUILD_OPERATOR(/, Div, dst.GetSize())
// ascend910b counts 16-bit words.
ASCBUILD_OPERATOR(&, And, ascbuild::classic::kIs910 ? dst.GetLength() / 2 : dst.GetSize())
ASCBUILD_OPERATOR(|, Or, ascbuild::classic::kIs910 ? dst.GetLength() / 2 : dst.GetSize())
ASCBUILD_OPERATOR(<, Compare, CMPMODE::LT, a.GetSize())
ASCBUILD_OPERATOR(>, Compare, CMPMODE::GT, a.GetSize())
ASCBUILD_OPERATOR(<=, Compare, CMPMODE::LE, a.GetSize())
ASCBUILD_OPERATOR(>=, Compare, CMPMODE::GE, a.GetSize())
ASCBUILD_OPERATOR(==, Compare, CMPMODE::EQ, a.GetSize())
ASCBUILD_OPERATOR(!=, Compare, CMPMODE::NE, a.GetSize())
#undef ASCBUILD_OPERATOR

}  // namespace AscendC
