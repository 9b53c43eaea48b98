#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "commands/labelled_links.hpp"
#include "endorange/nlos/classify_checks.hpp"
#include "endorange/nlos/classify_json.hpp"
#include "endorange/nlos/radio_features.hpp"
#include "endorange/support/output_files.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/table_cells.hpp"

namespace endorange {
namespace {

/// A negative number is no formula, and must stay a number.
std::string carried_csv_cell(const std::string& cell) {
  if (!cell_number(cell)) return csv_text(cell);
  return cell.find(',') == std::string::npos ? cell : "\"" + cell + "\"";
}

}  // namespace

Printout write_link_features(const LinkInput& input, const std::filesystem::path& table,
                             const Observer& observer) {
  throw_if_any(radio_faults(input.radio));
  std::vector<std::filesystem::path> inputs = input.paths;
  inputs.push_back(input.file_table);
  const OutputText output(table, {"table of features"}, inputs, "");
  const LinkReader reader(input, {});
  WantedColumns wanted{{total_power_name, first_path_power_name}};
  for (const char* name : std::span(radio_feature_names).subspan(wanted.numbers.size())) {
    if (reader.offers(name)) wanted.numbers.emplace_back(name);
  }
  wanted.carried = reader.columns_beside(total_power_name);
  std::erase_if(wanted.carried, [&](const std::string& name) {
    return std::ranges::count(wanted.numbers, name_key(name), name_key) > 0;
  });
  const LinkRows rows = reader.read(wanted);
  note_skipped(rows.skipped, observer);

  std::string text = fmt::format("{}", fmt::join(wanted.numbers, ","));
  for (const std::string& name : wanted.carried) text += "," + csv_text(name);
  const std::size_t width = wanted.numbers.size();
  for (std::size_t row = 0; row < rows.places.size(); ++row) {
    text += fmt::format("\n{}", fmt::join(std::span(rows.values).subspan(row * width, width), ","));
    for (const std::vector<std::string>& cells : rows.texts)
      text.append(",").append(carried_csv_cell(cells[row]));
  }
  output.write(text += '\n', observer);
  return {fmt::format("Wrote {} links to {}, with {}.\n", rows.places.size(), table.string(),
                      fmt::join(wanted.numbers, ", ")),
          written_file_json(table, {{"n", rows.places.size()}}, wanted.numbers, rows.skipped)};
}

}  // namespace endorange
