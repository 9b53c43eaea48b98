#pragma once

#include <cstddef>
#include <vector>

#include "endorange/ranging/error_statistics.hpp"

namespace endorange {

/// What can be said of the score with the least RMSE. The first that holds counts.
enum class Verdict {
  flagged,                  ///< Every estimator flagged too many answers to be ranked.
  no_better_than_constant,  ///< It is not clearly below that of the constant guess.
  alone,                    ///< There is no other to rank it against.
  tied,
  more_receivers,  ///< It is clearly the least, but a rival uses fewer receivers.
  best
};

struct Standing {
  Verdict verdict = Verdict::alone;
  std::vector<const ErrorStatistics*> ranked;  ///< By RMSE; those with too many flags come last.
  std::size_t tied = 1;                        ///< How many of the first cannot be told apart.

  [[nodiscard]] const ErrorStatistics& leader() const { return *ranked.front(); }
};

/// Two RMSEs differ if they are further apart than their combined margins, and than 5 %, since the margins do
/// not cover the chance in a training.
[[nodiscard]] bool is_clearly_smaller(const ErrorScore& score, const ErrorScore& other);

/// `rivals` is not empty.
[[nodiscard]] Standing standing_of(std::vector<const ErrorStatistics*> rivals);

/// The one of `rivals` with the least RMSE, and few flags, when the implant's strength is unknown; or null.
[[nodiscard]] const ErrorStatistics* least_with_strength_error(std::vector<const ErrorStatistics*> rivals);

}  // namespace endorange
