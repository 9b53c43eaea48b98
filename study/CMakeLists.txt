endorange_module(study
  PUBLIC endorange::simulation endorange::nlos
  PRIVATE OpenMP::OpenMP_CXX Boost::headers nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
