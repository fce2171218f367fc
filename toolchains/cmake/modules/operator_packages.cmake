# The toolkit's `npu_op_*` functions, which msopgen's projects call. ascbuild finds, compiles and packages operators
# itself, so they only make the targets that a project gives its sources, include folders and definitions.

set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen")
set(ASCEND_COMPUTE_UNIT ascend910b CACHE STRING "The SoC families of an operator package")
set(ASCEND_PYTHON_EXECUTABLE python3 CACHE STRING "The Python that the toolkit's scripts use")
set(vendor_name customize CACHE STRING "The vendor of an operator package")

include_guard(GLOBAL)

function(_ascbuild_only_evaluated command)
    if(NOT ASCBUILD_EVALUATING)
        message(FATAL_ERROR
            "ascbuild does not implement ${command} for make. Build this project's operators with `ascbuild compile` "
            "or `ascbuild package`.")
    endif()
endfunction()

# CMake refuses a library with no sources, and those that the toolkit would generate are not there.
function(_ascbuild_host_library name)
    add_library(${name} OBJECT ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

function(npu_op_package name)
    _ascbuild_only_evaluated(npu_op_package)
    cmake_parse_arguments(given "" TYPE CONFIG ${ARGN})
    if(given_TYPE MATCHES "^(SHARED|STATIC)$")
        _ascbuild_host_library(${name})
    endif()
endfunction()

function(npu_op_library name kind)
    _ascbuild_only_evaluated(npu_op_library)
    cmake_parse_arguments(given "" "" CONFIG ${ARGN})
    _ascbuild_host_library(${name} ${given_UNPARSED_ARGUMENTS})
endfunction()

function(npu_op_device_tiling_library name kind)
    _ascbuild_only_evaluated(npu_op_device_tiling_library)
    _ascbuild_host_library(${name})
endfunction()

# What these are given is read from CMake's trace of the calls.
foreach(_name code_gen kernel_library kernel_options kernel_sources package_add)
    function(npu_op_${_name})
        _ascbuild_only_evaluated("the npu_op functions")
    endfunction()
endforeach()
