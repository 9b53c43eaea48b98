#include "training/ranger.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "endorange/postproc/statistics/scores.hpp"
#include "endorange/support/parallel.hpp"
#include "endorange/support/random_choice.hpp"
#include "gp/training_rows.hpp"
#include "storage/archive.hpp"
#include "training/trial.hpp"

namespace endorange {
namespace {

constexpr std::size_t most_whitening_rows = 8000;
constexpr std::size_t most_quick_rows = 30'000;
/// Noise alone reaches this about once in a thousand times; a pulse needs some 12 dB over N₀ for it.
constexpr double least_pulse_share = 0.4;

RandomEngine ranger_stream(const RangingSettings& settings, const Fold& fold) {
  return random_stream(settings.seed,
                       {static_cast<std::uint64_t>(Stream::estimator),
                        static_cast<std::uint64_t>(fold.protocol), static_cast<std::uint64_t>(fold.number)});
}

Fold with_validating_runs_as(Role role, Fold fold) {
  for (std::vector<Role>& roles : fold.roles) std::ranges::replace(roles, Role::validate, role);
  return fold;
}

/// A few bodies show the spread of errors poorly, as a few samples do that of a normal distribution.
double allowance_for_few(std::size_t anatomies) {
  constexpr double normal_quantile = 1.6449;
  if (anatomies == 0) return 1;
  return quantile(boost::math::students_t(static_cast<double>(anatomies)), 0.95) / normal_quantile;
}

}  // namespace

ReceiverList array_for(EstimatorKind kind, const Measurements& measurements) {
  if (kind != EstimatorKind::gp) return deal_into_sweeps(measurements.offsets().front()).front();
  ReceiverList receivers;
  for (const ReceiverList& at_offset : measurements.offsets())
    receivers.insert(receivers.end(), at_offset.begin(), at_offset.end());
  return receivers;
}

Ranger::Ranger(EstimatorKind kind, RangingSettings settings, const ReceiverModel& model,
               ReceiverList receivers)
    : kind_(kind),
      settings_(std::move(settings)),
      model_(model),
      receivers_(std::move(receivers)),
      features_(model),
      estimator_(kind == EstimatorKind::gp ? nullptr : make_estimator(kind, settings_, model)) {}

void Ranger::choose_components() {
  components_ =
      estimator_ ? std::vector(receivers_.size(), all_components) : features_.components(receivers_.size());
}

TrainingEffort Ranger::train_estimator(const Measurements& measurements, const Fold& fold,
                                       const Conditions& conditions) {
  RandomEngine random = ranger_stream(settings_, fold);
  estimator_ = make_estimator(kind_, settings_, model_);
  return estimator_->train(training_sweeps(measurements, fold, receivers_, *estimator_, conditions), random);
}

TrainingEffort Ranger::fit(const Measurements& measurements, const Fold& fold, const Conditions& conditions,
                           Thoroughness thoroughness) {
  constexpr std::size_t rows_for_one_beyond = 12, rows_for_one_odd = 6;
  const bool quick = thoroughness == Thoroughness::quick;
  const std::vector<std::size_t> fitting = fold.runs_that(Role::fit);
  trained_ = {measurements.runs()[fitting.front()].depth_m, measurements.runs()[fitting.back()].depth_m};
  features_.adapt(measurements, fitting, receivers_,
                  estimator_ ? Polarizations::one : settings_.gp.polarizations);
  if (estimator_ || !knows_z_) features_.ignore_z();
  choose_components();
  if (estimator_ && quick) return train_estimator(measurements, fold, conditions);

  const TrainingRows source(measurements, fitting, receivers_, features_, settings_);
  std::size_t count = std::min<std::size_t>(source.useful_count(), settings_.gp.max_training_rows);
  if (quick || estimator_) count = std::min(count, most_quick_rows);
  FeatureRows rows = source.usual(count, conditions);
  if (!quick) familiarity_.fit(rows);
  extrapolates_ = estimator_ != nullptr;
  if (estimator_) return train_estimator(measurements, with_validating_runs_as(Role::test, fold), conditions);

  RandomEngine random = ranger_stream(settings_, fold);
  const std::uint64_t seed = random();
  if (!quick) {
    if (const FeatureRows odd = source.odd(count / rows_for_one_odd, conditions); odd.runs > 0)
      oddity_.train(rows, odd, random);
    const FeatureRows beyond = source.beyond(count / rows_for_one_beyond, conditions);
    extrapolates_ = beyond.depths_m.size() > 0;
    rows.append(beyond);
  }
  const TrainingEffort effort{.rows = static_cast<int>(rows.depths_m.size()),
                              .iterations = FeatureNetwork::epochs};
  Conditions in_time = conditions;
  in_time.errors.clock_offset_s = 0;
  gp_.train(std::move(rows), source.usual(std::min(count, most_whitening_rows), in_time), quick ? 1 : 2,
            seed);
  return effort;
}

TrainingEffort Ranger::train(const Measurements& measurements, const Fold& fold, const Conditions& conditions,
                             Thoroughness thoroughness) {
  const TrainingEffort effort = fit(measurements, fold, conditions, thoroughness);
  if (thoroughness == Thoroughness::quick) return effort;
  calibrate(measurements, fold, conditions);
  if (fold.runs_that(Role::validate).empty()) return effort;
  // The paper's estimators are quick to train again, and short of depths.
  if (estimator_) return train_estimator(measurements, fold, conditions);
  if (fold.validating_anatomies != 1) return effort;
  // Of so few bodies none can be spared.
  const Fold all = with_validating_runs_as(Role::fit, fold);
  return fit(measurements, all, conditions, thoroughness);
}

// Split conformal prediction. If no run can be set aside, nothing is known of the error.
void Ranger::calibrate(const Measurements& measurements, const Fold& fold, const Conditions& conditions) {
  constexpr double coverage = 0.9;
  std::vector<std::size_t> runs = fold.runs_that(Role::validate);
  if (runs.empty()) {
    runs = fold.runs_that(Role::fit);
    least_reach_m_ = trained_.high_m - trained_.low_m;
  }
  const std::size_t wanted = estimator_ ? 200 : 4000;
  const std::size_t draws = 2 * ((wanted + 2 * runs.size() - 1) / (2 * runs.size()));
  std::vector<double> ratios(draws * runs.size());
  Eigen::MatrixXf features(features_.count(), ratios.size());
  parallel_for(ratios.size(), [&](std::size_t i) {
    const std::size_t run = runs[i / draws];
    const Observation observation = observe(
        measurements, run,
        {.stream = Stream::calibration_noise, .draw = static_cast<int>(i % draws), .conditions = conditions});
    const DepthBelief belief = believe(observation);
    ratios[i] = std::abs(belief.depth_m - measurements.runs()[run].depth_m) / belief.spread_m;
    features.col(static_cast<Eigen::Index>(i)) = features_(observation).features;
  });
  std::ranges::sort(ratios);
  spreads_in_interval_ = sorted_quantile(ratios, coverage) * allowance_for_few(fold.validating_anatomies);
  familiarity_.calibrate(features, runs.size());
  oddity_.calibrate(features, runs.size());
}

DepthBelief Ranger::believe(const Observation& observation) const {
  if (!estimator_) return gp_.believe(features_(observation).features);
  std::vector<Reception> sweep;
  for (const ObservedReceiver& receiver : observation) sweep.push_back(reception_of(receiver, model_));
  if (estimator_->has_memory()) return {estimator_->depth_m(sweep), 1};
  std::vector<double> depths_m;
  depths_m.reserve(sweep.size());
  for (const Reception& reception : sweep) depths_m.push_back(estimator_->depth_m({&reception, 1}));
  std::ranges::sort(depths_m);
  return {sorted_quantile(depths_m, 0.5), 1};
}

RangeAnswer Ranger::answer(const Observation& observation) const {
  const DepthBelief belief = believe(observation);
  const double reach_m = std::max(spreads_in_interval_ * belief.spread_m, least_reach_m_);
  RangeAnswer result{.depth_m = belief.depth_m,
                     .interval = {belief.depth_m - reach_m, belief.depth_m + reach_m}};
  const ArrayFeatures::Values values = features_(observation);
  const double margin_m = (trained_.high_m - trained_.low_m) / 20 + (extrapolates_ ? reach_m : 0);
  if (!(values.pulse_share >= least_pulse_share)) {
    result.flag = RangeFlag::no_signal;
  } else if (!familiarity_.knows(values.features) || oddity_.is_odd(values.features) ||
             !(std::abs(belief.depth_m - std::clamp(belief.depth_m, trained_.low_m, trained_.high_m)) <
               margin_m)) {
    result.flag = RangeFlag::unfamiliar;
  }
  return result;
}

void Ranger::persist(ModelArchive& archive) {
  archive.numbers("interval/spreads_and_trained_depths_m", spreads_in_interval_, trained_.low_m,
                  trained_.high_m);
  if (const std::string name = "interval/least_reach_m_and_extrapolates";
      !archive.reading() || archive.has(name)) {
    archive.numbers(name, least_reach_m_, extrapolates_);
  } else {
    extrapolates_ = estimator_ != nullptr;
  }
  features_.persist(archive, receivers_.size());
  choose_components();
  familiarity_.persist(archive, features_.count());
  oddity_.persist(archive, features_.count());
  if (estimator_) {
    estimator_->persist(archive);
  } else {
    gp_.persist(archive, features_.count());
  }
}

}  // namespace endorange
