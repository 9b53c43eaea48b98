#pragma once

#include <cstddef>
#include <vector>

#include "endorange/ranging/ranging_settings.hpp"
#include "validation/measurements.hpp"

namespace endorange {

enum class Role : char { fit, validate, test };

/// One division of a study's rows.
struct Fold {
  Protocol protocol = Protocol::random_split;
  int number = 0;
  int test_draws = 1;
  std::vector<std::vector<Role>> roles;  ///< By run and receiver.
};

/// None if the study is too small for the protocol. No field is looked at.
[[nodiscard]] std::vector<Fold> make_folds(Protocol protocol, const Measurements& measurements,
                                           const RangingSettings& settings);

[[nodiscard]] StudySize size_of(const Measurements& measurements);

}  // namespace endorange
