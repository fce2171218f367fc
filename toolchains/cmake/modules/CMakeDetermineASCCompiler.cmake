# Nothing is probed: the compiler is ours.

if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
    set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
set(CMAKE_ASC_COMPILER "${CMAKE_COMMAND}")
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
if(NOT CMAKE_AR)
    include(CMakeFindBinUtils)
endif()

# CMake reads this file in place of the present one when it configures the folder again.
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" "
set(CMAKE_ASC_COMPILER [==[${CMAKE_ASC_COMPILER}]==])
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS [==[${CMAKE_ASC_SOURCE_FILE_EXTENSIONS}]==])
")
