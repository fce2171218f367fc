# The toolkit's older way in, which a project includes after `project()`. SOC_VERSION names the chip.

include("${CMAKE_CURRENT_LIST_DIR}/../../../ASCConfig.cmake")

if(NOT DEFINED RUN_MODE)
    set(RUN_MODE npu)
elseif(RUN_MODE STREQUAL "cpu")
    include("${ASCBUILD_TOOLKIT}/tikicpulibConfig.cmake")
endif()
enable_language(ASC)
if(SOC_VERSION)
    string(APPEND CMAKE_ASC_FLAGS " --npu-soc=${SOC_VERSION}")
endif()
