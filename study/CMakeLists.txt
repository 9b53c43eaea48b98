endorange_module(study
  PUBLIC endorange::report
  PRIVATE OpenMP::OpenMP_CXX Boost::headers nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_compile_definitions(endorange_study PRIVATE ENDORANGE_VERSION="${PROJECT_VERSION}")
