#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/localization/fix.hpp"
#include "endorange/localization/localization_settings.hpp"
#include "endorange/postproc/statistics/sample_statistics.hpp"
#include "endorange/support/field_maps.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// One fix of a known implant. Without an answer it stands at the constant guess, and is scored there.
struct TestedFix {
  std::size_t body = 0;
  Vec3 true_m{};
  double depth_m = 0;  ///< Of the truth, measured as a Fix's is.
  Fix fix{};

  [[nodiscard]] double error_m() const;

  [[nodiscard]] double depth_error_m() const { return fix.depth_m - depth_m; }
};

struct PositionScore {
  std::string estimator;
  std::vector<TestedFix> fixes{};
  SampleStatistics distance_mm{};
  SampleStatistics depth_mm{};
  double refused = 0;                ///< A share, as is the next.
  std::optional<double> coverage{};  ///< A refusal counts as a miss.
  std::optional<double> median_radius_m{};
};

struct PositionCurvePoint {
  std::size_t receivers = 0;
  double sent_energy_j = 0;
  ErrorScore distance_mm{};
  double refused = 0;
};

struct LinkPoint {
  Vec3 position_m{};
  double margin_db = 0;  ///< Above the signal that a fix needs, for the median direction.
};

struct PositionTests {
  /// On scattered positions: maps, multilateration, signal_strength and constant_guess.
  std::vector<PositionScore> scores{};
  std::vector<PositionScore> track_scores{};  ///< maps and tracked; empty without a track.
  std::vector<PositionCurvePoint> by_receivers{}, by_energy{};
  std::vector<LinkPoint> link{};  ///< Spread over the region.
  double share_with_signal = 0;   ///< Of the region and all directions.
  double fix_s = 0;               ///< The median time of one.
  std::vector<Fix> recorded{};    ///< One for each of the given traces.
};

/// Scores each of two or more bodies with an estimator that was calibrated on the others. Runs on OpenMP's
/// threads, which change only `fix_s`.
[[nodiscard]] PositionTests test_positions(FieldMaps maps, std::span<const TestBody> bodies,
                                           const LocalizationSettings& settings,
                                           std::span<const Traces> recorded = {},
                                           const std::function<void(double fraction)>& on_progress = {});

}  // namespace endorange
