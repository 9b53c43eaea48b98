#pragma once

#include <string_view>

#include "endorange/solver/simulation.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// What this process may use: the least of its address-space limit and of its share, among the ranks on this
/// machine, of the machine's memory and of its control group's limit.
[[nodiscard]] double memory_limit_bytes();

/// Adds a fault at `place`, with both sizes, if `needed_bytes` is more than all ranks together may use.
void check_memory(double needed_bytes, const ModelSize& size, std::string_view place, std::string_view remedy,
                  std::vector<Fault>& faults);

/// Makes check_memory allow what a large cluster has, for planning a job that will run elsewhere.
void lift_memory_limit();

/// The most that this process has held so far.
[[nodiscard]] double peak_memory_bytes();

}  // namespace endorange
