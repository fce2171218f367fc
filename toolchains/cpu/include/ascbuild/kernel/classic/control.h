// The CTRL register: saturation, and atomic copies to global memory.
#pragma once

#include <ascbuild/kernel/classic/constants.h>
#include <ascbuild/kernel/constraints/scalar.h>
#include <ascbuild/kernel/constraints/transfers.h>
#include <ascbuild/kernel/instructions.h>

namespace ascbuild::classic {

// Merges bytes from UB into global memory.
using Combiner = void (*)(uint8_t* dst, const uint8_t* src, uint64_t bytes);

struct Control {
    enum Bit {
        AtomicType = 6,
        AtomicOperation = 9,
        FloatsOverflow = 48,
        Float8KeepsNan = 50,
        IntegersSaturate = 53,
        CastsWrap = 59,
        Global
    };
    // The runtime starts kernels with infinities and NaN on, except on ascend310p, which has no such mode.
    static constexpr uint64_t kInitial = uint64_t{!kIs310p} << FloatsOverflow | uint64_t{1} << Global;
    // ResetCtrlSpr gives the register's own default, which saturates.
    static constexpr uint64_t kDefault = uint64_t{1} << Global;

    uint64_t bits = kInitial;
    // Set along with the atomic dtype, so that only a kernel that uses one compiles it.
    Combiner combiner = nullptr;
    // The saturation modes that count as restored: those of the launch, or what ResetCtrlSpr has made of them.
    uint64_t restored = kInitial;

    // Whether SetCtrlSpr takes these bits.
    static constexpr bool isField(int first, int last) {
        const bool isFlag = first == 45 || first == Float8KeepsNan || first == IntegersSaturate || first == CastsWrap ||
                            first == Global;
        return (first == last && (first == FloatsOverflow || (kIs950 && isFlag))) ||
               (kIs950 && first >= AtomicType && last <= AtomicOperation + 1);
    }

    uint64_t get(int first, int width = 1) const { return bits >> first & ones(width); }
    void set(int first, int width, uint64_t value) {
        bits = (bits & ~(ones(width) << first)) | (value & ones(width)) << first;
    }
    bool hasOwnSaturation() const {
        return (bits ^ kInitial) >> FloatsOverflow != 0 && (bits ^ restored) >> FloatsOverflow != 0;
    }
    bool floatsSaturate() const { return !get(FloatsOverflow); }
    bool integerCastsSaturate() const { return !(get(Global) && get(CastsWrap)); }

private:
    static constexpr uint64_t ones(int width) { return ~uint64_t{0} >> (64 - width); }
};

inline Control& control() { return coreState<Control>(); }

// Both in the register's encoding.
enum class AtomicType { None, Float, Half, Int16, Int32, Int8, BFloat16 };
enum class AtomicOperation { Add, Max, Min };

template <class T>
constexpr AtomicType atomicTypeOf = isSame<T, float>        ? AtomicType::Float
                                    : isSame<T, half>       ? AtomicType::Half
                                    : isSame<T, int16_t>    ? AtomicType::Int16
                                    : isSame<T, int32_t>    ? AtomicType::Int32
                                    : isSame<T, int8_t>     ? AtomicType::Int8
                                    : isSame<T, bfloat16_t> ? AtomicType::BFloat16
                                                            : AtomicType::None;

template <class T>
void combineAs(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
    const auto operation = static_cast<AtomicOperation>(control().get(Control::AtomicOperation, 2));
    for (uint64_t at = 0; at + sizeof(T) <= bytes; at += sizeof(T)) {
        T old, value;
        __builtin_memcpy(&old, dst + at, sizeof(T));
        __builtin_memcpy(&value, src + at, sizeof(T));
        value = operation == AtomicOperation::Add   ? instruction::Add{}(old, value)
                : operation == AtomicOperation::Max ? instruction::Max{}(old, value)
                                                    : instruction::Min{}(old, value);
        __builtin_memcpy(dst + at, &value, sizeof(T));
    }
}

template <int first, int last>
void setControl(int64_t value, Site site) {
    control().set(first, last - first + 1, value);
    if constexpr (first <= 8 && last >= 6) {
        constexpr Combiner combiners[8] = {
            nullptr,           combineAs<float>,     combineAs<half>, combineAs<int16_t>, combineAs<int32_t>,
            combineAs<int8_t>, combineAs<bfloat16_t>};
        control().combiner = combiners[control().get(Control::AtomicType, 3)];
    }
    if (control().get(Control::Float8KeepsNan)) {
        unsupported("keeping NaN in saturating casts to 8-bit floats (CTRL[50])", site);
    }
    if (control().get(Control::IntegersSaturate)) {
        unsupported("saturating integer arithmetic (CTRL[53])", site);
    }
}

template <class T>
void setAtomicType() {
    control().set(Control::AtomicType, 3, static_cast<int>(atomicTypeOf<T>));
    control().combiner = combineAs<T>;
}

}  // namespace ascbuild::classic

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

template <int8_t first, int8_t last>
void SetCtrlSpr(int64_t value, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(SetCtrlSpr, bits)
    ASCBUILD_CONSTRAINTS(SetCtrlSpr, field)
    ASCBUILD_CONSTRAINTS(SetCtrlSpr, any)
    ascbuild::classic::setControl<first, last>(value, site);
}

template <int8_t first, int8_t last>
int64_t GetCtrlSpr() {
    ASCBUILD_CONSTRAINTS(GetCtrlSpr, bits)
    return ascbuild::classic::control().get(first, last - first + 1);
}

template <int8_t first, int8_t last>
void ResetCtrlSpr(ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(ResetCtrlSpr, bits)
    ASCBUILD_CONSTRAINTS(ResetCtrlSpr, field)
    ascbuild::classic::setControl<first, last>(ascbuild::classic::Control::kDefault >> first, site);
    if constexpr (first == ascbuild::classic::Control::FloatsOverflow) {
        ascbuild::classic::control().restored = ascbuild::classic::Control::kDefault;
    }
}

template <SaturationMode mode>
bool GetSaturationFlag() {
    static_assert(mode == SaturationMode::FLOAT || mode == SaturationMode::CAST,
                  "ascbuild does not implement saturation modes other than FLOAT and CAST");
    using ascbuild::classic::Control;
    return !ascbuild::classic::control().get(mode == SaturationMode::FLOAT ? Control::FloatsOverflow
                                                                           : Control::CastsWrap);
}

template <SaturationMode mode>
void SetSaturationFlag(bool saturate) {
    static_assert(mode == SaturationMode::FLOAT || mode == SaturationMode::CAST,
                  "ascbuild does not implement saturation modes other than FLOAT and CAST");
    using ascbuild::classic::Control;
    ascbuild::classic::control().set(mode == SaturationMode::FLOAT ? Control::FloatsOverflow : Control::CastsWrap, 1,
                                     !saturate);
}

template <class T>
void SetAtomicType(ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    using namespace ascbuild::classic;
    ASCBUILD_CONSTRAINTS(SetAtomicType, any)
    setAtomicType<T>();
}

#define ASCBUILD_SET_ATOMIC(Operation, ...)                                                       \
    template <class T>                                                                            \
    void SetAtomic##Operation(ascbuild::Site site = ascbuild::Site::here()) {                     \
        using namespace ascbuild;                                                                 \
        using namespace ascbuild::classic;                                                        \
        __VA_ARGS__                                                                               \
        ASCBUILD_CONSTRAINTS(SetAtomic##Operation, any)                                           \
        setAtomicType<T>();                                                                       \
        control().set(Control::AtomicOperation, 2, static_cast<int>(AtomicOperation::Operation)); \
    }
ASCBUILD_SET_ATOMIC(Add)
ASCBUILD_SET_ATOMIC(Max, ASCBUILD_CONSTRAINTS(SetAtomicMax, extreme))
ASCBUILD_SET_ATOMIC(Min, ASCBUILD_CONSTRAINTS(SetAtomicMin, extreme))
#undef ASCBUILD_SET_ATOMIC

inline void DisableDmaAtomic() { ascbuild::classic::control().set(ascbuild::classic::Control::AtomicType, 3, 0); }
inline void SetAtomicNone() { DisableDmaAtomic(); }

}  // namespace AscendC
