#pragma once

#include <string>
#include <vector>

#include "endorange/simulation/field_plan.hpp"

namespace endorange {

[[nodiscard]] double gpu_memory_bytes(const FieldPlanSummary& plan);

/// The devices that this process works on, of those that `choice` stands for. The ranks of a machine divide
/// its GPUs among themselves, so all ranks must call this. Throws InputError if there are none, or if a GPU
/// has less than `gpu_bytes` free.
[[nodiscard]] std::vector<std::string> choose_devices(const std::string& choice, double gpu_bytes);

/// Throws InputError, at `place`.
[[noreturn]] void refuse_shared_gpu_grid(const std::string& place);

}  // namespace endorange
