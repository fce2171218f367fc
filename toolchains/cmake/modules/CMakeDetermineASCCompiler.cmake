# Nothing is probed: the compiler is ours.

if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
    set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
if(ASCBUILD_EVALUATING)
    # It is never run.
    set(CMAKE_ASC_COMPILER "${CMAKE_COMMAND}")
else()
    set(CMAKE_ASC_COMPILER "${ASCBUILD_COMPILER}")
endif()
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
if(NOT CMAKE_AR)
    find_program(CMAKE_AR ar)
endif()

# CMake reads this file in place of the present one when it configures the folder again.
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" "
set(CMAKE_ASC_COMPILER [==[${CMAKE_ASC_COMPILER}]==])
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
set(CMAKE_ASC_COMPILER_LOADED 1)
# Above that of C++, since only our compiler takes the link options that are meant for bisheng.
set(CMAKE_ASC_LINKER_PREFERENCE 40)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS [==[${CMAKE_ASC_SOURCE_FILE_EXTENSIONS}]==])
")
