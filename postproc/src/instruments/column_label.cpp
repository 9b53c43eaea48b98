#include "instruments/column_label.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <map>
#include <string>
#include <vector>

#include "endorange/support/text.hpp"

namespace endorange {
namespace {

/// Runs of letters and runs of digits, in lower case.
std::vector<std::string> label_words(std::string_view label) {
  std::string text = folded(label);
  boost::algorithm::replace_all(text, "\u03bc", "u");
  boost::algorithm::replace_all(text, "\u00b0", " deg ");
  enum class Kind { mark, letter, digit };
  std::vector<std::string> words;
  Kind last = Kind::mark;
  for (const unsigned char letter : text) {
    Kind kind = std::isalpha(letter) != 0 || letter >= 0x80 ? Kind::letter : Kind::mark;
    if (std::isdigit(letter) != 0) kind = Kind::digit;
    if (kind != Kind::mark && kind != last) words.emplace_back();
    if (kind != Kind::mark) words.back() += static_cast<char>(letter);
    last = kind;
  }
  return words;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, word) != names.end();
}

std::optional<int> small_number(std::string_view word) {
  const auto number = word.size() <= 3 ? whole_number_in(word) : std::nullopt;
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

void read_unit(std::string_view word, ColumnLabel& label) {
  static const std::map<std::string_view, double> prefixes{
      {"", 1},     {"f", 1e-15},    {"p", 1e-12}, {"pico", 1e-12}, {"n", 1e-9}, {"nano", 1e-9},
      {"u", 1e-6}, {"micro", 1e-6}, {"m", 1e-3},  {"milli", 1e-3}, {"k", 1e3},  {"g", 1e9}};
  static const std::map<std::string_view, Dimension> units{
      {"s", Dimension::time},       {"sec", Dimension::time},     {"second", Dimension::time},
      {"seconds", Dimension::time}, {"hz", Dimension::frequency}, {"sa", Dimension::frequency},
      {"v", Dimension::voltage},    {"volt", Dimension::voltage}, {"volts", Dimension::voltage}};
  for (const auto& [name, dimension] : units) {
    if (!word.ends_with(name) || label.unit != Dimension::none) continue;
    std::string_view prefix = word.substr(0, word.size() - name.size());
    const bool mega = prefix == "m" && dimension == Dimension::frequency;
    if (!prefixes.contains(prefix)) continue;
    label.unit = dimension;
    label.unit_in_si = mega ? 1e6 : prefixes.at(prefix);
  }
}

void read_part(std::string_view word, ColumnLabel& label) {
  using enum ValuePart;
  static const std::map<std::string_view, ValuePart> parts{
      {"re", real},         {"real", real},      {"im", imaginary},        {"imag", imaginary},
      {"db", decibels},     {"dbm", decibels},   {"imaginary", imaginary}, {"dbv", decibels},
      {"logmag", decibels}, {"log", decibels},   {"mlog", decibels},       {"lin", linear},
      {"linear", linear},   {"linmag", linear},  {"mlin", linear},         {"mag", magnitude},
      {"abs", magnitude},   {"gain", magnitude}, {"magnitude", magnitude}, {"deg", degrees},
      {"degree", degrees},  {"rad", radians},    {"degrees", degrees},     {"radians", radians},
      {"phase", angle},     {"ang", angle},      {"angle", angle},         {"arg", angle},
      {"delay", other},     {"swr", other},      {"vswr", other}};
  const auto found = parts.find(word);
  if (found == parts.end()) return;
  const auto is_open = [](ValuePart part) { return part == none || part == magnitude || part == angle; };
  if (label.part == none || (is_open(label.part) && !is_open(found->second))) label.part = found->second;
}

/// S21, S2_1 or S(2,1); Sdd21 and its like for balanced ports. Returns how many words that took.
std::size_t read_ports(const std::vector<std::string>& words, std::size_t at, ColumnLabel& label) {
  if (at + 1 >= words.size() || !is_one_of(words[at], {"s", "sdd", "sds", "ssd", "sss"})) return 0;
  const auto first = small_number(words[at + 1]);
  const auto second = at + 2 < words.size() ? small_number(words[at + 2]) : std::nullopt;
  if (first && words[at + 1].size() == 2 && *first % 10 != 0) {
    label.ports = {*first / 10, *first % 10};
    return 2;
  }
  if (!first || !second) return 0;
  label.ports = {*first, *second};
  return 3;
}

/// CH2, C2 or Channel B.
std::size_t read_channel(const std::vector<std::string>& words, std::size_t at, ColumnLabel& label) {
  if (at + 1 >= words.size() || !is_one_of(words[at], {"c", "ch", "chan", "channel"})) return 0;
  const std::string& next = words[at + 1];
  const auto number = next.size() == 1 && next >= "a" && next <= "h" ? next[0] - 'a' + 1 : small_number(next);
  if (!number) return 0;
  label.channel = number;
  return 2;
}

}  // namespace

ColumnLabel read_label(std::string_view text) {
  const std::vector<std::string> words = label_words(text);
  ColumnLabel label;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (const std::size_t taken = read_ports(words, at, label) + read_channel(words, at, label); taken > 0) {
      at += taken - 1;
      continue;
    }
    std::string_view word = words[at];
    for (const std::string_view name : {"time", "frequency", "freq", "stimulus"}) {
      if (!word.starts_with(name)) continue;
      label.named = name == "time" ? Dimension::time : Dimension::frequency;
      word.remove_prefix(name.size());
    }
    label.loss = label.loss || word == "loss";
    read_unit(word, label);
    read_part(word, label);
  }
  return label;
}

}  // namespace endorange
