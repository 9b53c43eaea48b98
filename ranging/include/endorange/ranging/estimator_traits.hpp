#pragma once

#include "endorange/ranging/ranging_settings.hpp"

namespace endorange {

/// All that the code around an estimator needs to know of its kind.
struct EstimatorTraits {
  /// It takes E at all receivers together, and is scored on one answer with an interval. Otherwise it takes
  /// |E × H| at one offset, and is scored at each receiver.
  bool is_coherent = false;
  bool needs_shared_clock = false;  ///< With the implant, as a time of flight does.
  bool is_slow_to_train = false;    ///< It then uses all threads itself.
};

[[nodiscard]] const EstimatorTraits& traits_of(EstimatorKind kind);

}  // namespace endorange
