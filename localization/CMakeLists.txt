endorange_module(localization
  PUBLIC endorange::ranging
  PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen)
