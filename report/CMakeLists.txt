endorange_module(report
  PUBLIC endorange::phantoms endorange::localization
  PRIVATE OpenMP::OpenMP_CXX Boost::headers mustache nlohmann_json::nlohmann_json)
endorange_embed_text(endorange_report ${CMAKE_CURRENT_SOURCE_DIR}/templates/report.html)
