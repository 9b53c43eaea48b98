#include "input/link_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "endorange/nlos/radio_features.hpp"
#include "endorange/support/table_cells.hpp"

namespace endorange {
namespace {

/// Squares of these can still be summed.
bool is_usable_feature(double value) { return std::abs(value) < 1e100; }

bool marks_no_value(const std::string& cell) {
  constexpr std::array<std::string_view, 10> marks{"",     "nan",  "na", "n/a", "#n/a",
                                                   "null", "none", "?",  "inf", "infinity"};
  return std::ranges::find(marks, name_key(cell)) != marks.end();
}

}  // namespace

LinkFile::LinkFile(std::string name, std::string text, const RadioSettings& radio,
                   std::vector<std::string> expected, std::optional<std::int64_t> lines_left_out)
    : name_(std::move(name)) {
  if (!lines_left_out && is_decaranging_log(text)) {
    log_ = read_decaranging_log(text, radio.prf_mhz);
    return;
  }
  for (std::string& known : DerivedColumns::register_names(radio)) expected.push_back(std::move(known));
  expected.insert(expected.end(), radio_feature_names.begin(), radio_feature_names.end());
  table_ = Table::of_log(name_, std::move(text), expected, lines_left_out);
  derived_ = DerivedColumns(*table_, radio);
}

void LinkFile::describe(std::string column, std::string value) {
  descriptions_.push_back({std::move(column), std::move(value)});
}

std::optional<std::size_t> LinkFile::own(const std::string& column) const {
  return table_ ? table_->column(column) : std::nullopt;
}

std::optional<std::size_t> LinkFile::derived(const std::string& column) const {
  const std::size_t position =
      std::ranges::find(radio_feature_names, name_key(column), name_key) - radio_feature_names.begin();
  return position < derived_.count() ? std::optional(position) : std::nullopt;
}

const NumberColumn* LinkFile::logged(const std::string& column) const {
  const auto found = std::ranges::find(log_.columns, name_key(column),
                                       [](const NumberColumn& each) { return name_key(each.name); });
  return found == log_.columns.end() ? nullptr : &*found;
}

const LinkFile::Description* LinkFile::described(const std::string& column) const {
  const auto found = std::ranges::find(descriptions_, name_key(column),
                                       [](const Description& each) { return name_key(each.column); });
  return found == descriptions_.end() ? nullptr : &*found;
}

bool LinkFile::has(const std::string& column) const {
  return own(column) || derived(column) || logged(column) != nullptr || described(column) != nullptr;
}

std::vector<std::string> LinkFile::columns() const {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && std::ranges::find(names, name_key(name), name_key) == names.end())
      names.push_back(name);
  };
  for (std::size_t i = 0; table_ && i < table_->names().size(); ++i) {
    if (!derived_.is_sample(i) && !table_->names()[i].empty()) names.push_back(table_->names()[i]);
  }
  for (std::size_t i = 0; i < derived_.count(); ++i) add(radio_feature_names.at(i));
  for (const NumberColumn& column : log_.columns) add(column.name);
  for (const Description& description : descriptions_) add(description.column);
  return names;
}

std::vector<Fault> LinkFile::missing(const WantedColumns& wanted) const {
  std::vector<std::string> absent;
  for (const auto* names : {&wanted.numbers, &wanted.texts}) {
    std::ranges::copy_if(*names, std::back_inserter(absent),
                         [this](const std::string& name) { return !has(name); });
  }
  if (absent.empty()) return {};
  const std::vector<std::string> present = columns();
  if (present.empty())
    return {{name_, "the file holds no table", "give a file with a header line and rows below it"}};
  std::vector<Fault> faults =
      missing_column_faults(present, absent, table_ ? fmt::format("{}:{}", name_, header_line()) : name_);
  for (std::size_t i = 0; faults.size() == absent.size() && i < absent.size(); ++i) {
    if (std::ranges::count(radio_feature_names, absent[i]) > 0) {
      faults[i].remedy =
          "give this column, or else the DW1000 registers (see --registers) or the impulse response that it "
          "follows from";
    }
  }
  return faults;
}

std::vector<double> LinkFile::numbers(const std::string& column) const {
  if (const auto position = own(column)) return table_->numbers_or_nan(*position);
  if (const auto feature = derived(column)) return derived_.values(*table_, *feature);
  if (const NumberColumn* found = logged(column)) return found->values;
  return std::vector(
      lines().size(),
      cell_number(described(column)->value).value_or(std::numeric_limits<double>::quiet_NaN()));
}

std::vector<std::string> LinkFile::texts(const std::string& column) const {
  std::vector<std::string> cells(lines().size());
  if (const auto position = own(column)) {
    for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = table_->text(row, *position);
  } else if (derived(column) || logged(column) != nullptr) {
    std::ranges::transform(numbers(column), cells.begin(),
                           [](double value) { return fmt::format("{}", value); });
  } else if (const Description* description = described(column)) {
    std::ranges::fill(cells, description->value);
  }
  return cells;
}

SkippedLine LinkFile::without_number(std::size_t row, const std::string& column) const {
  const auto position = own(column);
  if (position && !marks_no_value(table_->text(row, *position)))
    return {lines()[row], "where " + column + " is no number", true};
  return {lines()[row], "without a finite " + column};
}

void LinkFile::add_rows(const WantedColumns& wanted, LinkRows& rows) const {
  std::vector<std::vector<double>> values;
  values.reserve(wanted.numbers.size());
  for (const std::string& column : wanted.numbers) values.push_back(numbers(column));
  std::vector<std::vector<std::string>> cells;
  for (const auto* names : {&wanted.texts, &wanted.carried}) {
    for (const std::string& column : *names) cells.push_back(texts(column));
  }
  const auto lack_in = [&](std::size_t row) -> std::optional<SkippedLine> {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!is_usable_feature(values[i][row])) return without_number(row, wanted.numbers[i]);
    }
    for (std::size_t i = 0; i < wanted.texts.size(); ++i) {
      if (cells[i][row].empty()) return SkippedLine{lines()[row], "where " + wanted.texts[i] + " is empty"};
    }
    return std::nullopt;
  };
  const auto skip = [&](const SkippedLine& skipped) {
    add_skipped(rows.skipped, skipped.reason, name_, skipped.line);
    rows.damaged += skipped.damaged ? 1 : 0;
  };
  std::ranges::for_each(table_ ? table_->skipped() : log_.skipped, skip);
  std::size_t kept = 0;
  for (std::size_t row = 0; row < lines().size(); ++row) {
    if (const auto lack = lack_in(row)) {
      skip(*lack);
      continue;
    }
    for (const std::vector<double>& column : values) rows.values.push_back(column[row]);
    for (std::vector<std::string>& column : cells) column[kept].swap(column[row]);
    ++kept;
    rows.places.push_back({rows.files.size(), lines()[row]});
  }
  // The texts are most of the memory, so those of the first file are not held twice.
  rows.texts.resize(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i].resize(kept);
    if (rows.texts[i].empty()) rows.texts[i].swap(cells[i]);
    std::ranges::move(cells[i], std::back_inserter(rows.texts[i]));
  }
  rows.files.push_back(name_);
}

}  // namespace endorange
