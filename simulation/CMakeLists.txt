endorange_module(simulation
  PUBLIC endorange::phantoms endorange::postproc
  PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen)
