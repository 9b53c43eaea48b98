#include "estimators/locator.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

/// For starts that are up to half of `spacing_m` off, and whose direction is rough.
MapErrors loosened(MapErrors errors, const MapLayout& layout, double spacing_m) {
  errors.phase_rad = std::hypot(errors.phase_rad, 1.5 * spacing_m / layout.shortest_wave_m);
  errors.leak = std::hypot(errors.leak, 0.1);
  errors.rest = std::hypot(errors.rest, 0.03);
  return errors;
}

bool casts_doubt_on_clock(const Appraisal& best, const Calibration& calibration) {
  return best.misfit > calibration.worst_misfit / 3 ||
         std::abs(best.better.clock_s) > 2.5 * calibration.errors.clock_s;
}

/// Keeps the best `count`, and of those that have run together only the best.
void keep_best(std::vector<Appraisal>& found, std::size_t count, double apart_m) {
  constexpr double hopeless = 40;
  std::ranges::stable_sort(found, std::greater{}, &Appraisal::log_evidence);
  std::vector<Appraisal> kept;
  for (const Appraisal& next : found) {
    const bool is_new = std::ranges::none_of(kept, [&](const Appraisal& other) {
      return (other.better.position_m - next.better.position_m).norm() < apart_m &&
             std::abs(other.better.direction.dot(next.better.direction)) > 0.95;
    });
    if (is_new && kept.size() < count && next.log_evidence >= found.front().log_evidence - hopeless)
      kept.push_back(next);
  }
  found = std::move(kept);
}

/// Points of a normal distribution, in opposite pairs.
const std::vector<Eigen::Vector3d>& normal_points() {
  static const std::vector<Eigen::Vector3d> points = [] {
    constexpr int pairs = 150;
    RandomEngine random(1);
    boost::normal_distribution<> normal;
    std::vector<Eigen::Vector3d> drawn(2 * std::size_t{pairs});
    for (int i = 0; i < pairs; ++i) {
      for (double& part : drawn[i]) part = normal(random);
      drawn[pairs + i] = -drawn[i];
    }
    return drawn;
  }();
  return points;
}

/// A peak as a Gaussian of the implant's position.
struct WeighedPeak {
  Eigen::Vector3d position_m;
  Eigen::Matrix3d covariance_m2;
  double prior = 1;
};

/// The implant is far likelier to be in the region than beside it. That holds of its place among the tissues,
/// which is the one in the maps, give or take `blur_m`.
WeighedPeak within_region(const MapLayout& layout, const Appraisal& peak, double blur_m) {
  constexpr double outside_prior = 0.03;
  const Eigen::Matrix<double, 6, 3> with_place_m2 =
      peak.covariance_m2.leftCols<3>() - peak.covariance_m2.rightCols<3>();
  const Eigen::LLT<Eigen::Matrix3d> place(with_place_m2.topRows<3>() - with_place_m2.bottomRows<3>() +
                                          blur_m * blur_m * Eigen::Matrix3d::Identity());
  const Eigen::Matrix3d root_m = place.matrixL();
  double total = 0;
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : normal_points()) {
    const bool is_inside =
        layout.zone_at(as_vec3(peak.better.position_m + root_m * point)) == MapZone::region;
    total += is_inside ? 1 : outside_prior;
    mean += (is_inside ? 1 : outside_prior) * point;
  }
  return {
      peak.better.position_m + peak.warp_m + with_place_m2.topRows<3>() * place.solve(root_m * mean / total),
      peak.covariance_m2.topLeftCorner<3, 3>(), total / static_cast<double>(normal_points().size())};
}

}  // namespace

Locator::Locator(FieldMaps maps, std::optional<CoarseTable> table)
    : maps_(std::move(maps)), table_(table ? std::move(*table) : CoarseTable::of_maps(maps_)) {}

Eigen::Vector3d Locator::way_in_m(const Vec3& point_m) const {
  const auto from = [&](const Vec3& skin_m) {
    return Eigen::Vector3d(as_vector(point_m) - as_vector(skin_m));
  };
  return from(std::ranges::min(maps_.maps().skin_m, {},
                               [&](const Vec3& skin_m) { return from(skin_m).squaredNorm(); }));
}

std::vector<Fix> Locator::smoothed(std::span<const Fix> fixes, double step_m) const {
  std::vector<Fix> track = smooth_track(fixes, step_m);
  for (Fix& fix : track) fix.depth_m = way_in_m(fix.position_m).norm();
  return track;
}

Appraisal Locator::climb(const Likelihood& likelihood, Hypothesis start, int steps, bool has_gain) const {
  constexpr double arrived_m = 0.1 * millimetre;
  constexpr int most_halvings = 3;
  for (int step = 1;; ++step) {
    const Expectation expected(maps_, start);
    if (step == 1 && !has_gain) start = likelihood.with_matched_gain(start, expected);
    Appraisal appraisal = likelihood.appraise(start, expected);
    Eigen::Vector3d& next_m = appraisal.better.position_m;
    for (int halving = 0; halving <= most_halvings && layout().zone_at(as_vec3(next_m)) < MapZone::searched;
         ++halving)
      next_m = halving < most_halvings ? Eigen::Vector3d((next_m + start.position_m) / 2) : start.position_m;
    if (step == steps || (step > 1 && (next_m - start.position_m).norm() < arrived_m)) return appraisal;
    start = appraisal.better;
  }
}

std::vector<Appraisal> Locator::peaks(const ArrayReception& reception, const MapErrors& errors,
                                      bool clock_holds) const {
  constexpr std::size_t starts = 32;
  struct Round {
    std::size_t kept;
    int steps;
    bool is_loose;
  };
  const Likelihood loose(layout(), reception, loosened(errors, layout(), table_.spacing_m)),
      exact(layout(), reception, errors);
  std::vector<Appraisal> found;
  for (const Hypothesis& start : table_.likeliest(layout(), reception, clock_holds, starts))
    found.push_back(climb(loose, start, 1, false));
  for (const auto [kept, steps, is_loose] : {Round{16, 1, true}, Round{10, 2, false}, Round{5, 10, false}}) {
    keep_best(found, kept, table_.spacing_m / 4);
    for (Appraisal& each : found) each = climb(is_loose ? loose : exact, each.better, steps);
  }
  keep_best(found, found.size(), layout().lattice.spacing_m / 2);
  return found;
}

AppraisedFix Locator::locate(const ArrayReception& reception, const Calibration& calibration) const {
  // The errors' model is only roughly right, so it is surer of the best peak than it should be.
  constexpr double tempering = 2;
  AppraisedFix result{{.flag = RangeFlag::no_signal}};
  if (!reception.is_strong_enough(layout())) return result;
  const bool clock_holds = calibration.has_common_clock && !reception.is_off_schedule;
  std::vector<Appraisal> found = peaks(reception, calibration.errors, clock_holds);
  if (clock_holds && (found.empty() || casts_doubt_on_clock(found.front(), calibration))) {
    constexpr double slip_log_prior =
        -20;  // The case says that the clock holds, and an error of the maps must not overrule that.
    for (Appraisal& peak : peaks(reception, calibration.errors, false)) {
      peak.log_evidence += slip_log_prior;
      found.push_back(peak);
    }
    std::ranges::stable_sort(found, std::greater{}, &Appraisal::log_evidence);
  }
  result.fix.flag = RangeFlag::unfamiliar;
  if (found.empty() || !std::isfinite(found.front().log_evidence)) return result;

  const Appraisal& best = found.front();
  double total = 0;
  Eigen::Vector3d mean_m = Eigen::Vector3d::Zero();
  Eigen::Matrix3d covariance_m2 = Eigen::Matrix3d::Zero();
  for (const Appraisal& peak : found) {
    const WeighedPeak weighed = within_region(layout(), peak, calibration.errors.offset_m / 2);
    const double weight = weighed.prior * std::exp((peak.log_evidence - best.log_evidence) / tempering);
    const Eigen::Vector3d from_best_m = weighed.position_m - best.better.position_m;
    total += weight;
    mean_m += weight * from_best_m;
    covariance_m2 += weight * (weighed.covariance_m2 + from_best_m * from_best_m.transpose());
  }
  mean_m /= total;
  covariance_m2 = covariance_m2 / total - mean_m * mean_m.transpose();
  // A body that fits its maps better is displaced less.
  covariance_m2.diagonal().array() +=
      calibration.errors.offset_m * calibration.errors.offset_m * std::min(1.0, best.misfit);
  result.misfit = best.misfit;
  result.fix = {.position_m = as_vec3(best.better.position_m + mean_m),
                .radius_m = calibration.radius_scale * std::sqrt(covariance_m2.trace()),
                .direction = as_vec3(best.better.direction),
                .flag = best.misfit > calibration.worst_misfit ? RangeFlag::unfamiliar : RangeFlag::none};
  for (int row = 0; row < 3; ++row) result.fix.covariance_m2[row] = as_vec3(covariance_m2.col(row));
  const Eigen::Vector3d way_m = way_in_m(result.fix.position_m), inwards = way_m.normalized();
  result.fix.depth_m = way_m.norm();
  result.fix.depth_margin_m = calibration.depth_scale * std::sqrt(inwards.dot(covariance_m2 * inwards));
  return result;
}

}  // namespace endorange
