#include "gp/gp_estimator.hpp"

#include <algorithm>
#include <utility>

#include "features/training_rows.hpp"
#include "gp/network_ensemble.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

class GpEstimator final : public Estimator {
 public:
  GpEstimator(RangingSettings settings, const ReceiverModel& receiver)
      : settings_(std::move(settings)), features_(receiver) {}

  TrainingOutcome train(const Training& training, RandomEngine& random) override {
    constexpr std::size_t most_whitening_rows = 8000, most_quick_rows = 30'000, rows_for_one_beyond = 12;
    const bool quick = training.thoroughness == Thoroughness::quick;
    const std::vector<std::size_t> runs = training.fold.untested_runs();
    features_.adapt(training.measurements, runs, training.receivers, settings_.gp.polarizations);
    if (!training.knows_z) features_.ignore_z();
    const TrainingRows source(training.measurements, runs, training.receivers, features_, settings_);
    const std::size_t count =
        quick ? std::min(source.useful_count(), most_quick_rows) : source.useful_count();
    FeatureRows rows = source.usual(count, training.conditions);
    if (!quick) rows.append(source.beyond(count / rows_for_one_beyond, training.conditions));
    const TrainingOutcome outcome{.rows = static_cast<int>(rows.depths_m.size()),
                                  .iterations = FeatureNetwork::epochs,
                                  .extrapolates = static_cast<std::size_t>(rows.depths_m.size()) > count};
    Conditions in_time = training.conditions;
    in_time.errors.clock_offset_s = 0;
    ensemble_.train(std::move(rows), source.usual(std::min(count, most_whitening_rows), in_time),
                    quick ? 1 : 2, random());
    return outcome;
  }

  [[nodiscard]] std::vector<ComponentSet> components(std::size_t receivers) const override {
    return features_.components(receivers);
  }

  [[nodiscard]] DepthEstimate estimate(const Observation& observation) const override {
    return ensemble_.estimate(features_(observation).features);
  }

  void persist(ModelArchive& archive, std::size_t receivers) override {
    // Files of version 1 have one set of features, for the estimator and the flags.
    ModelArchive own = archive.reading() && !archive.has("gp/features") ? archive : archive.group("gp");
    features_.persist(own, receivers);
    ensemble_.persist(archive, features_.count());
  }

 private:
  RangingSettings settings_;
  ArrayFeatures features_;
  NetworkEnsemble ensemble_;
};

}  // namespace

std::unique_ptr<Estimator> make_gp_estimator(EstimatorKind /*kind*/, const RangingSettings& settings,
                                             const ReceiverModel& receiver) {
  return std::make_unique<GpEstimator>(settings, receiver);
}

}  // namespace endorange
