endorange_module(phantoms
  PUBLIC endorange::solver
  PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen PNG::PNG PkgConfig::zip PkgConfig::nlopt)
