#include "endorange/study/fit_stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "endorange/report/report.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/table.hpp"
#include "stages/fits_json.hpp"

namespace endorange {
namespace {

FitSettings checked_fit_settings(const FitRequest& request) {
  std::vector<Fault> faults;
  if (request.resamples < 0 || request.resamples > max_resamples) {
    faults.push_back({"--resamples", fmt::format("{} is out of range", request.resamples),
                      fmt::format("give 0 to {}", max_resamples)});
  }
  if (request.column.empty())
    faults.push_back({"--column", "the name is empty", "give a name from the header"});
  FitSettings settings{.resamples = request.resamples, .seed = request.seed};
  if (!request.families.empty()) settings.families.clear();
  std::vector<std::string> names(all_families.size());
  std::ranges::transform(all_families, names.begin(), [](Family family) { return info(family).name; });
  for (const std::string& typed : request.families) {
    const auto position = std::ranges::find(names, boost::algorithm::to_lower_copy(typed)) - names.begin();
    if (position == std::ssize(names)) {
      faults.push_back({"--family", fmt::format("\"{}\" is not one of {}", typed, fmt::join(names, ", ")),
                        fmt::format("did you mean {}?", nearest_name(typed, names))});
    } else if (std::ranges::count(settings.families, all_families.at(position)) == 0) {
      settings.families.push_back(all_families.at(position));
    }
  }
  throw_if_any(std::move(faults));
  return settings;
}

}  // namespace

FitOutcome run_fit_stage(const FitRequest& request) {
  const FitSettings settings = checked_fit_settings(request);
  const Table table(request.table, {request.column});
  std::vector<double> values = table.numbers(request.column);
  if (request.absolute) std::ranges::transform(values, values.begin(), [](double x) { return std::abs(x); });

  const std::string place = fmt::format("{}, column {}", request.table.string(), request.column);
  if (const auto obstacle = obstacle_to_fitting(values)) {
    throw InputError(place, *obstacle, "check that this is the right column, and that it is complete");
  }
  const SampleFits fits = fit_distributions(values, settings);
  if (fits.fits.empty()) {
    const NotApplicable& first = fits.not_applicable.front();
    throw InputError(place, fmt::format("{}: {}", info(first.family).name, first.reason),
                     "choose another --family, or use --absolute for signed errors");
  }
  return {fits, fits_text(fits), result_json_text(fits_json(fits, true)), table.notes()};
}

}  // namespace endorange
