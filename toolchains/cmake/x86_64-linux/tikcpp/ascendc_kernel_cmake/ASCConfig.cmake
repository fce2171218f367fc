include("${CMAKE_CURRENT_LIST_DIR}/../../../ASCConfig.cmake")
