# The toolkit's older way in, which a project includes after `project()`. SOC_VERSION names the chip.

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...4.0)
get_filename_component(ASC_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${ASC_DIR}/ASCConfig.cmake")

if(NOT DEFINED RUN_MODE)
    set(RUN_MODE npu)
elseif(RUN_MODE STREQUAL "cpu")
    include("${ASC_DIR}/tikicpulibConfig.cmake")
endif()
if(SOC_VERSION AND NOT CMAKE_ASC_COMPILER_LOADED)
    set(ASCBUILD_SOC_VERSION "${SOC_VERSION}")
endif()
enable_language(ASC)
cmake_policy(POP)
