#include "endorange/postproc/statistics/scores.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <vector>

#include "endorange/support/parallel.hpp"
#include "endorange/support/random.hpp"
#include "statistics/numerics.hpp"
#include "statistics/sample.hpp"

namespace endorange {
namespace {

struct Percentile {
  double ErrorMeasures::*measure;
  double probability;
};
constexpr std::array<Percentile, 3> percentiles{
    {{&ErrorMeasures::p50, 0.5}, {&ErrorMeasures::p90, 0.9}, {&ErrorMeasures::p95, 0.95}}};

struct UnitError {
  double error = 0;
  std::size_t unit = 0;  ///< From 0, without gaps.
};

/// `errors` rise in magnitude. Drawing one unit fewer than there are makes a mean's variance unbiased.
ErrorMeasures resampled_measures(std::span<const UnitError> errors, std::size_t units, RandomEngine engine) {
  std::vector<std::uint16_t> copies(units);
  boost::random::uniform_int_distribution<std::size_t> any_unit(0, units - 1);
  for (std::size_t draw = 1; draw < units; ++draw) ++copies[any_unit(engine)];
  double n = 0;
  double sum = 0;
  double squares = 0;
  for (const auto& [error, unit] : errors) {
    n += copies[unit];
    sum += copies[unit] * error;
    squares += copies[unit] * error * error;
  }
  ErrorMeasures measures{.rmse = std::sqrt(squares / n), .bias = sum / n};
  std::size_t next = 0;
  double passed = 0;
  for (const auto& [measure, probability] : percentiles) {
    while (passed < probability * n) passed += copies[errors[next++].unit];
    measures.*measure = std::abs(errors[next - 1].error);
  }
  return measures;
}

/// A magnitude that comes out too small does so with too small a standard error. The upper half of the
/// interval on a logarithmic scale allows for that. The cap is for magnitudes near zero.
double widened_margin(double magnitude, double margin) {
  return margin < magnitude ? magnitude * std::expm1(margin / magnitude) : margin * std::expm1(1.0);
}

}  // namespace

ErrorScore score_errors(std::span<const double> errors) {
  double sum = 0;
  double squares = 0;
  std::vector<double> magnitudes;
  magnitudes.reserve(errors.size());
  for (const double error : errors) {
    sum += error;
    squares += error * error;
    magnitudes.push_back(std::abs(error));
  }
  std::ranges::sort(magnitudes);
  const auto n = static_cast<double>(errors.size());
  ErrorScore score{{.rmse = std::sqrt(squares / n), .bias = sum / n}, errors.size(), std::nullopt};
  for (const auto& [measure, probability] : percentiles)
    score.*measure = sorted_quantile(magnitudes, probability);
  return score;
}

ErrorScore score_errors(std::span<const double> errors, std::span<const std::size_t> units,
                        std::uint64_t seed) {
  constexpr std::size_t resamples = 200;  // A standard error is then good to 5 %.
  ErrorScore score = score_errors(errors);
  std::vector<std::size_t> labels(units.begin(), units.end());
  std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  if (labels.size() < fewest_units_for_margins) return score;

  std::vector<UnitError> sorted(errors.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    sorted[i] = {errors[i],
                 static_cast<std::size_t>(std::ranges::lower_bound(labels, units[i]) - labels.begin())};
  }
  std::ranges::sort(sorted, {}, [](const UnitError& each) { return std::abs(each.error); });
  std::vector<ErrorMeasures> resampled(resamples);
  parallel_for(resamples, [&](std::size_t i) {
    resampled[i] = resampled_measures(sorted, labels.size(), random_stream(seed, {i}));
  });
  // Student's t keeps the coverage with ten units, where the resamples' own percentiles fall short.
  const boost::math::students_t_distribution<double, FastMath> student(
      static_cast<double>(labels.size() - 1));
  ErrorMeasures& margins = score.margins.emplace();
  for (const auto measure : {&ErrorMeasures::rmse, &ErrorMeasures::bias, &ErrorMeasures::p50,
                             &ErrorMeasures::p90, &ErrorMeasures::p95}) {
    std::vector<double> values(resamples);
    std::ranges::transform(resampled, values.begin(), measure);
    const double margin = quantile(student, 0.975) * std::sqrt(make_sample(std::move(values)).variance());
    margins.*measure = measure == &ErrorMeasures::bias ? margin : widened_margin(score.*measure, margin);
  }
  return score;
}

double sorted_quantile(std::span<const double> sorted, double probability) {
  const double position = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - std::floor(position));
}

}  // namespace endorange
