#pragma once

#include <memory>

#include "endorange/support/ranks.hpp"

namespace endorange {

/// Carries bytes between all the ranks of a launch. It knows nothing of failures.
class Transport {
 public:
  struct Place {
    int rank = 0;
    int count = 1;
    int on_this_machine = 1;
    int cores_on_this_machine = 0;  ///< That any of those ranks may run on; 0 if unknown.
  };

  virtual ~Transport() = default;

  [[nodiscard]] virtual Place place() const = 0;
  [[nodiscard]] virtual std::vector<std::string> gather(const std::string& mine) = 0;
  virtual void merge(std::span<std::byte> bytes) = 0;
  virtual void swap_borders(const Ranks::Border& below, const Ranks::Border& above) = 0;
};

/// Null in a build without MPI, and if no MPI launcher started this process along with others.
[[nodiscard]] std::unique_ptr<Transport> connect_to_other_ranks();

}  // namespace endorange
