// The program's files in a folder that has no list of them: one of version 0.2, or a copy without hidden
// files. A file that has no mark here is taken for the user's.

#include <algorithm>
#include <array>
#include <optional>

#include "endorange/support/files.hpp"
#include "endorange/support/output_files.hpp"
#include "output/written_files.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

struct MarkedFile {
  const char* name;
  OutputKind kind;
  std::string_view mark;
};

constexpr std::string_view versions_mark = "{\n  \"format_version\": 1,\n  \"version\": \"";

constexpr std::array marked_pages{
    MarkedFile{"summary.json", output_kind::report, versions_mark},
    MarkedFile{"report.html", output_kind::report,
               "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n<title>"},
    MarkedFile{"slices.html", output_kind::report, "<title>Slices of the body</title>\n<style>svg {"}};

/// These count only in a study's folder.
constexpr std::array marked_study_files{
    MarkedFile{"study.json", output_kind::study, versions_mark},
    MarkedFile{"case.toml", output_kind::study, "\n"},
    MarkedFile{"runs.csv", output_kind::study, "run,file,"},
    MarkedFile{"errors.csv", output_kind::estimates, "estimator,protocol,fold,run,body,"},
    MarkedFile{"ranging.json", output_kind::estimates, "\"constant_guess_m\":"},
    MarkedFile{"clean_other_path/errors.csv", output_kind::estimates, "estimator,protocol,fold,run,body,"},
    MarkedFile{"clean_other_path/ranging.json", output_kind::estimates, "\"constant_guess_m\":"},
    MarkedFile{"channel.csv", output_kind::radio, "run,depth_mm,receiver,x_mm,"},
    MarkedFile{"jobs/simulate.sh", output_kind::jobs, " || exit\n"},
    MarkedFile{"jobs/report.sh", output_kind::jobs, " || exit\n"}};

bool is_drawn_figure(const fs::path& file) {
  const std::string name = file.filename(), figure = name.substr(0, name.find('.'));
  const fs::path script = file.parent_path() / (figure + ".gp");
  return opens_with_mark(script, "# To draw it again, run `gnuplot " + figure + ".gp`") &&
         (file == script || opens_with_mark(script, "'" + name + "'"));
}

bool is_written_table(const fs::path& file) {
  return (file.extension() == ".csv" || file.extension() == ".tex") &&
         opens_with_mark(fs::path(file).replace_extension(".tex"), "% Needs \\usepackage{booktabs}.\n");
}

bool is_written_touchstone(const fs::path& file) {
  return opens_with_mark(file, "\n! Port 1 is the implant");
}

bool is_written_view(const fs::path& file) {
  return opens_with_mark(file, "<!-- endorange writes this file anew from ");
}

class UnlistedFiles {
 public:
  explicit UnlistedFiles(fs::path dir)
      : dir_(std::move(dir)), is_study_(opens_with_mark(dir_ / "study.json", versions_mark)) {}

  WrittenFiles all() && {
    search("");
    if (!is_study_) return std::move(files_);
    add_folder("fields", output_kind::views, is_written_view, std::nullopt);
    for (const fs::path& group : files_in(dir_ / "groups")) search("groups" / group.filename());
    return std::move(files_);
  }

 private:
  using Time = std::optional<fs::file_time_type>;

  bool add_if_marked(const fs::path& place, const MarkedFile& file) {
    const fs::path name = place / file.name;
    if (!opens_with_mark(dir_ / name, file.mark)) return false;
    files_[name] = {std::string(file.kind.name), file_checksum(dir_ / name), "", false};
    return true;
  }

  void search(const fs::path& place) {
    Time finished;
    for (const MarkedFile& page : marked_pages) {
      if (add_if_marked(place, page))
        finished = std::max(finished, Time(last_write_time(dir_ / place / page.name)));
    }
    if (finished) {
      add_folder(place / "figures", output_kind::report, is_drawn_figure, finished);
      add_folder(place / "tables", output_kind::report, is_written_table, finished);
    }
    if (!is_study_) return;
    for (const MarkedFile& file : marked_study_files) add_if_marked(place, file);
    add_folder(place / "ports", output_kind::radio, is_written_touchstone, finished);
  }

  /// The page was written last, so a later file has been edited. If most are later, the folder was copied
  /// without its times.
  void add_folder(const fs::path& folder, const OutputKind& kind, bool (*is_ours)(const fs::path&),
                  Time finished) {
    std::vector<fs::path> found = files_in(dir_ / folder);
    std::erase_if(found, [&](const fs::path& file) {
      return !is_regular_file(symlink_status(file)) || !is_ours(file);
    });
    const auto is_later = [&](const fs::path& file) { return last_write_time(file) > finished; };
    const bool times_tell = 2 * std::ranges::count_if(found, is_later) < std::ssize(found);
    for (const fs::path& file : found) {
      if (times_tell && is_later(file)) continue;
      files_[folder / file.filename()] = {std::string(kind.name), file_checksum(file), "", times_tell};
    }
  }

  fs::path dir_;
  bool is_study_;
  WrittenFiles files_;
};

}  // namespace

WrittenFiles recognise_written_files(const fs::path& dir) { return UnlistedFiles(dir).all(); }

}  // namespace endorange
