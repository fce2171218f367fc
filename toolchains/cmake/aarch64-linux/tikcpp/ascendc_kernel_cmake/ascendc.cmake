include("${CMAKE_CURRENT_LIST_DIR}/../../../compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake")
