#include "case/case_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

/// toml++ recurses once for each part of a dotted key, with no limit.
void check_key_depth(std::string_view text, const std::string& file) {
  constexpr int most_dots = 16;
  int line = 1, dots = 0;
  char open = 0;  // The quote or the # that the text is inside of.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n') {
      ++line;
      dots = 0;
      open = 0;
    } else if (open != 0) {
      if (open == '"' && letter == '\\') ++at;
      if (open != '#' && letter == open) open = 0;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      open = letter;
    } else if (letter == '=' || letter == ',') {
      dots = 0;
    } else if (letter == '.' && ++dots > most_dots) {
      throw InputError(file.empty() ? "--set" : fmt::format("{}:{}", file, line),
                       fmt::format("a key has more than {} dots", most_dots),
                       "write it like solver.cell_mm, and put text in quotes");
    }
  }
}

/// An empty `file` stands for the command line.
CaseValue from_toml(const toml::node& node, const std::filesystem::path& file) {
  using Type = CaseValue::Type;
  CaseValue value;
  value.origin = file.empty() ? "--set" : fmt::format("{}:{}", file.string(), node.source().begin.line);
  if (const auto* table = node.as_table()) {
    for (const auto& [key, item] : *table) value.items.emplace_back(from_toml(item, file)).name = key.str();
  } else if (const auto* list = node.as_array()) {
    value.type = Type::list;
    for (const toml::node& item : *list) value.items.push_back(from_toml(item, file));
  } else if (const auto* flag = node.as_boolean()) {
    value.type = Type::flag;
    value.flag = flag->get();
  } else if (const auto* integer = node.as_integer()) {
    value.type = Type::number;
    value.integer = integer->get();
    value.number = static_cast<double>(integer->get());
  } else if (const auto* number = node.as_floating_point()) {
    value.type = Type::number;
    value.number = number->get();
  } else if (const auto* text = node.as_string()) {
    value.type = Type::text;
    value.text = text->get();
    value.folder = file.parent_path();
  } else {
    value.type = Type::date;
  }
  return value;
}

CaseValue bare_text(const std::string& typed) {
  CaseValue value;
  value.type = CaseValue::Type::text;
  value.text = typed;
  value.origin = "--set";
  return value;
}

/// Shells strip quotes, so what is not TOML is taken as a string, or as a list of strings if in brackets.
CaseValue override_value(const std::string& typed) {
  if (typed.find('=') != std::string::npos) check_key_depth(typed, "");
  try {
    const toml::table parsed = toml::parse("value = " + typed);
    if (parsed.size() == 1) return from_toml(*parsed.get("value"), {});
  } catch (const toml::parse_error&) {
    const bool bracketed = typed.starts_with('[') && typed.ends_with(']');
    if (bracketed && typed.find_first_of("[{", 1) == std::string::npos) {
      CaseValue list = bare_text("");
      list.type = CaseValue::Type::list;
      std::istringstream items(typed.substr(1, typed.size() - 2));
      for (std::string item; std::getline(items, item, ',');) {
        list.items.push_back(override_value(boost::trim_copy(item)));
      }
      return list;
    }
  }
  return bare_text(typed);
}

/// The part of `parent` that `step` names, made if it is a new key. Null if there can be none.
CaseValue* step_into(CaseValue& parent, const toml::path_component& step) {
  if (step.type() == toml::path_component_type::array_index) {
    const bool exists = parent.type == CaseValue::Type::list && step.index() < parent.items.size();
    return exists ? &parent.items[step.index()] : nullptr;
  }
  if (parent.type != CaseValue::Type::table || step.key().empty()) return nullptr;
  const auto found = std::ranges::find(parent.items, step.key(), &CaseValue::name);
  if (found != parent.items.end()) return &*found;
  CaseValue& added = parent.items.emplace_back();
  added.name = step.key();
  added.origin = "--set";
  return &added;
}

}  // namespace

const CaseValue* CaseValue::find(std::string_view key) const {
  const auto found = std::ranges::find(items, key, &CaseValue::name);
  return found == items.end() ? nullptr : &*found;
}

CaseValue parse_toml(std::string_view text, const std::filesystem::path& file) {
  check_key_depth(text, file);
  try {
    return from_toml(toml::parse(text), file);
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw InputError(
        fmt::format("{}:{}:{}", file.string(), at.line, at.column), std::string(error.description()),
        "a case is TOML in UTF-8: key = value, each key once, text in quotes, decimals with a point");
  }
}

void apply_override(CaseValue& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  check_key_depth(std::string_view(assignment).substr(0, equals), "");
  const toml::path path(boost::trim_copy(assignment.substr(0, equals)));
  if (equals == std::string::npos || path.empty()) {
    throw InputError("--set " + assignment, "this is not of the form table.key=value",
                     "write it like --set solver.cell_mm=1");
  }
  CaseValue* target = &root;
  for (const toml::path_component& step : path) {
    target = step_into(*target, step);
    if (target == nullptr) {
      throw InputError("--set " + assignment, "the case has no such table or list item",
                       "set the whole key, or an item that exists, counting from 0");
    }
  }
  CaseValue value = override_value(boost::trim_copy(assignment.substr(equals + 1)));
  value.name = target->name;
  *target = std::move(value);
}

std::string toml_text(const CaseValue& value) {
  std::vector<std::string> items;
  for (const CaseValue& item : value.items) {
    items.push_back(item.name.empty() ? toml_text(item) : item.name + " = " + toml_text(item));
  }
  switch (value.type) {
    case CaseValue::Type::table:
      return fmt::format("{{ {} }}", fmt::join(items, ", "));
    case CaseValue::Type::list:
      return fmt::format("[{}]", fmt::join(items, ", "));
    case CaseValue::Type::flag:
      return fmt::to_string(value.flag);
    case CaseValue::Type::number:
      return value.integer ? fmt::to_string(*value.integer) : fmt::to_string(value.number);
    case CaseValue::Type::text:
      return toml_string(value.text);
    case CaseValue::Type::date:
      break;
  }
  return "(a date or time)";
}

std::string toml_string(std::string_view text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

}  // namespace endorange
