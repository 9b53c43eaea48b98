#pragma once

// The rule for every file that a command leaves: the program replaces or moves only what it wrote itself, and
// never an input. A hidden list in each output folder has the name, kind and checksum of what it wrote there.

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/support/observer.hpp"

namespace endorange {

/// Files that are made together. They replace only files of their own kind.
struct OutputKind {
  std::string_view name;
  /// Later stages look for these by name, so one that the user has edited is first copied to superseded/.
  bool is_read_back = false;
};

namespace output_kind {
inline constexpr OutputKind study{"study", true}, estimates{"estimates", true};
inline constexpr OutputKind radio{"radio"}, views{"views"}, report{"report"}, jobs{"jobs"};
}  // namespace output_kind

/// The program's files in one folder and below it. Names start from that folder. Any number of processes may
/// use it at once.
class OutputFiles {
 public:
  using Path = std::filesystem::path;

  explicit OutputFiles(Path dir, Observer observer = {}, std::vector<Path> inputs = {});

  /// For before the work. Throws InputError unless the folder can be written to and `names` may be replaced.
  /// A name that ends in "/" is a folder to write into.
  void check(const OutputKind& kind, const std::vector<Path>& names) const;

  /// Gives `write` an empty folder, and then moves in all that it has left there. A file whose name is taken
  /// by one that must stay becomes STEM-2.EXT. If `write` throws, nothing changes.
  void write(const OutputKind& kind, const std::function<void(const Path&)>& write) const;
  void write(const OutputKind& kind, const Path& name, std::string_view text) const;

  /// Whether the program has written this name, whatever has become of the file since.
  [[nodiscard]] bool has_written(const Path& name) const;

  /// Whether files of this kind were written, and none of them is missing.
  [[nodiscard]] bool has_all(const OutputKind& kind) const;

  /// Calls `take` with each file of this kind that may be replaced, for it to move or remove if it will.
  void clear(const OutputKind& kind, const std::function<void(const Path& name)>& take) const;

 private:
  Path dir_;
  Observer observer_;
  std::vector<Path> inputs_;
};

/// One file that the user has named. Throws InputError unless it may be written. `is_of_kind` tells from its
/// content whether a file that is in no list is an older one of the same kind.
void check_output_file(const std::filesystem::path& file, const OutputKind& kind,
                       const std::vector<std::filesystem::path>& inputs,
                       const std::function<bool(const std::filesystem::path&)>& is_of_kind);

/// The same for a text that the user may edit, whose first lines have `mark`.
class OutputText {
 public:
  OutputText(std::filesystem::path file, OutputKind kind, const std::vector<std::filesystem::path>& inputs,
             std::string_view mark);

  /// An older text that is in no list may have been edited, and is first copied to superseded/ beside it.
  void write(std::string_view text, const Observer& observer = {}) const;

 private:
  std::filesystem::path file_;
  OutputKind kind_;
};

/// `wanted` if nothing has that name, or else the first free one of STEM-2.EXT, STEM-3.EXT... Makes its
/// folder.
[[nodiscard]] std::filesystem::path free_name(const std::filesystem::path& wanted);

}  // namespace endorange
