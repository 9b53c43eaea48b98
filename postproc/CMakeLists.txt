endorange_module(postproc PUBLIC endorange::support PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen)
