endorange_module(ranging PUBLIC endorange::postproc PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen)
