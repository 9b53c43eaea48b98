#include <algorithm>
#include <iterator>
#include <map>

#include "endorange/postproc/recording_files.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

std::size_t channels_by_list(std::span<const ListedFile> files) {
  if (const std::size_t first = read_lab_channels(files.front().file).size(); first > 1) return first;
  std::map<std::optional<double>, std::size_t> counts;
  for (const ListedFile& listed : files) ++counts[listed.depth_m];
  return std::ranges::min_element(counts, {}, [](const auto& count) { return count.second; })->second;
}

}  // namespace

std::vector<ListedFile> read_file_list(const std::filesystem::path& table_file, bool needs_depths) {
  const Table table = needs_depths ? Table(table_file, {"depth_mm", "file"}, {"run"})
                                   : Table(table_file, {"file"}, {"depth_mm"});
  if (table.rows() == 0) throw InputError(table_file.string(), "it has no rows", "list a file, or several");
  const auto texts = [&](const char* column) {
    return table.has(column) ? table.texts(column) : std::vector<std::string>(table.rows());
  };
  const std::vector<std::string> files = texts("file"), runs = texts("run"), depths = texts("depth_mm");
  const bool all_known = needs_depths || std::ranges::none_of(depths, &std::string::empty);
  const std::vector<double> depths_mm = all_known ? table.numbers("depth_mm") : std::vector<double>{};
  const auto listed_file = [&](std::string name, std::size_t row) {
    std::ranges::replace(name, '\\', '/');  // Instruments run Windows.
    std::error_code ignored;
    if (is_regular_file(table_file.parent_path() / name, ignored)) return table_file.parent_path() / name;
    throw InputError(table.place(row), "there is no file " + shown_text(name),
                     "give its path from the folder of this table");
  };
  std::vector<ListedFile> listed(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    listed[row].file = listed_file(files[row], row);
    if (!runs[row].empty()) {
      listed[row].run = listed_file(runs[row], row);
    } else if (table.has("run") && (row == 0 || depths_mm[row] != depths_mm[row - 1])) {
      throw InputError(table.place(row), "this reference has no run",
                       "give one for every reference, or remove the column");
    } else if (row > 0) {
      listed[row].run = listed[row - 1].run;
    }
    if (const auto depth_mm = all_known ? depths_mm[row] : cell_number(depths[row])) {
      listed[row].depth_m = *depth_mm * millimetre;
    } else if (!depths[row].empty()) {
      throw InputError(table.place(row), shown_cell(depths[row]) + " is no depth",
                       "give a number, or leave the cell empty");
    }
  }
  return listed;
}

LabMeasurement take_measurement(std::span<const ListedFile>& files, std::size_t channels) {
  LabMeasurement measurement{files.front().file.string(), {}};
  const std::optional<double> depth_m = files.front().depth_m;
  for (; !files.empty() && files.front().depth_m == depth_m && measurement.channels.size() < channels;
       files = files.subspan(1)) {
    std::ranges::move(read_lab_channels(files.front().file), std::back_inserter(measurement.channels));
  }
  return measurement;
}

std::vector<LabReference> read_references(std::span<const ListedFile> files,
                                          std::optional<std::size_t> channels, bool with_h) {
  if (!channels) channels = channels_by_list(files);
  std::vector<LabReference> references;
  while (!files.empty()) {
    LabReference& reference = references.emplace_back();
    reference.depth_m = files.front().depth_m.value_or(0);
    reference.simulated_place = files.front().run.string();
    if (!files.front().run.empty()) reference.simulated = read_recorded_run(files.front().run, with_h);
    reference.measured = take_measurement(files, *channels);
  }
  return references;
}

}  // namespace endorange
