endorange_module(ranging
  PUBLIC endorange::postproc
  PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen PkgConfig::highway PkgConfig::nlopt)

# Highway has these files include themselves.
set_source_files_properties(src/network/dense_kernels.cpp src/network/product_kernel.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3)
