#include "endorange/ranging/expected_time.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "endorange/ranging/estimator_traits.hpp"
#include "endorange/ranging/features.hpp"
#include "endorange/support/stopwatch.hpp"
#include "network/products.hpp"
#include "samples/folds.hpp"

namespace endorange {
namespace {

/// A training on all rows and a shorter one that finds when to stop, each of about 20 iterations.
double levenberg_marquardt_flops(const RangingSettings& settings, double rows) {
  const double inputs = settings.features.frequencies, units = settings.network.hidden_units;
  const double step = rows * rows * (rows / 3 + 3 * units) + 4 * rows * inputs * units;
  return 1.4 * (std::min(settings.network.max_iterations, 20) * step + rows * rows * inputs);
}

void add_coherent_work(EstimateWork& work, const FoldCounts& counts, double runs, double receivers,
                       const RangingSettings& settings) {
  constexpr double flops_per_row = 8 * 2 * 6 * 45e3 / 2;  // Passes, networks, and six for each weight.
  constexpr double rows_for_flags = 16'000;
  const double rows = std::min<double>(std::max(40 * 0.7 * (runs + settings.gp.layered_bodies), 4000.0),
                                       settings.gp.max_training_rows);
  const double errors = counts.runs * counts.array_draws;
  work.errors += errors;
  // It takes one or two components of each receiver.
  work.receptions += (counts.folds * (1.4 * rows + rows_for_flags) + errors) * std::min(receivers, 16.0) / 12;
  work.flops += counts.folds * 1.2 * rows * flops_per_row;
}

void add_receiver_work(EstimateWork& work, EstimatorKind kind, const FoldCounts& counts, double distinct_rows,
                       const RangingSettings& settings) {
  constexpr double usual_memory = 12;
  const double errors = counts.runs * counts.heights * counts.draws;
  const bool is_network = kind != EstimatorKind::clean;
  const double rows =
      is_network ? settings.network.max_training_rows : std::clamp(5 * distinct_rows, 800.0, 6000.0);
  const double drawn = settings.noise.enabled ? std::max(rows, distinct_rows) : distinct_rows;
  work.errors += errors;
  work.receptions +=
      counts.folds * drawn +
      errors * (kind == EstimatorKind::elman ? std::min(usual_memory, (counts.heights + 1) / 2) : 1);
  if (is_network) work.flops += counts.folds * levenberg_marquardt_flops(settings, std::min(rows, drawn));
}

/// The quickest of a few, which no other process has interrupted.
template <class Work>
double least_time_s(const Work& work) {
  double least_s = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < 8; ++trial) {
    const Stopwatch stopwatch;
    work();
    least_s = std::min(least_s, stopwatch.elapsed_s());
  }
  return least_s;
}

}  // namespace

EstimateWork expected_estimate_work(const StudySize& size, std::size_t offsets,
                                    const RangingSettings& settings) {
  const auto runs = static_cast<double>(size.depths * size.sites),
             heights = static_cast<double>(size.heights);
  EstimateWork work;
  for (const Protocol protocol : protocols_for(settings, size)) {
    const FoldCounts counts = count_folds(protocol, size, settings);
    for (const EstimatorKind kind : settings.estimators) {
      if (!traits_of(kind).is_coherent) {
        for (std::size_t offset = 0; offset < (changes_anatomy(protocol) ? 1 : offsets); ++offset)
          add_receiver_work(work, kind, counts, std::min(0.9 * runs * heights, 20'000.0), settings);
      } else if (protocol != Protocol::random_split) {
        add_coherent_work(work, counts, runs, heights * static_cast<double>(offsets), settings);
      }
    }
  }
  return work;
}

double expected_estimate_s(const EstimateWork& work, const ReceiverModel& receiver,
                           const FeatureSettings& features) {
  constexpr Eigen::Index size = 256;
  constexpr double rest = 1.2;  // The curves, the second score, and reading the runs.
  const SpectralFeatures magnitudes(features, receiver);
  FieldSpectra fields;
  for (std::size_t i = 0; i < FieldSpectra::components; ++i) fields[i].assign(receiver.band().count, 1);
  const double reception_s = least_time_s([&] {
    RandomEngine random = random_stream(0, {});
    return magnitudes(receiver.receive(fields, random));
  });
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Identity(size, size);
  const double flop_s = least_time_s([&] { return factor_cholesky(matrix); }) * 3 / std::pow(size, 3);
  return rest * (work.receptions * reception_s + work.flops * flop_s) / omp_get_max_threads();
}

}  // namespace endorange
