// The kernel of Sinh on ascend910b, in the classic form: copy in, compute, copy out.
// The three stages run on different units at once. The queues between them supply all the synchronisation.
#include "kernel_operator.h"

#include "arch22/sinh_tiling_data.h"
#include "arch22/sinh_tiling_key.h"
#include "sinh_compute.h"

namespace sinh_op {

constexpr uint32_t kChunk = 2048;

template <typename T>
class QueueKernel {
public:
    __aicore__ inline void Init(TPipe& pipe, GM_ADDR x, GM_ADDR y, uint32_t tile, uint8_t bufferCount) {
        x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        pipe.InitBuffer(inputs_, bufferCount, tile * sizeof(T));
        pipe.InitBuffer(outputs_, bufferCount, tile * sizeof(T));
        pipe.InitBuffer(scratch_, kScratchRows * kChunk * sizeof(float));
        if constexpr (sizeof(T) != sizeof(float)) {
            pipe.InitBuffer(wideX_, tile * sizeof(float));
            pipe.InitBuffer(wideY_, tile * sizeof(float));
        }
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t count) {
        LocalTensor<T> x = inputs_.AllocTensor<T>();
        DataCopyPad(x, x_[offset], Exactly(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
        inputs_.EnQue(x);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> x = inputs_.DeQue<T>();
        LocalTensor<T> y = outputs_.AllocTensor<T>();
        if constexpr (sizeof(T) == sizeof(float)) {
            SinhOfFloats(y, x, scratch_.Get<float>(), count);
        } else {
            Cast(wideX_.Get<float>(), x, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            SinhOfFloats(wideY_.Get<float>(), wideX_.Get<float>(), scratch_.Get<float>(), count);
            Cast(y, wideY_.Get<float>(), RoundMode::CAST_RINT, count);
        }
        outputs_.EnQue(y);
        inputs_.FreeTensor(x);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t count) {
        LocalTensor<T> y = outputs_.DeQue<T>();
        DataCopyPad(y_[offset], y, Exactly(count));
        outputs_.FreeTensor(y);
    }

private:
    // DataCopy moves whole 32-byte blocks, and would run past the end of a tensor. DataCopyPad counts bytes.
    __aicore__ static inline DataCopyExtParams Exactly(uint32_t count) {
        return DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    GlobalTensor<T> x_;
    GlobalTensor<T> y_;
    TQue<TPosition::VECIN, 1> inputs_;
    TQue<TPosition::VECOUT, 1> outputs_;
    TBuf<TPosition::VECCALC> scratch_;
    TBuf<TPosition::VECCALC> wideX_;
    TBuf<TPosition::VECCALC> wideY_;
};

}  // namespace sinh_op

// The template parameter is the tiling key's. The build defines DTYPE_X for each dtype variant.
template <uint32_t bufferCount>
__global__ __aicore__ void sinh(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(SinhQueueTilingData);
    GET_TILING_DATA_WITH_STRUCT(SinhQueueTilingData, split, tiling);

    AscendC::TPipe pipe;
    sinh_op::QueueKernel<DTYPE_X> kernel;
    kernel.Init(pipe, x, y, split.tile, bufferCount);

    const uint64_t begin = AscendC::GetBlockIdx() * split.perCore;
    const uint64_t end = begin + split.perCore < split.total ? begin + split.perCore : split.total;
    for (uint64_t offset = begin; offset < end; offset += split.tile) {
        const uint32_t count = end - offset < split.tile ? end - offset : split.tile;
        kernel.CopyIn(offset, count);
        kernel.Compute(count);
        kernel.CopyOut(offset, count);
    }
}
