endorange_module(solver PUBLIC endorange::support PRIVATE OpenMP::OpenMP_CXX PkgConfig::highway Boost::headers)

# Highway has this file include itself.
set_source_files_properties(src/cpu/row_kernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)
