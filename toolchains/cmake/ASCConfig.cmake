# What `find_package(ASC)` finds in place of CANN's package: the language ASC, and the toolkit's functions.
# This folder also stands in for the toolkit's own, which older projects know as ASCEND_CANN_PACKAGE_PATH.

cmake_policy(VERSION 3.16...4.0)

if(NOT "${CMAKE_CURRENT_LIST_DIR}/modules" IN_LIST CMAKE_MODULE_PATH)
    list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/modules")
endif()
if(NOT DEFINED ENV{ASCEND_HOME_PATH})
    set(ENV{ASCEND_HOME_PATH} "${CMAKE_CURRENT_LIST_DIR}")
endif()
set(ASCEND_CANN_PACKAGE_PATH "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The toolkit's folder")

include("${CMAKE_CURRENT_LIST_DIR}/modules/kernel_libraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/operator_packages.cmake")
