#include "endorange/postproc/statistics/fits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <variant>

#include "endorange/support/parallel.hpp"
#include "statistics/model.hpp"
#include "statistics/resampling.hpp"

namespace endorange {
namespace {

std::string note_on(const Distribution& distribution) {
  if (has_shape_at_bound(distribution)) {
    return "the shape is at its bound of -1, so it is no estimate";
  }
  if (distribution.family == Family::rician && distribution.parameters[0] == 0) {
    return "nu is 0, which is the Rayleigh distribution";
  }
  return "";
}

std::variant<Fit, NotApplicable> fit_family(Family family, const Sample& sample) {
  const FamilyModel& model = model_of(family);
  if (model.positive && sample.lowest() <= 0) {
    const double outside = sample.size * sample.mean_of([](double x) { return x <= 0 ? 1.0 : 0.0; });
    return NotApplicable{family, fmt::format("needs positive values, and {:.0f} of {:.0f} are {}", outside,
                                             sample.size, sample.lowest() < 0 ? "zero or negative" : "zero")};
  }
  const auto parameters = model.fit(sample);
  if (!parameters) {
    return NotApplicable{family,
                         "the likelihood has no maximum: too few values, or too many ties at the lowest"};
  }
  Fit fit{.distribution = {family, *parameters}};
  fit.log_likelihood =
      sample.size * sample.mean_of([&](double x) { return model.log_density(*parameters, x); });
  fit.aic = 2 * (static_cast<double>(info(family).parameter_count) - fit.log_likelihood);
  fit.a2 = anderson_darling(fit.distribution, sample);
  if (!std::isfinite(fit.aic) || !std::isfinite(fit.a2)) {
    return NotApplicable{family, "the values span too many orders of magnitude"};
  }
  if (family == Family::gev) fit.standard_errors = gev_standard_errors(*parameters, sample);
  fit.note = note_on(fit.distribution);
  return fit;
}

}  // namespace

bool has_shape_at_bound(const Distribution& distribution) {
  return distribution.family == Family::gev && distribution.parameters[2] < lowest_gev_shape + 1e-6;
}

std::optional<std::string> obstacle_to_fitting(std::span<const double> values) {
  constexpr double resolution = 1e-12;
  constexpr double largest = 1e100;  // Squares of ratios then stay finite.
  if (values.size() < min_values_to_fit) {
    return fmt::format("a fit needs at least {} values, and there are {}", min_values_to_fit, values.size());
  }
  const auto [low, high] = std::ranges::minmax(values);
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (high - low <= resolution * magnitude) return fmt::format("all {} values are {:g}", values.size(), low);
  if (magnitude > largest || magnitude < 1 / largest) {
    return fmt::format("the largest magnitude, {:g}, is not between {:g} and {:g}", magnitude, 1 / largest,
                       largest);
  }
  return std::nullopt;
}

SampleFits fit_distributions(std::span<const double> values, const FitSettings& settings) {
  SampleFits result;
  result.n = values.size();
  if (const auto obstacle = obstacle_to_fitting(values)) {
    for (const Family family : settings.families) result.not_applicable.push_back({family, *obstacle});
    return result;
  }
  const Sample sample = make_sample({values.begin(), values.end()});
  std::vector<std::variant<Fit, NotApplicable>> outcomes(settings.families.size());
  parallel_for(outcomes.size(),
               [&](std::size_t i) { outcomes[i] = fit_family(settings.families[i], sample); });
  for (const auto& outcome : outcomes) {
    if (const auto* fit = std::get_if<Fit>(&outcome)) {
      result.fits.push_back(*fit);
    } else {
      result.not_applicable.push_back(std::get<NotApplicable>(outcome));
    }
  }
  std::ranges::stable_sort(result.fits, {}, &Fit::aic);
  if (settings.resamples == 0) return result;

  const Rounding rounding = find_rounding(sample);
  result.resamples = settings.resamples;
  result.rounding_step = rounding.step;
  result.uneven_rounding = rounding.step == 0 && !rounding.cells.empty();
  for (Fit& fit : result.fits) {
    fit.p_value = resampled_p_value(fit, sample, rounding, settings);
    if (!fit.p_value) fit.note = "no test: most samples simulated from this fit cannot be fitted";
  }
  return result;
}

}  // namespace endorange
