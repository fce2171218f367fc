# Stands above a project that cannot be CMake's top folder as it is, and lets it believe that it is.

cmake_minimum_required(VERSION 3.16)
project(ascbuild NONE)
if(ASCBUILD_GUARDED)
    include(guard.cmake)
endif()
if(ASCBUILD_LACKS_PROJECT)
    enable_language(C CXX)
    set(PROJECT_SOURCE_DIR "${ASCBUILD_PROJECT}")
    set(PROJECT_BINARY_DIR "${ascbuild_BINARY_DIR}/project")
endif()

# CMake sets these two anew in every folder, so they are mended as they are read.
set(_ascbuild_CMAKE_SOURCE_DIR "${ASCBUILD_PROJECT}")
set(_ascbuild_CMAKE_BINARY_DIR "${ascbuild_BINARY_DIR}/project")
macro(_ascbuild_pass_for_top name)
    set(${name} "${_ascbuild_${name}}")
endmacro()
variable_watch(CMAKE_SOURCE_DIR _ascbuild_pass_for_top)
variable_watch(CMAKE_BINARY_DIR _ascbuild_pass_for_top)

add_subdirectory("${ASCBUILD_PROJECT}" project)
