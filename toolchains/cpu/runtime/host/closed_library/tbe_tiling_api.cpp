// CANN's tiling for the gradients of convolutions. No public source says what its results must satisfy.
#include <tbe_tiling_api.h>

#include <ascbuild/host/answer.h>

bool optiling::GetTbeTiling(gert::TilingContext*, Conv3dBackpropV2TBETilingData&, const OpTypeV2) {
    ascbuild::host::Unsupported("GetTbeTiling, the tiling of convolution gradients in CANN's closed library");
}
