#include <fmt/ranges.h>

#include "case/key_records.hpp"

namespace endorange {
namespace {

/// The record's value on one line; empty if it has none.
std::string inline_value(const KeyRecord& record) {
  if (record.kind == KeyRecord::Kind::value) return record.value;
  std::vector<std::string> parts;
  for (const KeyRecord& child : record.children) {
    const std::string value = inline_value(child);
    if (!value.empty()) parts.push_back(child.name.empty() ? value : child.name + " = " + value);
  }
  if (parts.empty()) return record.name.empty() ? "{}" : "";
  return record.kind == KeyRecord::Kind::rows ? fmt::format("[{}]", fmt::join(parts, ", "))
                                              : fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

enum class KeyDefaults { filled_in, commented };

std::string key_lines(const KeyRecord& key, KeyDefaults defaults) {
  const auto commented = [&](const std::string& line) {
    return fmt::format("{:<36} # {}\n", line, key.help);
  };
  if (inline_value(key).empty()) return commented("# " + key.name);
  if (defaults == KeyDefaults::commented && key.given == nullptr) {
    return commented(fmt::format("# {} = {}", key.name, inline_value(key)));
  }
  if (key.kind == KeyRecord::Kind::value) return commented(key.name + " = " + key.value);
  std::string text = commented(key.name + " = [");
  for (const KeyRecord& row : key.children) text += fmt::format("  {},\n", inline_value(row));
  return text + "]\n";
}

std::string given_place(const std::string& path, const CaseValue& given) {
  constexpr std::size_t longest_value = 70;
  std::string value = toml_text(given);
  if (value.size() > longest_value) value = value.substr(0, value.rfind(' ', longest_value)) + " ...";
  return fmt::format("{}{} {} = {}", given.origin, given.origin == "--set" ? "" : ":", path, value);
}

/// Where `typed` might belong, given that `table` has no key of that name.
std::string suggest_key(const std::string& typed, const KeyRecord& table, const KeyRecord& root) {
  std::string elsewhere;
  visit_records(root, [&](const KeyRecord& record) {
    if (elsewhere.empty() && !typed.empty() && record.name == typed) elsewhere = record.path;
  });
  if (!elsewhere.empty()) return fmt::format("did you mean {}? Move it to that table", elsewhere);
  std::vector<std::string> names;
  for (const KeyRecord& child : table.children) names.push_back(child.name);
  return fmt::format("did you mean {}? {} has {}", nearest_name(typed, names),
                     table.path.empty() ? "A case" : "Here, " + table.path, fmt::join(names, ", "));
}

std::string filled_in_text(const KeyRecord& root, KeyDefaults defaults) {
  std::string text = root.path.empty() ? "" : fmt::format("\n[{}]\n", root.path);
  std::string tables;
  for (const KeyRecord& child : root.children) {
    if (child.kind == KeyRecord::Kind::table) {
      tables += filled_in_text(child, defaults);
    } else {
      text += key_lines(child, defaults);
    }
  }
  return text + tables;
}

}  // namespace

void visit_records(const KeyRecord& record, const std::function<void(const KeyRecord&)>& visit) {
  visit(record);
  for (const KeyRecord& child : record.children) visit_records(child, visit);
}

std::string filled_in_case(const KeyRecord& root) {
  return "# A case for endorange, with every default filled in.\n\n" +
         filled_in_text(root, KeyDefaults::filled_in);
}

std::string commented_case(const KeyRecord& root) { return filled_in_text(root, KeyDefaults::commented); }

std::vector<CaseKey> list_keys(const KeyRecord& root, const std::string& file) {
  std::vector<CaseKey> keys;
  visit_records(root, [&](const KeyRecord& record) {
    if (record.path.empty()) return;
    std::string place = fmt::format("{}: {}", file, record.path);
    if (record.given != nullptr) {
      place = given_place(record.path, *record.given);
    } else if (!record.value.empty()) {
      place += fmt::format(" = {} (the default)", record.value);
    }
    keys.push_back({record.path, record.value, std::move(place), record.stage});
  });
  return keys;
}

std::vector<Fault> unknown_keys(const KeyRecord& root) {
  std::vector<Fault> faults;
  visit_records(root, [&](const KeyRecord& table) {
    if (table.kind != KeyRecord::Kind::table || !table.judge_other_keys) return;
    if (table.given == nullptr || table.given->type != CaseValue::Type::table) return;
    for (const CaseValue& item : table.given->items) {
      if (std::ranges::count(table.children, item.name, &KeyRecord::name) > 0) continue;
      faults.push_back(
          {given_place(table.path.empty() ? item.name : table.path + "." + item.name, item),
           item.type == CaseValue::Type::table && table.path.empty() ? "unknown table" : "unknown key",
           suggest_key(item.name, table, root)});
    }
  });
  return faults;
}

}  // namespace endorange
