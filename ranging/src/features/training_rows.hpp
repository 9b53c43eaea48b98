#pragma once

#include <optional>
#include <vector>

#include "features/array_features.hpp"
#include "features/feature_rows.hpp"
#include "features/layered_correction.hpp"

namespace endorange {

/// Draws noisy features from some runs and from the bodies that derive from them, and from no others. Rows
/// come in a shuffled order that repeats, so any leading part is a fair sample. All arguments must outlive
/// it.
class TrainingRows {
 public:
  TrainingRows(const Measurements& measurements, const std::vector<std::size_t>& runs,
               const ReceiverList& receivers, const ArrayFeatures& features, const RangingSettings& settings);

  /// How many rows the runs are worth drawing, within the settings' limit.
  [[nodiscard]] std::size_t useful_count() const;

  [[nodiscard]] FeatureRows usual(std::size_t count, const Conditions& conditions) const;
  /// Of implants outside the runs' depths. None if nothing is known of the tissue.
  [[nodiscard]] FeatureRows beyond(std::size_t count, const Conditions& conditions) const;
  /// Under layers unlike the runs'. None unless those are exact.
  [[nodiscard]] FeatureRows atypical(std::size_t count, const Conditions& conditions) const;

 private:
  enum class Depths { own, beyond };
  [[nodiscard]] std::vector<std::size_t> derived(std::vector<std::size_t> MeasuredRun::*list) const;
  [[nodiscard]] double draw_shift_m(const MeasuredRun& run, Depths depths, RandomEngine& random) const;
  [[nodiscard]] FeatureRows draw(std::vector<std::size_t> runs, std::size_t count,
                                 const Conditions& conditions, Depths depths) const;

  const Measurements& measurements_;
  const std::vector<std::size_t>& runs_;
  const ReceiverList& receivers_;
  const ArrayFeatures& features_;
  const RangingSettings& settings_;
  std::vector<std::size_t> usual_;
  std::optional<LayeredCorrection> correction_;
};

}  // namespace endorange
