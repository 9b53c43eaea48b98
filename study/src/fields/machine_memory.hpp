#pragma once

#include <string_view>

#include "endorange/solver/simulation.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// Adds a fault at `place`, with both sizes, if `needed_bytes` is more than this process may use: the least
/// of the machine's memory, its control group's limit and its address-space limit.
void check_memory(double needed_bytes, const ModelSize& size, std::string_view place, std::string_view remedy,
                  std::vector<Fault>& faults);

/// The most that this process has held so far.
[[nodiscard]] double peak_memory_bytes();

}  // namespace endorange
