#include "endorange/nlos/link_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "endorange/support/files.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/table_cells.hpp"
#include "input/file_descriptions.hpp"
#include "input/link_file.hpp"

namespace endorange {
namespace {

struct FoundLinkFile {
  std::filesystem::path path;
  std::filesystem::path shown;  ///< From the folder, if just one was given.
  bool named_by_user = false;
};

/// In natural order: 2m.csv comes before 10m.csv.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  try {
    for (std::filesystem::recursive_directory_iterator entry(
             folder, std::filesystem::directory_options::follow_directory_symlink);
         entry != end(entry); ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(folder.string(), error.what(), "give a folder that can be read whole");
  }
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

std::vector<FoundLinkFile> find_link_files(const LinkInput& input, std::vector<Skipped>& skipped) {
  const std::set<std::string> extensions{".csv", ".tsv", ".tab", ".txt", ".dat", ".log"};
  std::error_code ignored;
  std::set<std::filesystem::path> seen;
  std::vector<FoundLinkFile> found;
  const auto add = [&](const FoundLinkFile& file) {
    if (std::filesystem::equivalent(file.path, input.file_table, ignored)) return;
    if (seen.insert(std::filesystem::weakly_canonical(file.path, ignored)).second) {
      found.push_back(file);
    } else {
      add_skipped(skipped, "given twice", file.path.string());
    }
  };
  for (const std::filesystem::path& path : input.paths) {
    if (!std::filesystem::is_directory(path, ignored)) {
      add({path, path.lexically_normal(), true});
      continue;
    }
    for (const std::filesystem::path& file : files_under(path)) {
      if (extensions.contains(name_key(file.extension().string()))) {
        add({file, input.paths.size() == 1 ? file.lexically_relative(path) : file.lexically_normal()});
      } else {
        add_skipped(skipped, "of another type than csv, tsv, tab, txt, dat or log", file.string());
      }
    }
  }
  return found;
}

void describe_path(LinkFile& file, const std::filesystem::path& shown) {
  file.describe("file", shown.string());
  file.describe("file_name", shown.stem().string());
  int level = 0;
  for (const std::filesystem::path& folder : shown.parent_path().relative_path()) {
    file.describe(fmt::format("folder_{}", ++level), folder.string());
  }
}

void check_total_size(const std::vector<FoundLinkFile>& files, const std::string& place) {
  constexpr std::uintmax_t max_bytes = 2 * max_table_bytes;
  std::uintmax_t bytes = 0;
  for (const FoundLinkFile& file : files) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file.path, error);
    if (!error) bytes += size;
  }
  if (bytes <= max_bytes) return;
  throw InputError(place, fmt::format("the files have {} bytes, and the limit is {}", bytes, max_bytes),
                   "turn a part at a time into a table, with `endorange classify features`");
}

void check_enough_is_left(const LinkRows& rows, const std::string& place) {
  constexpr std::size_t always_tolerated = 5;
  const bool too_damaged =
      rows.damaged > always_tolerated && 10 * rows.damaged > rows.damaged + rows.places.size();
  if (!rows.places.empty() && !too_damaged) return;
  std::string problem = rows.places.empty()
                            ? "there is no usable row"
                            : fmt::format("{} of {} rows are damaged, which is more than a tenth",
                                          rows.damaged, rows.damaged + rows.places.size());
  for (const Skipped& skipped : rows.skipped) problem += "\n  " + skipped.sentence();
  throw InputError(place, problem,
                   "give rows as wide as the header, with features written like -1234.5, without units");
}

}  // namespace

LinkReader::LinkReader(const LinkInput& input, const std::vector<std::string>& expected) {
  place_ = input.paths.front().string() + (input.paths.size() > 1 ? " and the other files" : "");
  const std::vector<FoundLinkFile> found = find_link_files(input, skipped_files_);
  check_total_size(found, place_);
  std::optional<FileDescriptions> descriptions;
  if (!input.file_table.empty()) {
    std::vector<std::filesystem::path> shown(found.size());
    std::ranges::transform(found, shown.begin(), &FoundLinkFile::shown);
    descriptions.emplace(input.file_table, shown, expected);
  }
  std::set<std::size_t> used_rows;
  for (const FoundLinkFile& each : found) {
    const auto row = descriptions ? descriptions->row_of(each.shown) : std::nullopt;
    if (descriptions && !row) {
      add_skipped(skipped_files_, "not listed in " + input.file_table.string(), each.path.string());
      continue;
    }
    LinkFile& file =
        files_.emplace_back(each.path.string(), read_file(each.path, max_table_bytes), input.radio, expected);
    named_by_user_.push_back(each.named_by_user);
    if (row) {
      descriptions->describe(file, *row);
      used_rows.insert(*row);
    }
    if (input.paths.size() > 1 || !each.named_by_user) describe_path(file, each.shown);
  }
  if (descriptions) {
    for (const std::string& name : descriptions->names_beside(used_rows))
      add_skipped(skipped_files_, fmt::format("listed in {} but not found", input.file_table.string()), name);
  }
  if (!files_.empty()) return;
  std::string problem = "there is no table or log to read";
  for (const Skipped& skipped : skipped_files_) problem += "\n  " + skipped.sentence();
  throw InputError(place_, problem, "give tables, DecaRanging logs, or a folder of them");
}

LinkReader::~LinkReader() = default;

bool LinkReader::offers(const std::string& column) const {
  return std::ranges::any_of(files_, [&](const LinkFile& file) { return file.has(column); });
}

std::vector<std::string> LinkReader::columns_beside(const std::string& column) const {
  const auto found = std::ranges::find_if(files_, [&](const LinkFile& file) { return file.has(column); });
  if (found != files_.end()) return found->columns();
  return std::ranges::max_element(files_, {}, [](const LinkFile& file) { return file.lines().size(); })
      ->columns();
}

LinkRows LinkReader::read(const WantedColumns& wanted) const {
  LinkRows rows;
  rows.skipped = skipped_files_;
  const LinkFile* fullest_left_out = nullptr;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const LinkFile& file = files_[i];
    const bool has_features =
        std::ranges::any_of(wanted.numbers, [&](const std::string& name) { return file.has(name); });
    if (file.blank() || (!has_features && !named_by_user_[i])) {
      add_skipped(rows.skipped, file.blank() ? "with nothing in" : "with none of the features", file.name());
      if (fullest_left_out == nullptr || file.lines().size() > fullest_left_out->lines().size())
        fullest_left_out = &file;
      continue;
    }
    std::vector<Fault> faults = file.missing(wanted);
    if (!faults.empty() && file.header_line() == 0) {
      faults.back().remedy += " If a table gives each log's label, name it with --file-table";
    }
    throw_if_any(std::move(faults));
    file.add_rows(wanted, rows);
    if (file.lines().empty()) add_skipped(rows.skipped, "without rows", file.name());
  }
  if (rows.files.empty()) throw_if_any(fullest_left_out->missing(wanted));
  check_enough_is_left(rows, place_);
  return rows;
}

}  // namespace endorange
