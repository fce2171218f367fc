// LocalTensor and GlobalTensor: views of a core's memories and of global memory.
#pragma once

#include <ascbuild/kernel/classic/shape_info.h>
#include <ascbuild/kernel/constraints/scalar.h>
#include <ascbuild/kernel/memory.h>
#include <ascbuild/kernel/special_types.h>

namespace ascbuild::classic {
template <class Call>
struct Pending;

// 1 for the dtypes of which a tensor has two elements in each byte, as a shift between counts and sizes.
template <class T>
inline constexpr int kPacking = isOneOf<T, int4b_t, Stored<Encoding::E2M1Pair>, Stored<Encoding::E1M2Pair>>;
}  // namespace ascbuild::classic

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
using QuePosition = TPosition;
using TTagType = int32_t;

enum class CacheMode : uint8_t {
    CACHE_MODE_DISABLE = 0,
    CACHE_MODE_NORMAL = 1,
    CACHE_MODE_LAST = 2,
    CACHE_MODE_PERSISTENT = 4,
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };

template <class T>
using PrimT = T;

}  // namespace AscendC

namespace ascbuild {

constexpr Space spaceAt(AscendC::TPosition position) {
    using AscendC::TPosition;
    if (position >= TPosition::VECIN && position <= TPosition::VECCALC) {
        return Space::Ub;
    }
    // The older SoCs keep two of the cube's positions in UB.
    constexpr Space c1 = classic::kHasCubeCores ? Space::L1 : Space::Ub;
    constexpr Space co2 = classic::kIs310p ? Space::Ub : Space::Global;
    constexpr Space spaces[] = {Space::Global,  Space::L1, Space::L0A, Space::L1, Space::L0B, c1,        Space::Bias,
                                Space::L0C,     co2,       Space::Ub,  Space::Ub, Space::Ub,  Space::L1, Space::L1,
                                Space::Fixpipe, Space::Ub, Space::Ub};
    return spaces[static_cast<int>(position)];
}

}  // namespace ascbuild

namespace AscendC {

constexpr Hardware GetPhyType(TPosition position) {
    const ascbuild::Space space = ascbuild::spaceAt(position);
    return space == ascbuild::Space::Global ? Hardware::GM : static_cast<Hardware>(static_cast<int>(space) + 1);
}

}  // namespace AscendC

namespace ascbuild::classic {

template <class T, AscendC::TPosition position, class Layout>
struct PlainTrait {
    static_assert(position == AscendC::TPosition::GM && isSame<Layout, void>,
                  "ascbuild does not implement TensorTrait with a position or a layout");
    using type = T;
};

// The whole memory in which a tensor is placed by its address, which becomes an offset there.
inline Extent placement(AscendC::TPosition position, uint32_t& address, uint64_t bytes, Site site) {
    using AscendC::TPosition;
    const Space space = spaceAt(position);
    if (!kHasCubeCores && space != Space::Ub && position != TPosition::GM) {
        unsupported("a LocalTensor outside UB", site);
    }
    ASCBUILD_CONSTRAINTS(LocalTensor, any)
    if (address > memoryBytes(space)) {
        // It may be the low half of what GetPhyAddr gave, which on a device is an offset.
        const uint32_t offset = address - static_cast<uint32_t>(reinterpret_cast<uint64_t>(memoryStart(space)));
        address = offset <= memoryBytes(space) ? offset : address;
    }
    if (space == Space::Ub) {
        const uint64_t capacity = larger(running->ubBytes, AscendC::TOTAL_UB_SIZE);
        ASCBUILD_CONSTRAINTS(LocalTensor, ub)
    } else {
        ASCBUILD_CONSTRAINTS(LocalTensor, cube)
    }
    return {memoryStart(space), memoryBytes(space), nullptr};
}

}  // namespace ascbuild::classic

namespace AscendC {

// In the one form that calls take, it only spares a tensor the room for a shape.
template <class T, TPosition position = TPosition::GM, class Layout = void>
using TensorTrait = typename ascbuild::classic::PlainTrait<T, position, Layout>::type;

template <class T>
class LocalTensor {
    static constexpr int kPacking = ascbuild::classic::kPacking<T>;

public:
    using PrimType = T;

    LocalTensor() = default;
    LocalTensor(TPosition position, uint32_t address, uint32_t count, ascbuild::Site site = ascbuild::Site::here())
        : bytes_(count * sizeof(T) >> kPacking),
          position_(position),
          extent_(ascbuild::classic::placement(position, address, count * sizeof(T) >> kPacking, site)) {
        address_ = extent_.begin + address;
    }

    // As on the device, an integer that the kernel casts to a pointer.
    uint64_t GetPhyAddr(uint32_t offset = 0) const {
        // Kernels make pointers past the end that they never use, so this address proves nothing.
        ascbuild::running->view(extent_.begin, extent_);
        return reinterpret_cast<uint64_t>(address_ + (offset * sizeof(T) >> kPacking));
    }
    uint32_t GetSize() const { return bytes_ / sizeof(T) << kPacking; }
    uint32_t GetLength() const { return bytes_; }
    int32_t GetPosition() const { return static_cast<int32_t>(position_); }
    TTagType GetUserTag() const { return tag_; }
    void SetSize(uint32_t count) { bytes_ = count * sizeof(T) >> kPacking; }
    void SetBufferLen(uint32_t bytes) { bytes_ = bytes; }
    void SetUserTag(TTagType tag) { tag_ = tag; }
    template <class Shapes = ascbuild::classic::Shapes<>>
    void SetShapeInfo(const ShapeInfo& shape, ascbuild::Site site = ascbuild::Site::here()) {
        shape_ = Shapes::numberOf(shape, site);
    }
    template <class Shapes = ascbuild::classic::Shapes<>>
    ShapeInfo GetShapeInfo() const {
        return Shapes::at(shape_);
    }
    template <class S>
    void SetAddrWithOffset(const LocalTensor<S>& base, uint32_t offset) {
        *this = base[offset].template ReinterpretCast<T>();
    }

    T GetValue(uint32_t index, ascbuild::Site site = ascbuild::Site::here()) const {
        return *ascbuild::readUb(element(index), 1, ascbuild::Pipe::Scalar, site);
    }
    template <class S>
    void SetValue(uint32_t index, S value, ascbuild::Site site = ascbuild::Site::here()) const {
        *ascbuild::writeUb(element(index), 1, ascbuild::Pipe::Scalar, site) = static_cast<T>(value);
    }
    T& operator()(uint32_t index, ascbuild::Site site = ascbuild::Site::here()) const {
        return *ascbuild::touch<ascbuild::Space::Ub, ascbuild::Use::Refer>(element(index), 1, ascbuild::Pipe::Scalar,
                                                                           site);
    }

    template <class Call>
    void operator=(const ascbuild::classic::Pending<Call>& expression) const {
        expression.assignTo(*this);
    }

    LocalTensor operator[](uint32_t offset) const {
        LocalTensor view = *this;
        view.address_ += offset * sizeof(T) >> kPacking;
        view.bytes_ -= ascbuild::smaller<uint64_t>(offset * sizeof(T) >> kPacking, bytes_);
        return view;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const {
        return ascbuild::bitCast<LocalTensor<U>>(*this);
    }

    // Ours, for the headers that implement the API.
    LocalTensor(TPosition position, uint8_t* address, uint32_t bytes, const ascbuild::Extent& extent)
        : bytes_(bytes), position_(position), address_(address), extent_(extent) {}
    T* data() const { return element(0); }
    const ascbuild::Extent& extent() const { return extent_; }

private:
    T* element(uint32_t index) const {
        ascbuild::refuseHalfBytes<T>();
        T* const address = reinterpret_cast<T*>(address_) + index;
        ascbuild::running->view(address, extent_);
        return address;
    }

    uint32_t bytes_ = 0;
    TTagType tag_ = 0;
    TPosition position_ = TPosition::MAX;
    uint32_t shape_ = 0;
    uint8_t* address_ = nullptr;
    ascbuild::Extent extent_{};
};

template <class T>
class GlobalTensor {
    static constexpr int kPacking = ascbuild::classic::kPacking<T>;

public:
    using PrimType = T;

    void SetGlobalBuffer(T* address, uint64_t count = 0) {
        address_ = address;
        count_ = count;
    }
    const T* GetPhyAddr() const { return address_; }
    T* GetPhyAddr(uint64_t offset) const { return address_ + (offset >> kPacking); }
    uint64_t GetSize() const { return count_; }
    // A hint about speed, with no effect on values.
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}
    template <class Shapes = ascbuild::classic::Shapes<>>
    void SetShapeInfo(const ShapeInfo& shape, ascbuild::Site site = ascbuild::Site::here()) {
        shape_ = Shapes::numberOf(shape, site);
    }
    template <class Shapes = ascbuild::classic::Shapes<>>
    ShapeInfo GetShapeInfo() const {
        return Shapes::at(shape_);
    }

    T GetValue(uint64_t index, ascbuild::Site site = ascbuild::Site::here()) const {
        return *ascbuild::readGlobal(data() + index, 1, ascbuild::Pipe::Scalar, site);
    }
    void SetValue(uint64_t index, T value, ascbuild::Site site = ascbuild::Site::here()) {
        *ascbuild::writeGlobal(data() + index, 1, ascbuild::Pipe::Scalar, site) = value;
    }
    // Kernels mostly read their inputs this way, so it counts as a read.
    T& operator()(uint64_t index, ascbuild::Site site = ascbuild::Site::here()) const {
        return *ascbuild::touch<ascbuild::Space::Global, ascbuild::Use::Read>(data() + index, 1, ascbuild::Pipe::Scalar,
                                                                              site);
    }

    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor view = *this;
        view.SetGlobalBuffer(address_ + (offset >> kPacking), count_ - ascbuild::smaller(offset, count_));
        return view;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> view;
        view.SetGlobalBuffer(reinterpret_cast<U*>(address_), (count_ * sizeof(T) >> kPacking) / sizeof(U)
                                                                 << ascbuild::classic::kPacking<U>);
        return view;
    }

    // Ours, for the headers that implement the API.
    T* data() const {
        ascbuild::refuseHalfBytes<T>();
        return address_;
    }

private:
    T* address_ = nullptr;
    uint64_t count_ = 0;
    uint32_t shape_ = 0;
};

}  // namespace AscendC

namespace ascbuild {

template <class T>
Space spaceOf(const AscendC::LocalTensor<T>& tensor) {
    return spaceAt(static_cast<AscendC::TPosition>(tensor.GetPosition()));
}

}  // namespace ascbuild
