#include "readers/label_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/errors.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/table_header.hpp"
#include "endorange/support/text.hpp"
#include "readers/formats.hpp"

namespace endorange {
namespace {

/// One row for each label.
std::map<std::int64_t, MappedLabel> rows_by_label(const Table& table, const std::string& label_column) {
  const auto texts = [&](const char* column) {
    return table.has(column) ? table.texts(column) : std::vector<std::string>(table.rows());
  };
  const std::vector<double> labels = table.numbers(label_column);
  const std::vector<std::string> names = texts("name");
  const std::vector<std::string> tissues = texts("tissue");
  std::map<std::int64_t, MappedLabel> rows;
  std::vector<Fault> faults;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (labels[row] != std::floor(labels[row]) || std::abs(labels[row]) >= 0x1p53) {
      faults.push_back(
          {table.place(row), fmt::format("{:g} is not a label", labels[row]), "give a whole number"});
      continue;
    }
    const MappedLabel next{printable(names[row]), printable(tissues[row]), table.place(row)};
    const MappedLabel& kept = rows.try_emplace(static_cast<std::int64_t>(labels[row]), next).first->second;
    if (kept.name != next.name || kept.tissue != next.tissue) {
      faults.push_back({next.place,
                        fmt::format("label {:g} has another meaning at {}", labels[row], kept.place),
                        "give each label one row"});
    }
  }
  throw_if_any(std::move(faults));
  return rows;
}

}  // namespace

LabelTexts names_in_lines(const std::string& text) {
  const auto is_number = [](std::string word) {
    std::erase(word, '"');
    return word.empty() || number_in(word).has_value();
  };
  LabelTexts names;
  for (const std::string& line : words_of(text, "\r\n")) {
    const std::vector<std::string> words = words_of(line, " \t,;");
    const std::optional<std::int64_t> label = words.empty() ? std::nullopt : whole_number_in(words[0]);
    const auto first = std::ranges::find_if_not(words, is_number);
    if (!label || first == words.end()) continue;
    const auto end = std::find_if_not(words.rbegin(), words.rend(), is_number).base();
    std::string name = fmt::format("{}", fmt::join(first, end, " "));
    std::erase(name, '"');
    names.try_emplace(*label, printable(name.substr(name.find_last_of('/') + 1)));
  }
  return names;
}

LabelNames read_label_names(const std::filesystem::path& file) {
  const std::string text = read_text(file, max_list_bytes);
  if (LabelNames materials = gprmax_materials(file, text); !materials.names.empty()) return materials;
  LabelNames found;
  // Slicer's CSV calls the first column LabelValue. Colour tables in text name theirs only in comments.
  const std::vector<std::string> header = header_naming(text, {"name"});
  for (const char* column : {"label", "labelvalue", "labelid", "id", "index", "value"}) {
    if (std::ranges::count(header, column, bare_letters) == 0) continue;
    for (const auto& [label, row] : rows_by_label(Table(file, {column, "name"}), column)) {
      found.names[label] = row.name;
    }
    return found;
  }
  found.names = names_in_lines(text);
  if (found.names.empty()) {
    refuse_file(
        file, "the file names no labels",
        "give a CSV table with the columns label and name, a colour table or a gprMax materials file");
  }
  return found;
}

std::map<std::int64_t, MappedLabel> read_label_mapping(const std::filesystem::path& file) {
  return rows_by_label(Table(file, {"label", "tissue"}, {"name"}), "label");
}

}  // namespace endorange
