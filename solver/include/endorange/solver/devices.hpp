#pragma once

#include <string>
#include <vector>

#include "endorange/solver/grid.hpp"

namespace endorange {

/// The single devices that the user's choice stands for: "cpu"; "cuda:N"; or "cuda", for all GPUs.
/// "emulated" stands for two devices that run the GPU's kernels on the host, slowly, for tests.
/// Throws InputError if there are none, with the cause.
[[nodiscard]] std::vector<std::string> list_devices(const std::string& choice);

/// Throws InputError unless `choice` could name devices on some machine that this program runs on.
void check_device_choice(const std::string& choice);

/// The same in all processes for one GPU, whatever number each knows it by. It does not open the GPU.
[[nodiscard]] std::string gpu_identity(const std::string& device);

struct GpuFacts {
  std::string model;
  double free_bytes = 0;
};

/// Of a listed device other than "cpu". Throws InputError if it cannot run this program's kernels.
[[nodiscard]] GpuFacts gpu_facts(const std::string& device);

/// What a GPU needs for a simulation that takes `cpu_bytes` on the CPU.
[[nodiscard]] double gpu_memory_bytes(const Index3& shape, double cpu_bytes);

/// Bytes read plus bytes written in a second, by a large copy within the GPU's memory.
[[nodiscard]] double gpu_copy_bytes_per_s(const std::string& device);

}  // namespace endorange
