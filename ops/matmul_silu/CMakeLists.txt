# For CANN's own build.
add_all_modules_sources(OPTYPE matmul_silu ACLNNTYPE aclnn)
