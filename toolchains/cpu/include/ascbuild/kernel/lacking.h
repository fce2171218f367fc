// On a SoC with neither vector registers nor SIMT threads, their names say so where the kernel uses them.
#pragma once

#define ASCBUILD_NO_REGISTERS _Pragma("GCC error \"this SoC has no register-level API; build this code for ascend950\"")
#define ASCBUILD_NO_THREADS _Pragma("GCC error \"this SoC has no SIMT threads; build this code for ascend950\"")

#define MicroAPI ASCBUILD_NO_REGISTERS MicroAPI
#define RegTensor ASCBUILD_NO_REGISTERS RegTensor
#define MaskReg ASCBUILD_NO_REGISTERS MaskReg
#define Simt ASCBUILD_NO_THREADS Simt
#undef __simt_vf__
#define __simt_vf__ ASCBUILD_NO_THREADS
