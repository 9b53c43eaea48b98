#include "endorange/nlos/links.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "endorange/support/table_cells.hpp"

namespace endorange {
namespace {

bool is_among(const std::string& cell, const std::vector<std::string>& values) {
  return std::ranges::find(values, alike_key(cell), alike_key) != values.end();
}

std::string counted_values(const RowGroups& labels) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(labels.names.size(), most_listed); ++i) {
    const auto count = std::ranges::count(labels.of_row, i);
    listed.push_back(fmt::format("{} ({} row{})", shown_cell(labels.names[i]), count, count == 1 ? "" : "s"));
  }
  return fmt::format("{}{}", fmt::join(listed, ", "), labels.names.size() > most_listed ? " and more" : "");
}

void check_label_values(const RowGroups& labels, const LabelValues& values, const std::string& place) {
  std::vector<Fault> faults;
  for (const auto* typed : {&values.nlos, &values.los}) {
    const char* option = typed == &values.nlos ? "--nlos" : "--los";
    for (const std::string& value : *typed) {
      if (typed == &values.los && is_among(value, values.nlos)) {
        faults.push_back({option, shown_cell(value) + " is given as NLOS too", "give it once"});
      } else if (!is_among(value, labels.names)) {
        faults.push_back({place,
                          fmt::format("no row has {} = {}; there are {}", values.column, shown_cell(value),
                                      counted_values(labels)),
                          fmt::format("give one of these as {}", option)});
      }
    }
  }
  throw_if_any(std::move(faults));
}

}  // namespace

std::size_t Links::nlos_rows() const { return static_cast<std::size_t>(std::ranges::count(nlos, 1)); }

Links Links::part(std::span<const std::size_t> chosen_rows, const std::vector<std::string>& names) const {
  std::vector<std::size_t> columns;
  columns.reserve(names.size());
  for (const std::string& name : names)
    columns.push_back(std::ranges::find(features, name) - features.begin());
  Links result{names, std::vector<double>(chosen_rows.size() * names.size())};
  result.nlos.reserve(chosen_rows.size());
  auto value = result.values.begin();
  for (const std::size_t row : chosen_rows) {
    for (const std::size_t column : columns) *value++ = at(row, column);
    result.nlos.push_back(nlos[row]);
  }
  return result;
}

Links Links::with_features(const std::vector<std::string>& names) const {
  std::vector<std::size_t> all(rows());
  std::iota(all.begin(), all.end(), 0);
  return part(all, names);
}

std::vector<LinkClass> link_classes(std::span<const std::string> cells, const LabelValues& values,
                                    const std::string& place) {
  const RowGroups labels = group_cells(cells);
  std::vector<LinkClass> meanings;
  for (const std::string& name : labels.names) {
    const bool is_los = values.los.empty() || is_among(name, values.los);
    meanings.push_back(is_among(name, values.nlos) ? LinkClass::nlos
                       : is_los                    ? LinkClass::los
                                                   : LinkClass::neither);
  }
  const auto los_values = std::ranges::count(meanings, LinkClass::los);
  if (labels.names.size() == 1 || (los_values == 0 && values.los.empty())) {
    throw InputError(place,
                     fmt::format("there is one class only: {} is {}", values.column, counted_values(labels)),
                     "give rows of both LOS and NLOS links");
  }
  check_label_values(labels, values, place);
  if (values.los.empty() && los_values > 1) {
    throw InputError(place,
                     fmt::format("it is not clear which values of {} mean LOS: there are {}", values.column,
                                 counted_values(labels)),
                     "name them with --los VALUE; rows with any other value are then skipped");
  }
  std::vector<LinkClass> classes(cells.size());
  std::ranges::transform(labels.of_row, classes.begin(),
                         [&](std::uint32_t label) { return meanings[label]; });
  return classes;
}

}  // namespace endorange
