#include "endorange/ranging/depth_curve.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <limits>

#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

using Points = std::span<const PermittivityPoint>;

constexpr std::size_t parameters_per_sine = 3;

double path_of(const PermittivityPoint& point) { return point.depth_m * std::sqrt(point.permittivity); }

DepthCurve curve_over(Points points) {
  return {.shallowest_m = points.front().depth_m, .deepest_m = points.back().depth_m, .sines = {}};
}

/// Weaker than any fit, but its path always rises.
DepthCurve constant_permittivity(Points points) {
  double sum = 0;
  for (const PermittivityPoint& point : points) sum += point.permittivity;
  DepthCurve curve = curve_over(points);
  curve.sines = {{.amplitude = sum / static_cast<double>(points.size()), .phase_rad = pi / 2}};
  return curve;
}

DepthCurve fit_straight_line(Points points) {
  double mean_depth_m = 0, mean_path_m = 0, variance = 0, covariance = 0;
  for (const PermittivityPoint& point : points) {
    mean_depth_m += point.depth_m / static_cast<double>(points.size());
    mean_path_m += path_of(point) / static_cast<double>(points.size());
  }
  for (const PermittivityPoint& point : points) {
    variance += std::pow(point.depth_m - mean_depth_m, 2);
    covariance += (point.depth_m - mean_depth_m) * (path_of(point) - mean_path_m);
  }
  if (covariance <= 0) return constant_permittivity(points);
  DepthCurve curve = curve_over(points);
  curve.line_slope = covariance / variance;
  curve.line_offset_m = mean_path_m - curve.line_slope * mean_depth_m;
  return curve;
}

bool path_rises(const DepthCurve& curve) {
  constexpr int steps = 128;  // Over thirty to a period of the fastest sine.
  double previous_m = 0;
  for (int step = 0; step <= steps; ++step) {
    const double path_m =
        curve.tissue_path_m(std::lerp(curve.shallowest_m, curve.deepest_m, 1.0 * step / steps));
    if (path_m <= previous_m) return false;
    previous_m = path_m;
  }
  return true;
}

struct SineFit {
  DepthCurve curve;
  double squared_error = std::numeric_limits<double>::infinity();
};

/// With the rates given, amplitudes and phases are a linear problem. Its errors are weighted into errors
/// of the tissue path, and a slight ridge keeps sines of nearly equal rate from cancelling wildly.
SineFit fit_at_rates(Points points, const std::vector<double>& rates_rad_per_m) {
  constexpr double ridge = 1e-10;
  const auto terms = std::ssize(rates_rad_per_m);
  Eigen::MatrixXd basis(std::ssize(points), 2 * terms);
  Eigen::VectorXd wanted(basis.rows());
  for (Eigen::Index row = 0; row < basis.rows(); ++row) {
    const PermittivityPoint& point = points[row];
    const double weight = point.depth_m / std::sqrt(point.permittivity);
    wanted(row) = weight * point.permittivity;
    for (Eigen::Index term = 0; term < terms; ++term) {
      basis(row, 2 * term) = weight * std::sin(rates_rad_per_m[term] * point.depth_m);
      basis(row, 2 * term + 1) = weight * std::cos(rates_rad_per_m[term] * point.depth_m);
    }
  }
  Eigen::MatrixXd normal = basis.transpose() * basis;
  normal.diagonal().array() += ridge * normal.trace();
  const Eigen::VectorXd parts = normal.llt().solve(basis.transpose() * wanted);

  SineFit fit{.curve = curve_over(points), .squared_error = (basis * parts - wanted).squaredNorm()};
  for (Eigen::Index term = 0; term < terms; ++term) {
    fit.curve.sines.push_back({.amplitude = std::hypot(parts(2 * term), parts(2 * term + 1)),
                               .rate_rad_per_m = rates_rad_per_m[term],
                               .phase_rad = std::atan2(parts(2 * term + 1), parts(2 * term))});
  }
  return fit;
}

/// From nearly a straight line up to a period of four points, which they can still pin down.
std::vector<double> candidate_rates(Points points) {
  constexpr double slowest_rad = 0.02, fastest_rad = 8 * pi;
  const int steps = points.size() < parameters_per_sine ? 0 : 48;
  const double span_m = points.back().depth_m - points.front().depth_m;
  const double top_rad = std::min(fastest_rad, pi / 2 * static_cast<double>(points.size() - 1));
  std::vector<double> rates_rad_per_m{slowest_rad / span_m};
  for (int step = 1; step <= steps; ++step) {
    rates_rad_per_m.push_back((slowest_rad + top_rad * std::pow(1.0 * step / steps, 2)) / span_m);
  }
  return rates_rad_per_m;
}

/// The best rising curves of at most 1, 2 ... `max_terms` sines. Each adds a sine to the one before,
/// and then chooses every rate again in turn.
std::vector<DepthCurve> fit_sums_of_sines(Points points, std::size_t max_terms) {
  const std::vector<double> candidates = candidate_rates(points);
  std::vector<DepthCurve> curves;
  std::vector<double> rates;
  SineFit best{.curve = constant_permittivity(points)};
  while (curves.size() < max_terms) {
    rates.push_back(candidates.front());
    for (std::size_t turn = 0; turn < 2 * rates.size() - 1; ++turn) {
      std::vector<double> tried = rates;
      for (const double rate : candidates) {
        tried[rates.size() - 1 - turn % rates.size()] = rate;
        SineFit fit = fit_at_rates(points, tried);
        if (fit.squared_error >= best.squared_error || !path_rises(fit.curve)) continue;
        best = std::move(fit);
        rates = tried;
      }
    }
    curves.push_back(best.curve);
  }
  return curves;
}

/// The number of sines that best finds the depths of interior points left out of the fit.
std::size_t cross_validated_terms(Points points, std::size_t max_terms) {
  constexpr std::size_t max_folds = 10;
  const std::size_t folds = std::min(max_folds, points.size() - 2);
  std::vector<double> squared_errors(max_terms);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<PermittivityPoint> kept, left_out;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const bool interior = i > 0 && i + 1 < points.size();
      (interior && i % folds == fold ? left_out : kept).push_back(points[i]);
    }
    const std::vector<DepthCurve> curves = fit_sums_of_sines(kept, max_terms);
    for (std::size_t terms = 0; terms < max_terms; ++terms) {
      for (const PermittivityPoint& point : left_out) {
        squared_errors[terms] += std::pow(curves[terms].depth_m(path_of(point)) - point.depth_m, 2);
      }
    }
  }
  return static_cast<std::size_t>(std::ranges::min_element(squared_errors) - squared_errors.begin()) + 1;
}

}  // namespace

double DepthCurve::tissue_path_m(double depth_m) const {
  if (sines.empty()) return line_offset_m + line_slope * depth_m;
  double permittivity = 0;
  for (const SineTerm& sine : sines) {
    permittivity += sine.amplitude * std::sin(sine.rate_rad_per_m * depth_m + sine.phase_rad);
  }
  return depth_m * std::sqrt(std::max(permittivity, 0.0));
}

double DepthCurve::depth_m(double path_m) const {
  const double shortest_m = tissue_path_m(shallowest_m), longest_m = tissue_path_m(deepest_m);
  if (path_m <= shortest_m || path_m >= longest_m) {
    const double fraction = std::clamp((path_m - shortest_m) / (longest_m - shortest_m), -0.5, 1.5);
    return std::max(0.0, std::lerp(shallowest_m, deepest_m, fraction));
  }
  std::uintmax_t max_steps = 100;
  const auto bracket = boost::math::tools::toms748_solve(
      [&](double tried_m) { return tissue_path_m(tried_m) - path_m; }, shallowest_m, deepest_m,
      shortest_m - path_m, longest_m - path_m, boost::math::tools::eps_tolerance<double>(40), max_steps);
  return (bracket.first + bracket.second) / 2;
}

DepthCurve fit_depth_curve(std::span<const PermittivityPoint> points, const CleanSettings& settings) {
  if (settings.curve == CalibrationCurve::straight_line) return fit_straight_line(points);
  const std::size_t max_terms =
      std::min(static_cast<std::size_t>(settings.max_sine_terms), (points.size() - 1) / parameters_per_sine);
  return fit_sums_of_sines(points, max_terms > 1 ? cross_validated_terms(points, max_terms) : 1).back();
}

}  // namespace endorange
