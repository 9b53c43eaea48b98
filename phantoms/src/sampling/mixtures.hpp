#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "endorange/phantoms/debye_fit.hpp"

namespace endorange {

/// How parts lie in relation to the electric field.
enum class Arrangement { side_by_side, in_series };

/// Numbers the mixtures of some pure materials, and mixtures of those, working out each one once.
class Mixtures {
 public:
  struct Part {
    std::uint32_t material;
    double amount;
  };

  /// The pure materials keep their positions as their numbers.
  explicit Mixtures(std::vector<PermittivitySpectrum> pure) : spectra_(std::move(pure)) {}

  [[nodiscard]] std::uint32_t mix(Arrangement arrangement, std::span<const Part> parts);

  [[nodiscard]] std::uint32_t mix(Arrangement arrangement, const Part& first, const Part& second) {
    return first.material == second.material ? first.material : mix(arrangement, std::array{first, second});
  }

  [[nodiscard]] const PermittivitySpectrum& spectrum(std::uint32_t material) const {
    return spectra_[material];
  }

 private:
  using Recipe = std::vector<std::pair<std::uint32_t, long>>;

  std::vector<PermittivitySpectrum> spectra_;
  std::map<std::pair<Arrangement, Recipe>, std::uint32_t> numbers_;
};

}  // namespace endorange
