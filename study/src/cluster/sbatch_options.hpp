#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace endorange {

/// The user's long options of sbatch, as each of the two jobs is to get them. A later one overrides an
/// earlier.
struct SbatchOptions {
  std::vector<std::string> array;   ///< With the request for GPUs.
  std::vector<std::string> report;  ///< Without what concerns GPUs, ranks or the array.
  std::optional<int> array_jobs{};  ///< If an option sets the array's size.
};

/// `gpus` are asked for unless the user asks for some. Exported SBATCH_ variables for GPUs and memory count
/// as options. Throws InputError unless a script can hold each option as it is.
[[nodiscard]] SbatchOptions deal_sbatch_options(std::span<const std::string> for_both,
                                                std::span<const std::string> for_report, int gpus);

[[nodiscard]] bool asks_for_memory(std::span<const std::string> options);

/// The exported variables that sbatch and its jobs must not see.
[[nodiscard]] std::vector<std::string> variables_to_withhold();

}  // namespace endorange
