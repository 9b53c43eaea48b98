endorange_module(nlos
  PUBLIC endorange::report
  PRIVATE OpenMP::OpenMP_CXX Boost::headers Eigen3::Eigen PkgConfig::nlopt nlohmann_json::nlohmann_json
          ${LIBSVM_LIBRARY})
target_include_directories(endorange_nlos SYSTEM PRIVATE ${LIBSVM_INCLUDE_DIR})
