endorange_module(solver PUBLIC endorange::support PRIVATE OpenMP::OpenMP_CXX PkgConfig::highway Boost::headers)
