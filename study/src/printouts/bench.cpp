#include "endorange/report/json_lines.hpp"
#include "endorange/simulation/benchmark.hpp"
#include "endorange/study/printouts.hpp"
#include "endorange/support/version.hpp"

namespace endorange {

Printout printout(const BenchmarkResult& result) {
  Json figures{{"peer", "endorange"},
               {"version", program_version()},
               {"workload", result.workload},
               {"cells", result.cells},
               {"steps", result.steps},
               {"mcells_per_s", rounded(result.cell_updates_per_s / 1e6, 1)},
               {"setup_s", rounded(result.setup_s, 2)},
               {"peak_bytes_per_cell", rounded(result.peak_bytes_per_cell, 1)},
               {"instruction_set", result.instruction_set}};
  if (result.halo) {
    figures["ranks"] = result.ranks;
    figures["halo_latency_us"] = rounded(result.halo->latency_s * 1e6, 1);
    figures["halo_gb_per_s"] = rounded(result.halo->bytes_per_s / 1e9, 2);
  }
  const std::string line = json_line(figures);
  return {line, line};
}

}  // namespace endorange
