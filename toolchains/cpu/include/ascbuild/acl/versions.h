// Tiling code asks this too, and links no runtime.
#pragma once

#include <ascbuild/acl/runtime.h>

// No package of CANN's is installed. Kernels agree, since they get no ASC_DEVKIT_MAJOR.
static inline aclError aclsysGetVersionNum(const char* package, int32_t* version) {
    return package && version ? ACL_ERROR_INVALID_FILE : ACL_ERROR_INVALID_PARAM;
}
