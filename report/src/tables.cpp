#include "tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "wording.hpp"

namespace endorange {
namespace {

constexpr const char* no_value = "-";

std::vector<std::string> score_row(std::string estimator, std::string_view protocol,
                                   const ErrorScore& score_mm, std::string published) {
  return {
      protocol_title(protocol),
      std::move(estimator),
      std::to_string(score_mm.n),
      three_digits(score_mm.rmse),
      fmt::format("{:.3f}", std::round(1000 * score_mm.bias) / 1000 + 0.0),  // Adding zero turns -0 into 0.
      three_digits(score_mm.p90),
      std::move(published)};
}

/// Four digits, and more for a location that is far from zero against the distribution's width.
int parameter_digits(const Distribution& distribution, std::size_t parameter) {
  constexpr int usual = 4;
  const Family family = distribution.family;
  const bool is_location = parameter == 0 && (family == Family::gev || family == Family::normal ||
                                              family == Family::lognormal || family == Family::rician);
  const double widths = std::abs(distribution.parameters[0] / distribution.parameters[1]);
  return is_location && widths > 10 ? usual + static_cast<int>(std::log10(widths)) : usual;
}

std::string parameters_text(const Fit& fit, bool with_standard_errors) {
  const FamilyInfo family = info(fit.distribution.family);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < family.parameter_count; ++i) {
    parts.push_back(fmt::format("{} {:.{}g}", family.parameters.at(i), fit.distribution.parameters.at(i),
                                parameter_digits(fit.distribution, i)));
    if (with_standard_errors && fit.standard_errors) {
      parts.back() += fmt::format(" ± {:.2g}", fit.standard_errors->at(i));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> fit_row(const Fit& fit, const Fit& best, const Fit* test,
                                 bool with_standard_errors) {
  return {std::string(info(fit.distribution.family).title),
          parameters_text(fit, with_standard_errors),
          fmt::format("{:.1f}", fit.aic),
          fmt::format("{:.1f}", fit.aic - best.aic),
          test != nullptr ? three_digits(test->a2) : no_value,
          test != nullptr && test->p_value ? fmt::format("{:.3g}", *test->p_value) : no_value};
}

/// The columns and the notes, without rows.
ReportTable empty_fits_table(const SampleFits& fits, std::string parameters_heading) {
  ReportTable table{.columns = {{"family", false},
                                {std::move(parameters_heading), false},
                                {"AIC"},
                                {"above best"},
                                {"A²"},
                                {"p-value"}}};
  for (const Fit& fit : fits.fits) {
    if (fit.note.empty()) continue;
    table.notes.push_back(fmt::format("{}: {}.", info(fit.distribution.family).title, fit.note));
  }
  std::vector<std::string_view> reasons;
  for (const NotApplicable& family : fits.not_applicable) {
    if (std::ranges::count(reasons, family.reason) == 0) reasons.emplace_back(family.reason);
  }
  for (const std::string_view reason : reasons) {
    std::vector<std::string_view> titles;
    for (const NotApplicable& family : fits.not_applicable) {
      if (family.reason == reason) titles.push_back(info(family.family).title);
    }
    table.notes.push_back(fmt::format("Not applicable: {} ({}).", fmt::join(titles, ", "), reason));
  }
  return table;
}

}  // namespace

ReportTable scores_table(const StudyReport& report) {
  ReportTable table{.columns = {{"protocol", false},
                                {"estimator", false},
                                {"errors"},
                                {"RMSE (mm)"},
                                {"bias (mm)"},
                                {"90 % within (mm)"},
                                {"paper's 90 % (mm)"}}};
  for (const std::string& protocol : protocols_of(report)) {
    const std::vector<const ErrorStatistics*> estimators = statistics_under(report, protocol);
    for (const ErrorStatistics* each : estimators) {
      const auto* published =
          std::ranges::find(published_scores, each->estimator, &PublishedScore::estimator);
      table.rows.push_back(
          score_row(estimator_title(each->estimator), protocol, each->score_mm,
                    published == published_scores.end() ? "" : fmt::format("{}", published->p90_mm)));
    }
    table.rows.push_back(score_row(fmt::format("always {:g} mm", report.constant_guess_m / millimetre),
                                   protocol, estimators.front()->constant_guess_mm, ""));
  }
  return table;
}

ReportTable error_fits_table(const ErrorStatistics& statistics) {
  const std::vector<Fit>& fits = statistics.all.fits;
  ReportTable table = empty_fits_table(statistics.all, "parameters, for errors in mm");
  for (const Fit& fit : fits) {
    const Fit* test = statistics.tested ? statistics.test_of(fit.distribution.family) : &fit;
    table.rows.push_back(fit_row(fit, fits.front(), test, false));
  }
  table.notes.insert(
      table.notes.begin(),
      statistics.tested
          ? fmt::format("Parameters and AIC are of all {} errors; A² and p-value are of {} independent ones, "
                        "with {} resamples.",
                        statistics.all.n, statistics.tested->n, statistics.tested->resamples)
          : fmt::format("From all {} errors. There are no p-values: {}.", statistics.all.n,
                        statistics.untested_because));
  return table;
}

ReportTable sample_fits_table(const SampleFits& fits) {
  ReportTable table = empty_fits_table(fits, "parameters");
  for (const Fit& fit : fits.fits) table.rows.push_back(fit_row(fit, fits.fits.front(), &fit, true));
  if (fits.resamples > 0) {
    table.notes.push_back(fmt::format(
        "The p-values come from {} refitted resamples, and hold only if the values are independent.",
        fits.resamples));
  }
  if (fits.rounding_step > 0) {
    table.notes.push_back(
        fmt::format("The values come in steps of {:g}, and the test allows for that.", fits.rounding_step));
  }
  return table;
}

std::string table_text(const ReportTable& table) {
  std::vector<std::vector<std::string>> lines(1);
  for (const ReportTable::Column& column : table.columns) lines.front().push_back(column.heading);
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      text += table.columns[i].numeric ? fmt::format("{:>{}}  ", cells[i], widths[i])
                                       : fmt::format("{:<{}}  ", cells[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  if (!table.notes.empty()) text += fmt::format("\n{}\n", fmt::join(table.notes, "\n"));
  return text;
}

}  // namespace endorange
