#include "endorange/report/fits_json.hpp"

#include <algorithm>

#include "endorange/support/version.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

nlohmann::ordered_json parameters_json(const FamilyInfo& family, const Parameters& values) {
  nlohmann::ordered_json json;
  for (std::size_t i = 0; i < family.parameter_count; ++i) json[family.parameters.at(i)] = values.at(i);
  return json;
}

nlohmann::ordered_json one_fit_json(const Fit& fit, bool independent) {
  const FamilyInfo family = info(fit.distribution.family);
  nlohmann::ordered_json json{{"family", family.name},
                              {"parameters", parameters_json(family, fit.distribution.parameters)},
                              {"log_likelihood", fit.log_likelihood},
                              {"a2", fit.a2},
                              {"p_value", nullptr},
                              {"aic", fit.aic}};
  if (fit.p_value) {
    json["p_value"] = *fit.p_value;
    json["known_parameter_p_for_comparison"] = known_parameter_p_value(fit.a2);
  }
  if (independent && fit.standard_errors)
    json["standard_errors"] = parameters_json(family, *fit.standard_errors);
  if (fit.distribution.family == Family::gev) {
    json["shape_at_bound"] = has_shape_at_bound(fit.distribution);
    json["shape_convention"] = gev_shape_convention;
  }
  if (!fit.note.empty()) json["note"] = fit.note;
  return json;
}

}  // namespace

nlohmann::ordered_json fits_json(const SampleFits& fits, bool independent) {
  nlohmann::ordered_json json{{"n", fits.n},
                              {"fits", nlohmann::ordered_json::array()},
                              {"not_applicable", nlohmann::ordered_json::array()},
                              {"resamples", fits.resamples}};
  for (const Fit& fit : fits.fits) json["fits"].push_back(one_fit_json(fit, independent));
  for (const NotApplicable& each : fits.not_applicable) {
    json["not_applicable"].push_back({{"family", info(each.family).name}, {"reason", each.reason}});
  }
  if (fits.rounding_step > 0) json["rounding_step"] = fits.rounding_step;
  if (fits.uneven_rounding) json["uneven_rounding"] = true;
  return json;
}

nlohmann::ordered_json score_json(const ErrorScore& score, std::string_view unit,
                                  nlohmann::ordered_json json) {
  json["n"] = score.n;
  nlohmann::ordered_json intervals;
  const auto add = [&](std::string key, double ErrorMeasures::*measure) {
    key += unit;
    json[key] = score.*measure;
    if (!score.margins) return;
    const double margin = (*score.margins).*measure;
    const double low = score.*measure - margin;
    intervals[key] = {measure == &ErrorMeasures::bias ? low : std::max(low, 0.0), score.*measure + margin};
  };
  add("rmse", &ErrorMeasures::rmse);
  add("bias", &ErrorMeasures::bias);
  add("p50", &ErrorMeasures::p50);
  add("p90", &ErrorMeasures::p90);
  add("p95", &ErrorMeasures::p95);
  json["ci95"] = intervals;
  return json;
}

nlohmann::ordered_json summary_head_json() { return {{"format_version", 1}, {"version", program_version()}}; }

std::string result_json_text(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace endorange
