#include "case/formats.hpp"

#include <fmt/ranges.h>

#include <strings.h>

#include <cmath>
#include <cstdlib>

#include "case/public_data.hpp"
#include "endorange/support/errors.hpp"

namespace endorange::format {
namespace {

/// A double holds any 15 digits with room for a few rounding errors, so this undoes those of a change of
/// unit.
double to_15_digits(double number) { return std::strtod(fmt::format("{:.15g}", number).c_str(), nullptr); }

double finite_number(const CaseValue& value) {
  if (value.type == CaseValue::Type::text) throw BadValue(toml_text(value) + " is text, not a number");
  if (value.type != CaseValue::Type::number) throw BadValue(toml_text(value) + " is not a number");
  if (!std::isfinite(value.number)) throw BadValue(toml_text(value) + " is not a finite number");
  return value.number;
}

/// With slack for rounding, so that 0.1 to 0.3 in steps of 0.1 has three values.
double range_count(double from, double to, double step) { return std::floor((to - from) / step + 1e-9) + 1; }

std::vector<double> read_range(const CaseValue& range, const Sweep& sweep) {
  const CaseValue* from = range.find("from");
  const CaseValue* to = range.find("to");
  const CaseValue* step = range.find("step");
  if (from == nullptr || to == nullptr || step == nullptr || range.items.size() != 3) {
    throw BadValue("a range has the keys from, to and step, and no others",
                   "write it like { from = 40, to = 60, step = 2 }");
  }
  if (sweep.each.read(*from) > sweep.each.read(*to))
    throw BadValue("the range runs backwards", "swap from and to");
  if (finite_number(*step) <= 0) throw BadValue("the step is not positive", "give a step above 0");
  check_count(range_count(from->number, to->number, step->number), 1, sweep.most);
  return range_values(from->number, to->number, step->number, sweep.each.unit);
}

}  // namespace

double Number::read(const CaseValue& value) const {
  const double number = to_15_digits(finite_number(value));
  if (number < low || (above_low && number == low)) {
    throw BadValue(fmt::format("{} is too low{}{}", number, if_too_low != nullptr ? ": " : "",
                               if_too_low != nullptr ? if_too_low : ""));
  }
  if (number > high) throw BadValue(fmt::format("{} is too high", number));
  return to_15_digits(number * unit) + 0.0;  // Adding zero turns -0 into 0.
}

std::string Number::write(double si) const {
  // The trip through radians would turn 99 degrees into 99.0000000000002.
  std::string text = fmt::format("{:.13g}", si / unit);
  if (to_15_digits(std::strtod(text.c_str(), nullptr) * unit) == si) return text;
  return fmt::format("{:.15g}", si / unit);
}

std::string Number::describe() const {
  return above_low ? fmt::format("a number above {:g}, up to {:g}", low, high)
                   : fmt::format("a number from {:g} to {:g}", low, high);
}

std::int64_t Whole::read(const CaseValue& value) const {
  constexpr double exact_limit = 0x1p53;
  const double number = finite_number(value);
  if (!value.integer && (number != std::floor(number) || std::abs(number) > exact_limit)) {
    throw BadValue(toml_text(value) + " is not a whole number");
  }
  const std::int64_t whole = value.integer ? *value.integer : static_cast<std::int64_t>(number);
  if (whole < low || whole > high)
    throw BadValue(fmt::format("{} is too {}", whole, whole < low ? "low" : "high"));
  return whole;
}

std::string Whole::describe() const {
  return high == Whole{}.high ? fmt::format("a whole number, {} or more", low)
                              : fmt::format("a whole number from {} to {}", low, high);
}

bool Flag::read(const CaseValue& value) {
  if (value.type != CaseValue::Type::flag) throw BadValue(toml_text(value) + " is neither true nor false");
  return value.flag;
}

std::string Text::read(const CaseValue& value) {
  if (value.type != CaseValue::Type::text) throw BadValue(toml_text(value) + " is not text");
  if (value.text.empty()) throw BadValue("the text is empty");
  return value.text;
}

std::filesystem::path File::read(const CaseValue& value) {
  const std::string typed = Text::read(value);
  const char* home = std::getenv("HOME");
  const bool at_home = typed.starts_with("~/") && home != nullptr;
  const auto file = std::filesystem::absolute(at_home ? std::filesystem::path(home) / typed.substr(2)
                                                      : value.folder / typed);
  std::error_code error;
  const auto folder = std::filesystem::weakly_canonical(file.parent_path(), error);
  return or_public_file(error ? file : folder / file.filename(), typed);
}

std::size_t choose_name(const CaseValue& value, std::span<const std::string> names) {
  const std::string typed = Text::read(value);
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return strcasecmp(name.c_str(), typed.c_str()) == 0; });
  if (found == names.end()) {
    throw BadValue(
        toml_string(typed) + " is not a known name",
        fmt::format("did you mean \"{}\"? Give {}", nearest_name(typed, names), describe_names(names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

std::string describe_names(std::span<const std::string> names) {
  return fmt::format("one of \"{}\"", fmt::join(names, "\", \""));
}

void check_count(double count, std::size_t fewest, std::size_t most) {
  if (count < static_cast<double>(fewest)) {
    throw BadValue(fmt::format("the list has {:g} values", count), fmt::format("give at least {}", fewest));
  }
  if (count > static_cast<double>(most)) {
    throw BadValue(fmt::format("that is {:g} values, and the limit is {}", count, most), "give fewer");
  }
}

void check_distinct(std::vector<std::string> written) {
  std::ranges::sort(written);
  const auto repeated = std::ranges::adjacent_find(written);
  if (repeated != written.end()) throw BadValue(*repeated + " occurs twice", "give each value once");
}

std::vector<double> range_values(double from, double to, double step, double unit) {
  std::vector<double> values(static_cast<std::size_t>(range_count(from, to, step)));
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double value = std::min(from + static_cast<double>(index) * step, to);
    values[index] = to_15_digits(to_15_digits(value) * unit) + 0.0;
  }
  return values;
}

std::vector<double> Sweep::read(const CaseValue& value) const {
  const List<Number> list{.each = each, .most = most};
  if (value.type != CaseValue::Type::table) return list.read(value);
  std::vector<double> values = read_range(value, *this);
  check_distinct(list.write_each(values));
  return values;
}

std::string Sweep::write(const std::vector<double>& values) const {
  if (values.size() == 1) return each.write(values[0]);
  if (values.size() > 3) {
    const double from = to_15_digits(values.front() / each.unit);
    const double to = to_15_digits(values.back() / each.unit);
    const std::string step = fmt::format("{:.9g}", (to - from) / static_cast<double>(values.size() - 1));
    if (to > from && range_values(from, to, std::stod(step), each.unit) == values) {
      return fmt::format("{{ from = {:.15g}, to = {:.15g}, step = {} }}", from, to, step);
    }
  }
  return List<Number>{each}.write(values);
}

std::string Sweep::describe() const {
  return each.describe() + ", a list of them, or a range { from = A, to = B, step = C }";
}

}  // namespace endorange::format
