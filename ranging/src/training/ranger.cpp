#include "training/ranger.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "endorange/postproc/statistics/scores.hpp"
#include "endorange/support/parallel.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

RandomEngine ranger_stream(const RangingSettings& settings, const Fold& fold) {
  return random_stream(settings.seed,
                       {static_cast<std::uint64_t>(Stream::estimator),
                        static_cast<std::uint64_t>(fold.protocol), static_cast<std::uint64_t>(fold.number)});
}

Fold without_validating_runs(Fold fold) {
  for (std::vector<Role>& roles : fold.roles) std::ranges::replace(roles, Role::validate, Role::test);
  return fold;
}

/// As many as are quick to draw.
std::size_t calibration_rows(const std::vector<ComponentSet>& components) {
  std::size_t spectra = 0;
  for (const ComponentSet& set : components) spectra += set.count();
  return std::clamp<std::size_t>(100'000 / std::max<std::size_t>(spectra, 1), 200, 4000);
}

/// A few bodies show the spread of errors poorly, as a few samples do that of a normal distribution.
double allowance_for_few(std::size_t anatomies) {
  constexpr double normal_quantile = 1.6449;
  if (anatomies == 0) return 1;
  return quantile(boost::math::students_t(static_cast<double>(anatomies)), 0.95) / normal_quantile;
}

}  // namespace

Ranger::Ranger(EstimatorKind kind, RangingSettings settings, const ReceiverModel& model,
               ReceiverList receivers)
    : kind_(kind),
      settings_(std::move(settings)),
      receivers_(std::move(receivers)),
      estimator_(make_estimator(kind, settings_, model)),
      check_(model) {
  if (traits_of(kind).is_coherent) return;
  // So that a laboratory's data, which have one channel for each receiver and no z, can be checked too.
  settings_.gp.polarizations = Polarizations::one;
  ignore_z();
}

TrainingOutcome Ranger::fit(const Training& training, bool with_check) {
  const std::vector<std::size_t> runs = training.fold.untested_runs();
  trained_ = {training.measurements.runs()[runs.front()].depth_m,
              training.measurements.runs()[runs.back()].depth_m};
  RandomEngine random = ranger_stream(settings_, training.fold);
  const TrainingOutcome outcome = estimator_->train(training, random);
  extrapolates_ = outcome.extrapolates;
  components_ = estimator_->components(receivers_.size());
  if (with_check) check_.train(training, settings_, random);
  return outcome;
}

TrainingOutcome Ranger::train(const Measurements& measurements, const Fold& fold,
                              const Conditions& conditions, Thoroughness thoroughness) {
  const Training on_all{measurements, fold, receivers_, conditions, thoroughness, knows_z_};
  if (thoroughness == Thoroughness::quick) return fit(on_all, false);
  const Fold fitted = without_validating_runs(fold);
  const TrainingOutcome outcome =
      fit({measurements, fitted, receivers_, conditions, thoroughness, knows_z_}, true);
  calibrate(measurements, fold, conditions);
  // With the interval calibrated, it trains again on the validating runs too: if that is quick, or if they
  // are one body of very few.
  const bool few_bodies = fold.validating_anatomies == 1;
  if (fold.runs_that(Role::validate).empty() || (traits_of(kind_).is_slow_to_train && !few_bodies))
    return outcome;
  return fit(on_all, few_bodies);
}

// Split conformal prediction. If no run can be set aside, nothing is known of the error.
void Ranger::calibrate(const Measurements& measurements, const Fold& fold, const Conditions& conditions) {
  constexpr double coverage = 0.9;
  std::vector<std::size_t> runs = fold.runs_that(Role::validate);
  if (runs.empty()) {
    runs = fold.runs_that(Role::fit);
    least_reach_m_ = trained_.high_m - trained_.low_m;
  }
  const std::size_t wanted = calibration_rows(components_);
  const std::size_t draws = 2 * ((wanted + 2 * runs.size() - 1) / (2 * runs.size()));
  std::vector<double> ratios(draws * runs.size());
  Eigen::MatrixXf features(check_.features().count(), ratios.size());
  parallel_for(ratios.size(), [&](std::size_t i) {
    const std::size_t run = runs[i / draws];
    const Observation observation = observe(
        measurements, run,
        {.stream = Stream::calibration_noise, .draw = static_cast<int>(i % draws), .conditions = conditions});
    const DepthEstimate found = estimate(observation);
    ratios[i] = std::abs(found.depth_m - measurements.runs()[run].depth_m) / found.spread_m;
    features.col(static_cast<Eigen::Index>(i)) = check_.features()(observation).features;
  });
  std::ranges::sort(ratios);
  spreads_in_interval_ = sorted_quantile(ratios, coverage) * allowance_for_few(fold.validating_anatomies);
  check_.calibrate(features, runs.size());
}

RangeAnswer Ranger::answer(const Observation& observation) const {
  const DepthEstimate found = estimate(observation);
  const double reach_m = std::max(spreads_in_interval_ * found.spread_m, least_reach_m_);
  const double margin_m = (trained_.high_m - trained_.low_m) / 20 + (extrapolates_ ? reach_m : 0);
  const double beyond_m =
      std::abs(found.depth_m - std::clamp(found.depth_m, trained_.low_m, trained_.high_m));
  RangeFlag flag = check_.flag_for(observation);
  if (flag == RangeFlag::none && !(beyond_m < margin_m)) flag = RangeFlag::unfamiliar;
  return {
      .depth_m = found.depth_m, .interval = {found.depth_m - reach_m, found.depth_m + reach_m}, .flag = flag};
}

void Ranger::persist(ModelArchive& archive) {
  archive.numbers("interval/spreads_and_trained_depths_m", spreads_in_interval_, trained_.low_m,
                  trained_.high_m);
  if (const std::string name = "interval/least_reach_m_and_extrapolates";
      !archive.reading() || archive.has(name)) {
    archive.numbers(name, least_reach_m_, extrapolates_);
  } else {
    extrapolates_ = !traits_of(kind_).is_coherent;
  }
  check_.persist(archive, receivers_.size());
  estimator_->persist(archive, receivers_.size());
  components_ = estimator_->components(receivers_.size());
  const std::vector<ComponentSet> checked = check_.features().components(receivers_.size());
  ModelArchive::require(
      std::ranges::equal(checked, components_,
                         [](ComponentSet part, ComponentSet all) { return (part & all) == part; }),
      "features/channels");
}

}  // namespace endorange
