endorange_module(postproc PUBLIC endorange::support PRIVATE OpenMP::OpenMP_CXX Boost::headers PkgConfig::highway Eigen3::Eigen)

# Highway has this file include itself.
set_source_files_properties(src/statistics/array_math.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
