// Generated from toolchains/cpu/constraints/tensor_api.toml.
// clang-format off
#pragma once

#include <ascbuild/kernel/constraints.h>

#define ASCBUILD_RULE_tensor_api_copies_0(call) static_assert(mayLieIn<Dst, To> && mayLieIn<Src, From>, call ": the tensors lie where the atom's name says");
#define ASCBUILD_RULE_tensor_api_copies_1(call) ASCBUILD_REQUIRE(((spaceOf(dst.start) == to || spaceOf(dst.start) == Space::Global) && (spaceOf(src.start) == from || spaceOf(src.start) == Space::Global)), "bad-argument", call ": the tensors do not lie where the atom's name says; make the atom for their route")
#define ASCBUILD_RULE_tensor_api_copies_2(call) static_assert(isBias || isSame<ValueOf<Dst>, T>, call ": both tensors have one dtype");
#define ASCBUILD_RULE_tensor_api_copies_3(call) ASCBUILD_REQUIRE((src.images == 1 && dst.images == 1), "bad-argument", call ": an image's N must be 1; copy the images one by one")
#define ASCBUILD_RULE_tensor_api_copies_4(call) static_assert(dstForm == srcForm && srcForm <= Form::Nn, call ": this route does not lead from the one layout to the other");
#define ASCBUILD_RULE_tensor_api_copies_5(call) static_assert(dstForm == (isSame<To, L0A> ? Form::Nz : Form::Zn) && isAmong(srcForm, Form::Nz, Form::Zn), call ": the source is NZ or ZN, and the destination NZ in L0A or ZN in L0B");
#define ASCBUILD_RULE_tensor_api_copies_6(call) ASCBUILD_REQUIRE((transposes || dst.batch.groups == 1 || (src.batch.step == dst.columns.groups * src.columns.step && dst.batch.step == dst.columns.groups * dst.columns.step)), "bad-argument", call ": the matrices of a batch must follow each other in both memories; copy them one by one")
#define ASCBUILD_RULE_tensor_api_copies_7(call) static_assert(srcForm == Form::Nz && dstForm == Form::Nz && cube::kBits<T> != 4, call ": an image is NC1HWC0 of at least 8 bits, and becomes NZ");
#define ASCBUILD_RULE_tensor_api_copies_8(call) static_assert(sizeof...(Rest) == 1 && (isSame<Rest, Te::Img2ColParams<T>> && ...), call ": an image needs atom.with(params), for Img2ColParams of its dtype");
#define ASCBUILD_RULE_tensor_api_copies_9(call) static_assert(isSame<T, fp8_e8m0_t> && dstForm == srcForm && srcForm == (isSame<To, L0ScaleA> ? Form::Zz : Form::Nn), call ": scales are fp8_e8m0_t, in ZZ for A and in NN for B");
#define ASCBUILD_RULE_tensor_api_copies_10(call) static_assert(dstForm == Form::Nd && srcForm == Form::Nd, call ": a bias or a table of parameters is ND");
#define ASCBUILD_RULE_tensor_api_copies_11(call) static_assert(!isBias ? isSame<T, uint64_t> : isSame<T, int32_t> ? isSame<ValueOf<Dst>, T> : isSame<ValueOf<Dst>, float> && isOneOf<T, half, bfloat16_t, float>, call ": a bias is int32_t, or becomes float; quantisation parameters are uint64_t");
#define ASCBUILD_RULE_tensor_api_copies_12(call) static_assert(mayLieIn<Dst, To> && mayLieIn<Src, Te::Location::L0C>, call ": the tensors lie where the atom's name says");
#define ASCBUILD_RULE_tensor_api_copies_13(call) static_assert(formOf<Src>() == Form::Nz && isAmong(formOf<Dst>(), Form::Nd, Form::Dn, Form::Nz), call ": sums are NZ, and become ND, DN, NZ or an image");
#define ASCBUILD_RULE_tensor_api_copies_14(call) static_assert(cube::converts<T, Sum>(mode) && cube::isScaled(mode) == isScaled, call ": without a quantisation parameter sums keep their dtype, or go from float to half or bfloat16_t; with one they do not stay int32_t; and HYBRID is for hifloat8_t");
#define ASCBUILD_RULE_tensor_api_copies_15(call) static_assert(isSame<ValueOf<Factor>, uint64_t>, call ": quantisation parameters are uint64_t");
#define ASCBUILD_RULE_tensor_api_products_0(call) static_assert(mayLieIn<C, Te::Location::L0C> && mayLieIn<A, Te::Location::L0A> && mayLieIn<B, Te::Location::L0B>, call ": the matrices lie in L0C, L0A and L0B");
#define ASCBUILD_RULE_tensor_api_products_1(call) static_assert(formOf<C>() == Form::Nz && formOf<A>() == Form::Nz && formOf<B>() == Form::Zn, call ": the result and the left matrix are NZ, and the right one ZN");
#define ASCBUILD_RULE_tensor_api_products_2(call) static_assert(ascbuild::isSame<ValueOf<Bias>, ValueOf<C>>, call ": the bias has the result's dtype");

#define ASCBUILD_CONSTRAINTS_Te_Copy_any ASCBUILD_RULE_tensor_api_copies_0("Te::Copy") ASCBUILD_RULE_tensor_api_copies_2("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_route ASCBUILD_RULE_tensor_api_copies_1("Te::Copy") ASCBUILD_RULE_tensor_api_copies_3("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_unchanged ASCBUILD_RULE_tensor_api_copies_4("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_operand ASCBUILD_RULE_tensor_api_copies_5("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_fractals ASCBUILD_RULE_tensor_api_copies_6("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_image ASCBUILD_RULE_tensor_api_copies_7("Te::Copy") ASCBUILD_RULE_tensor_api_copies_8("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_scales ASCBUILD_RULE_tensor_api_copies_9("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_table ASCBUILD_RULE_tensor_api_copies_10("Te::Copy") ASCBUILD_RULE_tensor_api_copies_11("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_sums ASCBUILD_RULE_tensor_api_copies_12("Te::Copy") ASCBUILD_RULE_tensor_api_copies_13("Te::Copy") ASCBUILD_RULE_tensor_api_copies_14("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Copy_factors ASCBUILD_RULE_tensor_api_copies_15("Te::Copy")
#define ASCBUILD_CONSTRAINTS_Te_Mmad_any ASCBUILD_RULE_tensor_api_products_0("Te::Mmad") ASCBUILD_RULE_tensor_api_products_1("Te::Mmad")
#define ASCBUILD_CONSTRAINTS_Te_Mmad_bias ASCBUILD_RULE_tensor_api_products_2("Te::Mmad")
