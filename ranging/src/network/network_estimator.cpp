#include "network/network_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "endorange/ranging/features.hpp"
#include "endorange/support/random_choice.hpp"
#include "estimator/poynting_estimator.hpp"
#include "network/levenberg_marquardt.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

// The rows of the inputs.
constexpr Eigen::Index constant_row = 0;
constexpr Eigen::Index height_row = 1;
constexpr Eigen::Index first_spectrum_row = 2;

/// Of the depths' spread: some micrometres.
constexpr double forgotten_share = 5e-4;

/// The root mean square length of the columns, or 1 if they are all zero but for rounding.
double spread_of(const Eigen::MatrixXd& deviations, double size) {
  const double spread = deviations.norm() / std::sqrt(static_cast<double>(deviations.cols()));
  return spread > 1e-12 * size ? spread : 1;
}

/// Brings rows of numbers to zero mean and a given spread.
struct Scaling {
  Eigen::VectorXd mean;
  Eigen::VectorXd factor;

  void apply(Eigen::MatrixXd& columns) const {
    columns = (columns.colwise() - mean).array().colwise() * factor.array();
  }
};

/// The spectrum's magnitudes rise and fall together, so they are scaled as one input. Each scaled by
/// itself, they would drown the height, and those that hold only noise would count as much as the rest.
Scaling input_scaling(const Eigen::MatrixXd& inputs) {
  Scaling scaling{.mean = inputs.rowwise().mean(), .factor = Eigen::VectorXd::Ones(inputs.rows())};
  scaling.mean(constant_row) = 0;
  const auto scale_together = [&](Eigen::Index first, Eigen::Index count) {
    const auto mean = scaling.mean.segment(first, count);
    scaling.factor.segment(first, count) /=
        spread_of(inputs.middleRows(first, count).colwise() - mean, mean.norm());
  };
  scale_together(height_row, 1);
  scale_together(first_spectrum_row, inputs.rows() - first_spectrum_row);
  return scaling;
}

struct TrainingSamples {
  NetworkInputs inputs;
  Eigen::VectorXd depths_m;
  SampleList chosen;  ///< At most the allowed number. The rest only pass on their context.
  SampleList fitting;
  SampleList validating;
};

class NetworkEstimator final : public PoyntingEstimator {
 public:
  NetworkEstimator(EstimatorKind kind, const RangingSettings& settings, const ReceiverModel& receiver)
      : PoyntingEstimator(receiver),
        settings_(settings.network),
        features_(settings.features, receiver),
        shape_{.inputs = first_spectrum_row + features_.count(),
               .units = settings.network.hidden_units,
               .cascade = kind == EstimatorKind::cmlp,
               .recurrent = kind == EstimatorKind::elman} {}

  [[nodiscard]] std::size_t wanted_rows(std::size_t /*distinct_rows*/) const override {
    return static_cast<std::size_t>(settings_.max_training_rows);
  }

  /// Finds when to stop with the validating rows left out, and then trains that long on all rows.
  TrainingOutcome fit(std::span<const TrainingSweep> sweeps, RandomEngine& random) override {
    TrainingSamples samples = gather(sweeps, random);
    scaling_ = input_scaling(samples.inputs.values);
    scaling_.apply(samples.inputs.values);
    mean_depth_m_ = samples.depths_m.mean();
    const Eigen::VectorXd deviations_m = samples.depths_m.array() - mean_depth_m_;
    depth_spread_m_ = spread_of(deviations_m.transpose(), mean_depth_m_);
    const Eigen::VectorXd targets = deviations_m / depth_spread_m_;

    const Network start = random_network(shape_, spread_of(samples.inputs.values, 1), random);
    const int wanted = stopping_point(start, samples, targets);
    LevenbergMarquardt training(start, samples.inputs, targets, samples.chosen);
    int iterations = 0;
    while (iterations < wanted && training.iterate()) ++iterations;
    network_ = training.network();
    memory_ = memory_of(network_, std::move(samples.inputs), forgotten_share);
    return {.rows = static_cast<int>(samples.chosen.size()), .iterations = iterations};
  }

  [[nodiscard]] std::size_t memory() const override { return memory_; }

  [[nodiscard]] std::vector<double> depths_m(std::span<const Reception> sweep) const override {
    NetworkInputs inputs{.values = Eigen::MatrixXd(shape_.inputs, std::ssize(sweep)),
                         .starts_sequence = std::vector<bool>(sweep.size())};
    inputs.starts_sequence.front() = true;
    for (Eigen::Index i = 0; i < inputs.values.cols(); ++i) inputs.values.col(i) = input_for(sweep[i]);
    scaling_.apply(inputs.values);
    const Eigen::ArrayXd found_m =
        mean_depth_m_ + depth_spread_m_ * activate(network_, inputs).output.array();
    return {shape_.recurrent ? found_m.end() - 1 : found_m.begin(), found_m.end()};
  }

  void persist(ModelArchive& archive, std::size_t /*receivers*/) override {
    archive.numbers("network/depth_mean_and_spread_m", mean_depth_m_, depth_spread_m_);
    archive.matrix("network/input_mean", scaling_.mean, shape_.inputs, 1);
    archive.matrix("network/input_factor", scaling_.factor, shape_.inputs, 1);
    archive.matrix("network/hidden", network_.hidden, shape_.units, shape_.inputs);
    archive.matrix("network/context", network_.context, shape_.units, shape_.recurrent ? shape_.units : 0);
    archive.matrix("network/output", network_.output, shape_.units, 1);
    archive.matrix("network/direct", network_.direct, shape_.cascade ? shape_.inputs : 1, 1);
  }

 private:
  [[nodiscard]] Eigen::VectorXd input_for(const Reception& reception) const {
    Eigen::VectorXd input(shape_.inputs);
    input(constant_row) = 1;
    input(height_row) = reception.height_m;
    std::ranges::copy(features_(reception.poynting_w_per_m2), input.begin() + first_spectrum_row);
    return input;
  }

  [[nodiscard]] TrainingSamples gather(std::span<const TrainingSweep> sweeps, RandomEngine& random) const {
    std::size_t rows = 0;
    for (const TrainingSweep& sweep : sweeps) rows += sweep.rows.size();
    const auto chosen_count = std::min(rows, wanted_rows(rows));
    const std::vector<bool> chosen = random_choice(rows, chosen_count, random);
    const auto columns = static_cast<Eigen::Index>(shape_.recurrent ? rows : chosen_count);

    TrainingSamples samples;
    samples.inputs.values.resize(shape_.inputs, columns);
    samples.depths_m.resize(columns);
    std::size_t index = 0;
    for (const TrainingSweep& sweep : sweeps) {
      for (const TrainingRow& row : sweep.rows) {
        const bool is_chosen = chosen[index++];
        if (!is_chosen && !shape_.recurrent) continue;
        const auto column = std::ssize(samples.inputs.starts_sequence);
        samples.inputs.starts_sequence.push_back(&row == sweep.rows.data());
        samples.inputs.values.col(column) = input_for(row.reception);
        samples.depths_m(column) = sweep.depth_m;
        if (!is_chosen) continue;
        samples.chosen.push_back(column);
        (row.validates ? samples.validating : samples.fitting).push_back(column);
      }
    }
    return samples;
  }

  /// The number of iterations after which the validating rows' error was least.
  [[nodiscard]] int stopping_point(const Network& start, const TrainingSamples& samples,
                                   const Eigen::VectorXd& targets) const {
    constexpr int iterations_without_validation = 8;
    constexpr double worthwhile_ratio = 0.98;
    if (samples.validating.empty() || samples.fitting.empty()) {
      return std::min(settings_.max_iterations, iterations_without_validation);
    }
    LevenbergMarquardt trial(start, samples.inputs, targets, samples.fitting);
    double least_error = std::numeric_limits<double>::infinity();
    int best = 0;
    for (int iteration = 1; iteration <= std::min(settings_.max_iterations, best + settings_.patience);
         ++iteration) {
      if (!trial.iterate()) break;
      const double error = trial.mean_squared_error(samples.validating);
      if (error < worthwhile_ratio * least_error) {
        least_error = error;
        best = iteration;
      }
    }
    return best;
  }

  NetworkSettings settings_;
  SpectralFeatures features_;
  NetworkShape shape_;
  Scaling scaling_;
  double mean_depth_m_ = 0;
  double depth_spread_m_ = 1;
  Network network_;
  std::size_t memory_ = 1;
};

}  // namespace

std::unique_ptr<Estimator> make_network_estimator(EstimatorKind kind, const RangingSettings& settings,
                                                  const ReceiverModel& receiver) {
  return std::make_unique<NetworkEstimator>(kind, settings, receiver);
}

}  // namespace endorange
