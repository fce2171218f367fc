// LocalTensor and GlobalTensor: views of a core's memories and of global memory.
#pragma once

#include <ascbuild/kernel/classic/shape_info.h>
#include <ascbuild/kernel/constraints/scalar.h>
#include <ascbuild/kernel/memory.h>
#include <ascbuild/kernel/special_types.h>
#include <ascbuild/kernel/tensor_address.h>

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

struct TBuffAddr {
    uint32_t dataLen = 0;
    ascbuild::classic::BufferAddress bufferAddr;
    ascbuild::classic::BufferHandle bufferHandle;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
};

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
ASCBUILD_PREBUILT Extent placement(AscendC::TPosition position, uint32_t& address, uint64_t bytes, Site site) {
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

inline AscendC::TBuffAddr addressOf(AscendC::TPosition position, uint8_t* start, uint32_t bytes, const Extent& buffer) {
    return {bytes, BufferAddress(start, buffer), BufferHandle(buffer.allotment), static_cast<uint8_t>(position)};
}

// Whether the kernel has filled in the position and the offset itself.
inline bool isByHand(const AscendC::TBuffAddr& address) {
    return !address.bufferAddr.begin && address.logicPos < static_cast<uint8_t>(AscendC::TPosition::MAX) &&
           spaceAt(static_cast<AscendC::TPosition>(address.logicPos)) != Space::Global;
}

// Such a tensor is a view of its whole memory.
ASCBUILD_REFUSED("a LocalTensor whose address_ is set by hand")
inline AscendC::TBuffAddr placedByHand(const AscendC::TBuffAddr& given) {
    const auto position = static_cast<AscendC::TPosition>(given.logicPos);
    const Extent memory{memoryStart(spaceAt(position)), memoryBytes(spaceAt(position)), nullptr};
    // It is an offset, or what GetPhyAddr gave, or the low half of that.
    const auto number = reinterpret_cast<uint64_t>(given.bufferAddr.pointer);
    const uint32_t pastStart = number - reinterpret_cast<uint64_t>(memory.begin);
    const bool isPointer = number >> 32 != 0 || (number > memory.bytes && pastStart <= memory.bytes);
    return addressOf(position, memory.begin + (isPointer ? pastStart : number), given.dataLen, memory);
}

inline Extent extentOf(const AscendC::TBuffAddr& address) {
    if (isByHand(address)) {
        return extentOf(placedByHand(address));
    }
    return {address.bufferAddr.begin, address.bufferAddr.bytes, address.bufferHandle.allotment};
}

// Gives the tensor's start, and tells the checker in which buffer the access `offset` bytes from there must stay. One
// that `isUnproven` may never come, so only the buffer counts.
ASCBUILD_PREBUILT uint8_t* viewOf(const AscendC::TBuffAddr& address, uint64_t offset, bool isUnproven = false) {
    const BufferAddress& place = address.bufferAddr;
    if (!place.begin && isByHand(address)) {
        return viewOf(placedByHand(address), offset, isUnproven);
    }
    running->view(isUnproven ? place.begin : place.pointer + offset,
                  {place.begin, place.bytes, address.bufferHandle.allotment});
    return place.pointer;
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
    LocalTensor(TPosition position, uint32_t address, uint32_t count, ascbuild::Site site = ascbuild::Site::here()) {
        const uint64_t bytes = count * sizeof(T) >> kPacking;
        const ascbuild::Extent memory = ascbuild::classic::placement(position, address, bytes, site);
        address_ = ascbuild::classic::addressOf(position, memory.begin + address, bytes, memory);
    }

    // As on the device, an integer that the kernel casts to a pointer.
    uint64_t GetPhyAddr(uint32_t offset = 0) const {
        // Kernels make pointers past the end that they never use, so this address proves nothing.
        return reinterpret_cast<uint64_t>(ascbuild::classic::viewOf(address_, 0, true) +
                                          (offset * sizeof(T) >> kPacking));
    }
    uint32_t GetSize() const { return address_.dataLen / sizeof(T) << kPacking; }
    uint32_t GetLength() const { return address_.dataLen; }
    int32_t GetPosition() const { return address_.logicPos; }
    TTagType GetUserTag() const { return tag_; }
    void SetSize(uint32_t count) { address_.dataLen = count * sizeof(T) >> kPacking; }
    void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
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
    void SetAddr(const TBuffAddr& address) { address_ = address; }
    TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    void InitBuffer(uint32_t offset, uint32_t count) {
        address_.bufferAddr = offset;
        SetSize(count);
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
        view.address_.bufferAddr.pointer += offset * sizeof(T) >> kPacking;
        view.address_.dataLen -= ascbuild::smaller<uint64_t>(offset * sizeof(T) >> kPacking, address_.dataLen);
        return view;
    }
    template <class U>
    LocalTensor<U> ReinterpretCast() const {
        return ascbuild::bitCast<LocalTensor<U>>(*this);
    }

    // Ours, for the headers that implement the API.
    LocalTensor(TPosition position, uint8_t* address, uint32_t bytes, const ascbuild::Extent& extent)
        : address_(ascbuild::classic::addressOf(position, address, bytes, extent)) {}
    T* data() const { return element(0); }
    ascbuild::Extent extent() const { return ascbuild::classic::extentOf(address_); }

    TBuffAddr address_;

private:
    T* element(uint32_t index) const {
        ascbuild::refuseHalfBytes<T>();
        return reinterpret_cast<T*>(ascbuild::classic::viewOf(address_, index * sizeof(T))) + index;
    }

    TTagType tag_ = 0;
    uint32_t shape_ = 0;
};

template <class T>
class GlobalTensor {
    static constexpr int kPacking = ascbuild::classic::kPacking<T>;

public:
    using PrimType = T;

    void SetGlobalBuffer(T* address, uint64_t count = 0) {
        address_ = address;
        bufferSize_ = count;
    }
    // The toolkit's name: it moves the tensor on by that many elements.
    void SetAddr(uint64_t offset) { address_ += offset >> kPacking; }
    const T* GetPhyAddr() const { return address_; }
    T* GetPhyAddr(uint64_t offset) const { return address_ + (offset >> kPacking); }
    uint64_t GetSize() const { return bufferSize_; }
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
        view.SetGlobalBuffer(address_ + (offset >> kPacking), bufferSize_ - ascbuild::smaller(offset, bufferSize_));
        return view;
    }
    template <class U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> view;
        view.SetGlobalBuffer(reinterpret_cast<U*>(address_), (bufferSize_ * sizeof(T) >> kPacking) / sizeof(U)
                                                                 << ascbuild::classic::kPacking<U>);
        return view;
    }

    // Ours, for the headers that implement the API.
    T* data() const {
        ascbuild::refuseHalfBytes<T>();
        return address_;
    }

    T* address_ = nullptr;
    uint64_t bufferSize_ = 0;

private:
    uint32_t shape_ = 0;
};

}  // namespace AscendC

namespace ascbuild {

// UB from a place on, which is given as `bufferAddr` may be.
template <class T>
AscendC::LocalTensor<T> ubFrom(uint64_t place) {
    AscendC::LocalTensor<T> tensor;
    tensor.SetAddr({running->ubBytes, place, {}, static_cast<uint8_t>(AscendC::TPosition::VECCALC)});
    return tensor;
}

template <class T>
Space spaceOf(const AscendC::LocalTensor<T>& tensor) {
    return spaceAt(static_cast<AscendC::TPosition>(tensor.GetPosition()));
}

}  // namespace ascbuild
