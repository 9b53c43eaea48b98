#include "bindings.hpp"
#include "endorange/support/version.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace endorange;
  translate_errors();
  module.attr("version") = program_version();
  bind_stages(module);
  bind_tables(module);
  bind_results(module);
}
