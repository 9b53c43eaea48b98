#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "endorange/phantoms/debye_fit.hpp"
#include "endorange/phantoms/measured_tissue.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

/// A probe is good to a few percent. Far beyond that, the columns or their units are mixed up.
constexpr double most_table_error = 0.1;

double rms_table_error(const PermittivitySpectrum& measured, const DebyeBasis& basis) {
  const Medium medium = fit_debye(measured, basis).medium;
  double sum = 0;
  for (std::size_t n = 0; n < measured.size(); ++n) {
    const auto fitted = relative_permittivity(medium, basis.relaxation_times_s, basis.frequencies_hz[n]);
    sum += std::norm(fitted - measured[n]) / std::norm(measured[n]);
  }
  return std::sqrt(sum / static_cast<double>(measured.size()));
}

/// From times spread over the band, moves one at a time while that lowers the squared error, which noise
/// sways less than it does the worst one.
void search_relaxation_times(const PermittivitySpectrum& measured, DebyeBasis& basis) {
  const double shortest_s = 0.02 / (2 * pi * std::ranges::max(basis.frequencies_hz));
  const double longest_s = 5 / (2 * pi * std::ranges::min(basis.frequencies_hz));
  const double spread = std::pow(longest_s / shortest_s, 1.0 / max_debye_poles);
  for (int pole = 0; pole < max_debye_poles; ++pole)
    basis.relaxation_times_s.push_back(shortest_s * std::pow(spread, pole + 0.5));
  double least_error = rms_table_error(measured, basis);
  for (int round = 0; round < 24; ++round) {
    const double factor = std::pow(spread, 0.5 * std::pow(0.8, round));
    for (double& tau_s : basis.relaxation_times_s) {
      for (const double change : {factor, 1 / factor}) {
        const double before_s = std::exchange(tau_s, std::clamp(tau_s * change, shortest_s, longest_s));
        const double error = rms_table_error(measured, basis);
        if (!(error < least_error)) tau_s = before_s;
        least_error = std::min(least_error, error);
      }
    }
  }
}

Tissue fit_all_points(const std::string& name, std::span<const MeasuredPoint> points,
                      const std::string& place) {
  DebyeBasis basis;
  PermittivitySpectrum measured;
  for (const MeasuredPoint& point : points) {
    basis.frequencies_hz.push_back(point.frequency_hz);
    measured.push_back(relative_permittivity(Tissue{"", point.permittivity, point.conductivity_s_per_m},
                                             point.frequency_hz));
  }
  if (points.empty() || std::ranges::min(basis.frequencies_hz) == std::ranges::max(basis.frequencies_hz)) {
    throw InputError(
        place, "the table has fewer than two frequencies",
        "measure across the pulse's band, or give relative_permittivity and conductivity_s_per_m");
  }
  search_relaxation_times(measured, basis);
  const DebyeFit fit = fit_debye(measured, basis);
  Tissue tissue{name, fit.medium.eps_inf, fit.medium.conductivity_s_per_m};
  for (std::size_t pole = 0; pole < basis.relaxation_times_s.size(); ++pole) {
    if (fit.medium.delta_eps[pole] > 0)
      tissue.terms.push_back({fit.medium.delta_eps[pole], basis.relaxation_times_s[pole]});
  }
  tissue.table_fit = {std::ranges::min(basis.frequencies_hz), std::ranges::max(basis.frequencies_hz),
                      rms_table_error(measured, basis), fit.worst_relative_error};
  return tissue;
}

}  // namespace

Tissue fit_measured_tissue(const std::string& name, std::span<const MeasuredPoint> points,
                           const std::string& place) {
  Tissue whole = fit_all_points(name, points, place);
  if (whole.table_fit->rms_error <= most_table_error) return whole;
  // A probe fails first at the ends of its sweep. The rest must then fit well, as a mixed-up table does not.
  for (std::size_t cut = 1; cut <= points.size() / 10; cut *= 2) {
    for (const auto inner : {points.subspan(cut), points.first(points.size() - cut),
                             points.subspan(cut, points.size() - 2 * cut)}) {
      Tissue tissue = fit_all_points(name, inner, place);
      if (tissue.table_fit->worst_error <= most_table_error / 2) return tissue;
    }
  }
  throw InputError(place,
                   fmt::format("no passive material follows this table: the best is off by {:.0f} % (rms)",
                               100 * whole.table_fit->rms_error),
                   "check the columns and their units, and remove the rows where the probe failed");
}

std::string table_fit_text(const TableFit& fit) {
  return fmt::format("error {:.2g} % rms and {:.2g} % at worst, from {:g} to {:g} GHz", 100 * fit.rms_error,
                     100 * fit.worst_error, fit.low_hz / gigahertz, fit.high_hz / gigahertz);
}

}  // namespace endorange
