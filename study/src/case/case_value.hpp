#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

/// A TOML value as the user gave it, in a file or with --set.
struct CaseValue {
  enum class Type { table, list, flag, number, text, date };

  Type type = Type::table;
  std::string name;  ///< Its key, if it is in a table.
  std::vector<CaseValue> items;
  bool flag = false;
  double number = 0;
  std::optional<std::int64_t> integer;  ///< Set besides `number` if it was typed as a whole number.
  std::string text;

  std::string origin;            ///< "FILE:LINE" or "--set".
  std::filesystem::path folder;  ///< Where a relative path starts.

  [[nodiscard]] const CaseValue* find(std::string_view key) const;
};

/// Throws InputError at the first fault of syntax.
[[nodiscard]] CaseValue parse_toml(std::string_view text, const std::filesystem::path& file);

/// Applies "table.key=value" or "table.key[0].key=value". Throws InputError if it has another form.
void apply_override(CaseValue& root, const std::string& assignment);

/// The value on one line.
[[nodiscard]] std::string toml_text(const CaseValue& value);

/// `text` as a TOML string.
[[nodiscard]] std::string toml_string(std::string_view text);

}  // namespace endorange
