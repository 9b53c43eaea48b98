#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace endorange {

struct DealtGpu {
  std::size_t number = 0;   ///< Among those that the rank sees.
  std::size_t sharing = 0;  ///< The ranks that work on it, this one included.
};

/// The GPUs that `rank` works on. `seen` has the identities of those that each rank sees: ranks that see the
/// same ones divide them, and a rank that the launcher gave GPUs of its own keeps them all.
[[nodiscard]] std::vector<DealtGpu> deal_gpus(const std::vector<std::vector<std::string>>& seen, int rank);

}  // namespace endorange
