#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace endorange {

struct BenchmarkResult {
  std::string workload;
  std::string instruction_set;
  std::int64_t cells = 0;
  std::int64_t steps = 0;
  double cell_updates_per_s = 0;
  double setup_s = 0;
  double peak_bytes_per_cell = 0;
};

/// Times "vacuum", "tissue", "tissue-flat" or "small" on the engine that studies use, with OpenMP's thread
/// count. `size` is in cells a side. Throws InputError, with the command's options as places.
[[nodiscard]] BenchmarkResult run_benchmark(const std::string& workload, std::int64_t steps,
                                            std::optional<int> size);

/// This machine's speed, from a trial of a fraction of a second on a small grid.
[[nodiscard]] double measure_cell_updates_per_s();

}  // namespace endorange
