#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "gpu/kernels.hpp"

namespace endorange::gpu {

/// Memory, and something that runs kernels on it. Calls take effect in order, and may come from any thread.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// Zeros; null if they do not fit.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  /// Either place may be the host's. A copy to the host returns when it is there.
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  /// Need not wait for the kernel.
  virtual void run(const Kernel& kernel) const = 0;
};

/// As list_devices() names it. Throws InputError.
[[nodiscard]] std::unique_ptr<Device> open_device(const std::string& name);

/// Runs the kernels on the host: the threads in order, or for an odd `number` in reverse.
[[nodiscard]] std::unique_ptr<Device> make_emulated_device(int number);

[[nodiscard]] bool has_cuda();

struct CudaCensus {
  int gpus = 0;
  std::string problem;  ///< If there are none.
  std::string remedy;
};
[[nodiscard]] CudaCensus count_cuda_devices();
/// The bytes of its UUID.
[[nodiscard]] std::string cuda_device_uuid(int number);
/// Throws std::runtime_error if the GPU is busy, or if this program has no code for it.
[[nodiscard]] std::unique_ptr<Device> make_cuda_device(int number);

}  // namespace endorange::gpu
