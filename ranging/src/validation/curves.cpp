#include "validation/curves.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/postproc/statistics/scores.hpp"
#include "endorange/support/parallel.hpp"
#include "training/ranger.hpp"

namespace endorange {
namespace {

/// How the spectrum changes per metre of depth: a regression over all runs, at the first receiver.
struct DepthRates {
  std::vector<double> nepers_per_m;  ///< By frequency.
  double delay_s_per_m = 0;
};

DepthRates depth_rates(const Measurements& measurements, std::size_t receiver) {
  const FrequencyGrid& band = measurements.receiver_model().band();
  const std::vector<MeasuredRun>& runs = measurements.runs();
  double mean_m = 0, squares_m2 = 0;
  for (const MeasuredRun& run : runs) mean_m += run.depth_m / static_cast<double>(runs.size());
  for (const MeasuredRun& run : runs) squares_m2 += std::pow(run.depth_m - mean_m, 2);
  DepthRates rates{.nepers_per_m = std::vector<double>(band.count)};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const double weight = (runs[run].depth_m - mean_m) / squares_m2;
    const auto e = measurements.fields(run, receiver).e;
    Complex turn;
    for (std::size_t k = 0; k < band.count; ++k) {
      rates.nepers_per_m[k] +=
          weight * std::log(std::norm(e[0][k]) + std::norm(e[1][k]) + std::norm(e[2][k]) + 1e-300) / 2;
      for (std::size_t axis = 0; axis < 3 && k > 0; ++axis) turn += e[axis][k - 1] * std::conj(e[axis][k]);
    }
    rates.delay_s_per_m += weight * (std::arg(-turn) + pi) / (2 * pi * band.step_hz);
  }
  return rates;
}

/// The Fisher information on the depth and on one nuisance that can mimic it, such as a gain.
struct PairInformation {
  double depth = 0;
  double mixed = 0;
  double nuisance = 0;

  void add(double weight, double per_depth, double per_nuisance) {
    depth += weight * per_depth * per_depth;
    mixed += weight * per_depth * per_nuisance;
    nuisance += weight * per_nuisance * per_nuisance;
  }

  /// Adds `part` once a Gaussian draw of the nuisance, of its own, has blurred it.
  void add_blurred(const PairInformation& part, double spread) {
    const double lost = spread * spread / (1 + spread * spread * part.nuisance);
    depth += part.depth - lost * part.mixed * part.mixed;
    mixed += part.mixed - lost * part.mixed * part.nuisance;
    nuisance += part.nuisance - lost * part.nuisance * part.nuisance;
  }
};

double median_snr_db(const Measurements& measurements, const std::vector<std::size_t>& runs,
                     std::size_t receiver) {
  std::vector<double> snr_db;
  snr_db.reserve(runs.size());
  for (const std::size_t run : runs) snr_db.push_back(measurements.snr_db(run, receiver));
  std::ranges::sort(snr_db);
  return sorted_quantile(snr_db, 0.5);
}

AccuracyPoint accuracy_point(EstimatorKind kind, const Measurements& measurements, const Fold& fold,
                             const RangingSettings& settings, const ReceiverList& receivers, double gain_db) {
  constexpr std::size_t fewest_errors = 100;
  Conditions conditions = conditions_for(settings.noise, kind, changes_anatomy(fold.protocol));
  conditions.signal_gain = std::pow(10, gain_db / 20);
  Ranger ranger(kind, settings, measurements.receiver_model(), receivers);
  ranger.train(measurements, fold, conditions, Thoroughness::quick);
  const std::vector<std::size_t> tested = fold.runs_that(Role::test);
  std::vector<double> errors_m;
  for (int draw = 0; errors_m.size() < fewest_errors; ++draw) {
    for (const std::size_t run : tested) {
      const NoiseKey key{.stream = Stream::test_noise, .draw = draw, .conditions = conditions};
      errors_m.push_back(ranger.estimate(ranger.observe(measurements, run, key)).depth_m -
                         measurements.runs()[run].depth_m);
    }
  }
  const ErrorScore score = score_errors(errors_m);
  return {.snr_db = median_snr_db(measurements, tested, receivers.front()) + gain_db,
          .receivers = static_cast<int>(receivers.size()),
          .rmse_m = score.rmse,
          .p90_m = score.p90,
          .bound_m = depth_bound_m(measurements, tested, receivers, ranger.components(), conditions,
                                   settings.noise.jitter_s)};
}

}  // namespace

// Depth weakens each frequency, which gains can mimic, and delays them all, which clocks can. In circular
// noise the two are independent.
double depth_bound_m(const Measurements& measurements, std::span<const std::size_t> runs,
                     const ReceiverList& receivers, std::span<const ComponentSet> components,
                     const Conditions& conditions, double jitter_s) {
  constexpr double nepers_per_db = std::numbers::ln10 / 20, least_information = 1e-6;
  const ReceiverModel& model = measurements.receiver_model();
  const DepthRates rates = depth_rates(measurements, receivers.front());
  const double per_noise =
      4 * std::pow(conditions.signal_gain, 2) * model.band().step_hz / model.field_noise();
  double variance_m2 = 0;
  for (const std::size_t run : runs) {
    PairInformation strengths, delays;
    for (std::size_t i = 0; i < receivers.size(); ++i) {
      const FieldSpectra fields = measurements.fields(run, receivers[i], components[i]);
      PairInformation strength, delay;
      for (std::size_t component = 0; component < FieldSpectra::components; ++component) {
        for (std::size_t k = 0; k < fields[component].size(); ++k) {
          const double weight =
              per_noise * std::norm(fields[component][k] * (component < 3 ? 1 : vacuum_impedance_ohm));
          const double omega = 2 * pi * model.band().at_hz(k);
          strength.add(weight, rates.nepers_per_m[k], 1);
          delay.add(weight, omega * rates.delay_s_per_m, omega);
        }
      }
      strengths.add_blurred(strength, nepers_per_db * conditions.errors.gain_db);
      delays.add_blurred(delay, jitter_s);
    }
    PairInformation total;
    total.add_blurred(strengths, nepers_per_db * conditions.errors.transmit_gain_db);
    total.add_blurred(delays, conditions.errors.clock_offset_s);
    variance_m2 += 1 / std::max(total.depth, least_information) / static_cast<double>(runs.size());
  }
  return std::sqrt(variance_m2);
}

AccuracyCurves accuracy_curves(EstimatorKind kind, const Measurements& measurements, const Fold& fold,
                               const RangingSettings& settings) {
  constexpr std::array<double, 5> gains_db{-30, -20, -10, 0, 20};
  constexpr std::size_t most_receivers = 12;
  ReceiverList array = array_for(kind, measurements);
  array.resize(std::min(array.size(), most_receivers));
  std::vector<std::size_t> counts{1, 2, 3, 5, 8};
  std::erase_if(counts, [&](std::size_t count) { return count >= array.size(); });
  std::vector<AccuracyPoint> points(gains_db.size() + counts.size());
  parallel_for(points.size(), [&](std::size_t i) {
    const bool of_snr = i < gains_db.size();
    ReceiverList receivers = array;
    if (!of_snr) receivers.resize(counts[i - gains_db.size()]);
    points[i] = accuracy_point(kind, measurements, fold, settings, receivers, of_snr ? gains_db[i] : 0);
  });
  AccuracyCurves curves{.estimator = std::string(name_of(kind)),
                        .protocol = std::string(name_of(fold.protocol)),
                        .by_snr = {points.begin(), points.begin() + gains_db.size()},
                        .by_receivers = {points.begin() + gains_db.size(), points.end()}};
  curves.by_receivers.push_back(points[std::ranges::find(gains_db, 0) - gains_db.begin()]);
  return curves;
}

}  // namespace endorange
