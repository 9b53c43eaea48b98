endorange_module(support PUBLIC fmt::fmt PRIVATE Boost::headers HDF5::HDF5 PkgConfig::fftw)
