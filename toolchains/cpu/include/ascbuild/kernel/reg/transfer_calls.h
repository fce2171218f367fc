// The load and store overloads. They go by two generations of names, so api.h includes this file once for each,
// with ASCBUILD_NAME(current, earlier) picking the name.

namespace AscendC::Reg {

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst, T* src, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    load<dist>(dst, bytesAt(src), site);
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst, T*& src, int32_t stride, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    load<dist>(dst, step<postMode>(src, stride * int64_t{sizeof(T)}), site);
}

template <class T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst, T* src, AddrReg offset, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    load<dist>(dst, bytesAt(src, offset.bytes), site);
}

template <class T = DefaultType, LoadDist dist, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst0, U& dst1, T* src, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadPair<dist>(dst0, dst1, bytesAt(src), site);
}

template <class T = DefaultType, PostLiteral postMode, LoadDist dist, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst0, U& dst1, T*& src, int32_t stride,
                                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadPair<dist>(dst0, dst1, step<postMode>(src, stride * int64_t{sizeof(T)}), site);
}

template <class T = DefaultType, LoadDist dist, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst0, U& dst1, T* src, AddrReg offset,
                                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadPair<dist>(dst0, dst1, bytesAt(src, offset.bytes), site);
}

template <class T = DefaultType, DataCopyMode dataMode, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst, T* src, uint32_t blockStride, MaskReg& mask,
                                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadBlocks(dst, bytesAt(src), blockStride, mask, site);
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>
void ASCBUILD_NAME(LoadAlign, DataCopy)(U& dst, T*& src, uint32_t blockStride, uint32_t repeatStride, MaskReg& mask,
                                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadBlocks(dst, step<postMode>(src, repeatStride * ascbuild::kBlockBytes), blockStride, mask, site);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
void ASCBUILD_NAME(LoadAlign, DataCopy)(MaskReg& mask, T* src, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    mask = loadMask<dist>(bytesAt(src), site);
}

template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
void ASCBUILD_NAME(LoadAlign, DataCopy)(MaskReg& mask, T*& src, int32_t bytes,
                                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    mask = loadMask<dist>(step<postMode>(src, bytes), site);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
void ASCBUILD_NAME(LoadAlign, DataCopy)(MaskReg& mask, T* src, AddrReg offset,
                                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    mask = loadMask<dist>(bytesAt(src, offset.bytes), site);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, U& src, MaskReg& mask, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    store<dist>(bytesAt(dst), src, mask, site);
}

template <class T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T*& dst, U& src, int32_t stride, MaskReg& mask,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    store<dist>(step<postMode>(dst, stride * int64_t{sizeof(T)}), src, mask, site);
}

template <class T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, U& src, AddrReg offset, MaskReg& mask,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    store<dist>(bytesAt(dst, offset.bytes), src, mask, site);
}

template <class T = DefaultType, StoreDist dist, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, U& src0, U& src1, MaskReg&,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storePair<dist>(bytesAt(dst), src0, src1, site);
}

template <class T = DefaultType, StoreDist dist, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, U& src0, U& src1, AddrReg offset, MaskReg&,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storePair<dist>(bytesAt(dst, offset.bytes), src0, src1, site);
}

template <class T = DefaultType, DataCopyMode dataMode, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, U& src, uint32_t blockStride, MaskReg& mask,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storeBlocks(bytesAt(dst), src, blockStride, mask, site);
}

template <class T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, class U>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T*& dst, U& src, uint32_t blockStride, uint32_t repeatStride, MaskReg& mask,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storeBlocks(step<postMode>(dst, repeatStride * ascbuild::kBlockBytes), src, blockStride, mask, site);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, MaskReg& mask, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storeMask<dist>(bytesAt(dst), mask, site);
}

template <class T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T*& dst, MaskReg& mask, int32_t bytes,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storeMask<dist>(step<postMode>(dst, bytes), mask, site);
}

template <class T, MaskDist dist = MaskDist::DIST_NORM>
void ASCBUILD_NAME(StoreAlign, DataCopy)(T* dst, MaskReg& mask, AddrReg offset,
                                         ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storeMask<dist>(bytesAt(dst, offset.bytes), mask, site);
}

template <class T>
void ASCBUILD_NAME(LoadUnAlignPre, DataCopyUnAlignPre)(UnalignReg& ureg, T*, AddrReg = {}) {
    ureg.prepared = true;
}

template <class T = DefaultType, class U>
void ASCBUILD_NAME(LoadUnAlign, DataCopyUnAlign)(U& dst, UnalignReg& ureg, T* src,
                                                 ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadUnaligned(dst, ureg, bytesAt(src), site);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
void ASCBUILD_NAME(LoadUnAlign, DataCopyUnAlign)(U& dst, UnalignReg& ureg, T*& src, uint32_t stride,
                                                 ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "this call takes only POST_MODE_UPDATE");
    loadUnaligned(dst, ureg, step<postMode>(src, stride * int64_t{sizeof(T)}), site);
}

template <class T = DefaultType, class U>
void ASCBUILD_NAME(LoadUnAlign, DataCopyUnAlign)(U& dst, UnalignReg& ureg, T*& src, AddrReg& offset, uint32_t,
                                                 ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    loadUnaligned(dst, ureg, bytesAt(src, offset.bytes), site);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
void ASCBUILD_NAME(StoreUnAlign, DataCopyUnAlign)(T*& dst, U& src, UnalignReg& ureg, uint32_t count,
                                                  ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "this call takes only POST_MODE_UPDATE");
    storeUnaligned(step<postMode>(dst, count * sizeof(T)), src, count * sizeof(T), ureg, site);
}

template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
void ASCBUILD_NAME(StoreUnAlign, DataCopyUnAlign)(T*& dst, U& src, UnalignReg& ureg, AddrReg& offset,
                                                  ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    storeUnaligned(bytesAt(dst, offset.bytes), src, sizeof src.reg, ureg, site);
}

// Appends what the last Squeeze kept, at the offset in the AR register.
template <class T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, class U>
void ASCBUILD_NAME(StoreUnAlign, DataCopyUnAlign)(T* dst, U& src, UnalignReg& ureg,
                                                  ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    SqueezeState& state = ascbuild::coreState<SqueezeState>();
    storeUnaligned(bytesAt(dst, state.storedBytes), src, state.squeezedBytes, ureg, site);
    state.storedBytes += postMode == PostLiteral::POST_MODE_UPDATE ? state.squeezedBytes : 0;
}

template <class T>
void ASCBUILD_NAME(StoreUnAlign, DataCopyUnAlign)(T*& dst, MaskReg& mask, UnalignReg& ureg,
                                                  ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    uint8_t packed[ascbuild::kVectorBytes / 8 / sizeof(T)];
    packBits(packed, mask, sizeof(T));
    writeUnaligned(step<PostLiteral::POST_MODE_UPDATE>(dst, sizeof packed), packed, sizeof packed, ureg, site);
}

template <class T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>
void ASCBUILD_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*& dst, UnalignReg& ureg, int32_t stride,
                                                          ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    flushHeld(ureg, site);
    step<postMode>(dst, stride * int64_t{sizeof(T)});
}

template <class T>
void ASCBUILD_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*&, UnalignReg& ureg, AddrReg&,
                                                          ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    flushHeld(ureg, site);
}

template <class T>
void ASCBUILD_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*, UnalignReg& ureg,
                                                          ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    flushHeld(ureg, site);
}

template <class T0 = DefaultType, class T1, class T2 = DefaultType, class S, class V>
void ASCBUILD_NAME(Gather, DataCopyGather)(S& dst, T1* base, V& index, MaskReg& mask,
                                           ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    gather(dst, base, index, mask, site);
}

template <class T = DefaultType, class U, class S>
void ASCBUILD_NAME(GatherB, DataCopyGatherB)(U& dst, T* base, S& offsets, MaskReg& mask,
                                             ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    gatherBlocks(dst, bytesAt(base), offsets, mask, site);
}

template <class T = DefaultType, class U = DefaultType, class S, class V>
void ASCBUILD_NAME(Scatter, DataCopyScatter)(T* base, S& src, V& index, MaskReg& mask,
                                             ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::reg;
    scatter(base, src, index, mask, site);
}

}  // namespace AscendC::Reg
