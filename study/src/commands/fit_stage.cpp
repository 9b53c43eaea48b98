#include "endorange/study/fit_stage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "endorange/report/fits_json.hpp"
#include "endorange/report/report.hpp"
#include "endorange/study/report_stage.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/row_groups.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/version.hpp"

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
  if (!request.dir.empty()) std::ignore = report_folder(request.dir, {request.table}, {});
  return settings;
}

/// The rows that share a value of the group column.
struct RowGroup {
  std::string name;
  std::vector<double> values{};
  std::vector<std::size_t> units{};
};

using RowPlace = std::function<std::string(std::size_t)>;

RowGroups label_rows(const std::vector<std::string>& cells, const std::string& column,
                     const RowPlace& place) {
  if (const auto empty = std::ranges::find(cells, ""); empty != cells.end()) {
    throw InputError(place(empty - cells.begin()), column + " is empty", "fill it in, or remove the row");
  }
  return group_cells(cells);
}

std::vector<RowGroup> group_rows(const FitRows& rows, const FitRequest& request, const RowPlace& place) {
  constexpr std::size_t most_groups = 200;
  const std::vector<double>& values = rows.values;
  const auto [names, labels] = request.group_column.empty()
                                   ? RowGroups{{""}, std::vector<std::uint32_t>(values.size())}
                                   : label_rows(rows.groups, request.group_column, place);
  if (names.size() > most_groups) {
    throw InputError("--group",
                     fmt::format("{} has {} different values, and the limit is {}", request.group_column,
                                 names.size(), most_groups),
                     "give a column that names a few groups of rows");
  }
  std::vector<RowGroup> groups(std::max<std::size_t>(names.size(), 1));
  for (std::size_t i = 0; i < names.size(); ++i) groups[i].name = names[i];
  std::vector<std::uint32_t> units(values.size());
  std::iota(units.begin(), units.end(), 0);
  if (!request.unit_column.empty()) units = label_rows(rows.units, request.unit_column, place).of_row;
  for (std::size_t row = 0; row < values.size(); ++row) {
    groups[labels[row]].values.push_back(values[row]);
    groups[labels[row]].units.push_back(units[row]);
  }
  return groups;
}

/// Why the rows cannot be taken as independent, if that is so. `fitted` are their values or magnitudes.
std::optional<std::string> dependence(const RowGroup& group, std::span<const double> fitted,
                                      const FitRequest& request) {
  if (request.dependent) return "the rows were declared dependent";
  if (!request.unit_column.empty()) {
    if (std::set(group.units.begin(), group.units.end()).size() == group.units.size()) return std::nullopt;
    return fmt::format("rows with the same {} depend on each other", request.unit_column);
  }
  if (request.independent || std::ranges::is_sorted(group.values) ||
      std::ranges::is_sorted(group.values, std::greater{})) {
    return std::nullopt;
  }
  const auto correlation = suspect_serial_correlation(fitted);
  if (!correlation) return std::nullopt;
  return fmt::format(
      "neighbouring rows depend on each other, with a rank correlation of {:.2f} (if that comes from sorting "
      "independent rows, give --independent)",
      *correlation);
}

GroupStatistics fit_group(const RowGroup& group, const FitRequest& request, FitSettings settings) {
  std::vector<double> fitted = group.values;
  if (request.absolute) std::ranges::transform(fitted, fitted.begin(), [](double x) { return std::abs(x); });
  GroupStatistics statistics;
  statistics.name = group.name;
  const auto dependent = dependence(group, fitted, request);
  if (dependent) settings.resamples = 0;
  statistics.all = fit_distributions(fitted, settings);
  statistics.untested_because = dependent.value_or("");
  if (!dependent) statistics.tested = statistics.all;

  const bool scores_are_shown = !request.dir.empty() || !request.group_column.empty();
  if (!scores_are_shown || fitted.empty()) return statistics;
  const bool units_are_known = !dependent || !request.unit_column.empty();
  statistics.score =
      units_are_known ? score_errors(group.values, group.units, settings.seed) : score_errors(group.values);
  if (!request.dir.empty()) statistics.add_curves(std::move(fitted));
  return statistics;
}

/// Notes each group that no family fits. Throws InputError if that is all of them.
void check_some_fit(const ColumnReport& report, const FitRequest& request, const Observer& observer) {
  std::vector<Fault> faults;
  for (const GroupStatistics& group : report.groups) {
    if (!group.all.fits.empty()) continue;
    std::string place = fmt::format("{}, column {}", request.table.string(), request.column);
    if (!group.name.empty()) place += fmt::format(", {} {}", request.group_column, group.name);
    const std::string& reason = group.all.not_applicable.front().reason;
    faults.push_back({place, reason,
                      request.families.empty()
                          ? "check that this is the right column, and that it is complete"
                          : "choose another --family, or use --absolute for signed errors"});
  }
  if (faults.size() == report.groups.size()) throw_if_any(faults);
  for (const Fault& fault : faults) observer.note(fmt::format("{}: no fit: {}", fault.place, fault.problem));
}

std::vector<StudyFact> fit_facts(const FitRequest& request) {
  std::vector<StudyFact> facts{{"program", "endorange " + program_version()},
                               {"table", request.table.filename().string()},
                               {"--column", request.column},
                               {"--group", request.group_column},
                               {"--unit", request.unit_column},
                               {"--absolute", request.absolute ? "yes" : ""},
                               {"--dependent", request.dependent ? "yes" : ""},
                               {"--independent", request.independent ? "yes" : ""},
                               {"--family", fmt::format("{}", fmt::join(request.families, ","))},
                               {"--resamples", std::to_string(request.resamples)},
                               {"--seed", std::to_string(request.seed)}};
  std::erase_if(facts, [](const StudyFact& fact) { return fact.value.empty(); });
  return facts;
}

nlohmann::ordered_json column_json(const ColumnReport& report) {
  nlohmann::ordered_json json{{"n", 0}, {"group_column", report.group_column}};
  std::size_t rows = 0;
  for (const GroupStatistics& group : report.groups) {
    auto fits = fits_json(group.all, group.tested.has_value());
    if (!group.tested) fits["untested_because"] = group.untested_because;
    if (group.score.n > 0) fits["score"] = score_json(group.score, "");
    if (report.group_column.empty()) return fits;
    nlohmann::ordered_json entry{{"group", group.name}};
    entry.update(fits);
    json["groups"].push_back(entry);
    rows += group.all.n;
  }
  json["n"] = rows;
  return json;
}

Printout fit_rows(const FitRows& rows, const FitRequest& request, const FitSettings& settings,
                  const RowPlace& place, const Observer& observer) {
  ColumnReport report{.column = request.column,
                      .absolute = request.absolute,
                      .group_column = request.group_column,
                      .unit_column = request.unit_column,
                      .groups = {},
                      .facts = fit_facts(request)};
  for (const RowGroup& group : group_rows(rows, request, place)) {
    report.groups.push_back(fit_group(group, request, settings));
  }
  check_some_fit(report, request, observer);
  const auto json = column_json(report);
  if (!request.dir.empty()) {
    auto summary = summary_head_json();
    summary.update(json);
    report_folder(request.dir, {request.table}, observer)
        .write(output_kind::report, [&](const std::filesystem::path& dir) {
          write_report_page(dir, report);
          write_file(dir / "summary.json", result_json_text(summary));
        });
    observer.note("the report is " + (request.dir / "report.html").string());
  }
  return {report_text(report), result_json_text(json)};
}

}  // namespace

Printout run_fit_stage(const FitRequest& request, const Observer& observer) {
  const FitSettings settings = checked_fit_settings(request);
  std::vector<std::string> columns{request.column, request.group_column, request.unit_column};
  std::erase(columns, "");
  const Table table(request.table, columns);
  for (const std::string& note : table.notes()) observer.note(note);
  FitRows rows{table.numbers(request.column)};
  if (!request.group_column.empty()) rows.groups = table.texts(request.group_column);
  if (!request.unit_column.empty()) rows.units = table.texts(request.unit_column);
  return fit_rows(
      rows, request, settings, [&](std::size_t row) { return table.place(row); }, observer);
}

Printout run_fit_stage(const FitRequest& request, const FitRows& rows, const Observer& observer) {
  const FitSettings settings = checked_fit_settings(request);
  const RowPlace place = [&](std::size_t row) { return fmt::format("{}[{}]", request.table.string(), row); };
  const auto check_length = [&](const std::string& column, std::size_t length) {
    if (column.empty() || length == rows.values.size()) return;
    throw InputError(column, fmt::format("there are {} of these, for {} values", length, rows.values.size()),
                     "give one for each value");
  };
  check_length(request.group_column, rows.groups.size());
  check_length(request.unit_column, rows.units.size());
  const auto bad = std::ranges::find_if_not(rows.values, [](double value) { return std::isfinite(value); });
  if (bad != rows.values.end()) {
    throw InputError(place(bad - rows.values.begin()), fmt::format("{} is not a finite number", *bad),
                     "leave such values out");
  }
  return fit_rows(rows, request, settings, place, observer);
}

}  // namespace endorange
