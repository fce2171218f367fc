# The flags and rules of the language ASC, which the toolkit's documented CMAKE_ASC_* variables steer.

include(CMakeCommonLanguageInclude)

# There is one simulator, so the three modes build the same program.
if(CMAKE_ASC_RUN_MODE AND NOT CMAKE_ASC_RUN_MODE MATCHES "^(npu|cpu|sim)$")
    message(FATAL_ERROR "CMAKE_ASC_RUN_MODE is '${CMAKE_ASC_RUN_MODE}'. Choose npu, cpu or sim.")
elseif(NOT CMAKE_ASC_RUN_MODE)
    set(CMAKE_ASC_RUN_MODE npu)
endif()
if(NOT CMAKE_ASC_STANDARD)
    set(CMAKE_ASC_STANDARD 17)
elseif(NOT CMAKE_ASC_STANDARD MATCHES "^[0-9]+$")
    message(FATAL_ERROR "CMAKE_ASC_STANDARD is '${CMAKE_ASC_STANDARD}'. Give a number, such as 17.")
endif()

string(PREPEND CMAKE_ASC_FLAGS_INIT "$ENV{ASCFLAGS} ")
string(APPEND CMAKE_ASC_FLAGS_DEBUG_INIT " -O0 -g")
string(APPEND CMAKE_ASC_FLAGS_RELEASE_INIT " -O3 -DNDEBUG")
cmake_initialize_per_config_variable(CMAKE_ASC_FLAGS "Flags for Ascend C sources")

string(PREPEND CMAKE_ASC_FLAGS "-std=c++${CMAKE_ASC_STANDARD} ")
if(CMAKE_ASC_ENABLE_SIMT)
    string(APPEND CMAKE_ASC_FLAGS " --enable-simt")
endif()
if(CMAKE_ASC_ARCHITECTURES)
    string(APPEND CMAKE_ASC_FLAGS " --npu-arch=${CMAKE_ASC_ARCHITECTURES}")
endif()

set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_INCLUDE_FLAG_ASC -I)
set(CMAKE_ASC_COMPILE_OPTIONS_PIC -fPIC)
set(CMAKE_SHARED_LIBRARY_SONAME_ASC_FLAG -Wl,-soname,)
foreach(_kind EXECUTABLE SHARED_LIBRARY)
    set(CMAKE_${_kind}_RUNTIME_ASC_FLAG -Wl,-rpath,)
    set(CMAKE_${_kind}_RUNTIME_ASC_FLAG_SEP :)
endforeach()
set(CMAKE_DEPFILE_FLAGS_ASC "-MD -MT <DEP_TARGET> -MF <DEP_FILE>")
set(CMAKE_ASC_DEPFILE_FORMAT gcc)
set(CMAKE_ASC_DEPENDS_USE_COMPILER TRUE)

set(_link "<CMAKE_ASC_COMPILER> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_ASC_COMPILE_OBJECT "<CMAKE_ASC_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c -x asc <SOURCE>")
set(CMAKE_ASC_LINK_EXECUTABLE "${_link}")
set(CMAKE_ASC_CREATE_SHARED_LIBRARY "${_link} -shared <SONAME_FLAG><TARGET_SONAME>")
set(CMAKE_ASC_CREATE_SHARED_MODULE "${_link} -shared")
set(CMAKE_ASC_CREATE_STATIC_LIBRARY "<CMAKE_AR> qcs <TARGET> <LINK_FLAGS> <OBJECTS>")

set(CMAKE_ASC_INFORMATION_LOADED 1)
