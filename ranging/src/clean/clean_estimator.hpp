#pragma once

#include <memory>

#include "clean/height_calibration.hpp"
#include "endorange/ranging/clean.hpp"
#include "endorange/ranging/depth_curve.hpp"
#include "estimator/poynting_estimator.hpp"

namespace endorange {

/// Depth from CLEAN's arrival time, through a permittivity calibrated at known depths.
class CleanEstimator final : public PoyntingEstimator {
 public:
  CleanEstimator(const CleanSettings& settings, const ReceiverModel& receiver);

  void persist(ModelArchive& archive, std::size_t receivers) override;

  [[nodiscard]] PermittivityProfile permittivity() const;

 private:
  [[nodiscard]] std::size_t wanted_rows(std::size_t distinct_rows) const override;
  TrainingOutcome fit(std::span<const TrainingSweep> sweeps, RandomEngine& random) override;
  [[nodiscard]] std::vector<double> depths_m(std::span<const Reception> sweep) const override;
  [[nodiscard]] double tissue_path_m(const Reception& reception) const;

  CleanSettings settings_;
  Clean clean_;
  HeightCalibration heights_;
  std::vector<PermittivityPoint> points_;
  DepthCurve curve_;
};

[[nodiscard]] inline std::unique_ptr<Estimator> make_clean_estimator(EstimatorKind /*kind*/,
                                                                     const RangingSettings& settings,
                                                                     const ReceiverModel& receiver) {
  return std::make_unique<CleanEstimator>(settings.clean, receiver);
}

}  // namespace endorange
