# What `find_package(ASC)` finds in place of CANN's package: the language ASC, and the toolkit's functions.
# This folder also stands in for the toolkit's own, which older projects know as ASCEND_CANN_PACKAGE_PATH.

if(CMAKE_VERSION VERSION_LESS 3.20)
    message(FATAL_ERROR "ascbuild's ASC package needs CMake 3.20. One was installed beside the ascbuild program.")
endif()
cmake_policy(VERSION 3.20...4.0)

set(ASCBUILD_TOOLKIT "${CMAKE_CURRENT_LIST_DIR}" CACHE INTERNAL "")
set(ASCEND_CANN_PACKAGE_PATH "${ASCBUILD_TOOLKIT}" CACHE PATH "The toolkit's folder")
set(ENV{ASCEND_HOME_PATH} "${ASCBUILD_TOOLKIT}")
list(APPEND CMAKE_MODULE_PATH "${ASCBUILD_TOOLKIT}/modules")

include("${ASCBUILD_TOOLKIT}/modules/toolkit_libraries.cmake")
include("${ASCBUILD_TOOLKIT}/modules/kernel_libraries.cmake")
include("${ASCBUILD_TOOLKIT}/modules/operator_packages.cmake")
if(NOT ASCBUILD_EVALUATING)
    include("${ASCBUILD_TOOLKIT}/modules/simulator.cmake")
endif()
