message(FATAL_ERROR "ascbuild does not implement the AI CPU, which find_package(AICPU) asks for")
