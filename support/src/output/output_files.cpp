#include "endorange/support/output_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <utility>

#include "endorange/support/errors.hpp"
#include "endorange/support/file_lock.hpp"
#include "endorange/support/files.hpp"
#include "output/written_files.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

fs::path numbered_name(fs::path name, int number) {
  if (number == 1) return name;
  return name.replace_filename(
      fmt::format("{}-{}{}", name.stem().string(), number, name.extension().string()));
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

void check_writable_folder(const fs::path& folder, const std::string& place) {
  std::error_code ignored;
  fs::path existing = absolute(folder);
  while (!exists(symlink_status(existing, ignored))) existing = existing.parent_path();
  if (is_directory(existing, ignored) && ::access(existing.c_str(), W_OK) == 0) return;
  throw InputError(place, existing.string() + " is not a folder that you can write to", "give another path");
}

/// What has a name that the program wants.
enum class Occupant { none, own, own_uncertain, edited, input, other_kind, foreign };

/// A folder's list, held against the files as they are.
struct ListedFolder {
  const fs::path& dir;
  const std::vector<fs::path>& inputs;
  WrittenFiles list = read_written_files(dir);

  [[nodiscard]] Occupant occupant(const fs::path& name, const OutputKind& kind) const {
    const fs::path file = dir / name;
    std::error_code ignored;
    const fs::file_status status = symlink_status(file, ignored);
    if (!exists(status)) return Occupant::none;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return equivalent(input, file, ignored); }))
      return Occupant::input;
    const auto entry = list.find(name);
    if (entry == list.end() || !is_regular_file(status)) return Occupant::foreign;
    if (entry->second.kind != kind.name) return Occupant::other_kind;
    const std::string checksum = file_checksum(file);
    if (checksum != entry->second.checksum && checksum != entry->second.former_checksum)
      return Occupant::edited;
    return entry->second.is_certain ? Occupant::own : Occupant::own_uncertain;
  }
};

bool may_replace(Occupant occupant, const OutputKind& kind) {
  return occupant <= Occupant::own_uncertain || (occupant == Occupant::edited && kind.is_read_back);
}

Fault occupied_fault(std::string place, Occupant occupant, const std::string& expected) {
  const std::string what = occupant == Occupant::input        ? "this is an input"
                           : occupant == Occupant::edited     ? "this was changed after endorange wrote it"
                           : occupant == Occupant::other_kind ? "this is another kind of result"
                                                              : "this is something else than " + expected;
  return {std::move(place), fmt::format("{}, and would be lost", what),
          "write to another place, or rename or remove this file"};
}

FileLock lock_list(const fs::path& dir) { return FileLock::take(dir / ".endorange-files.lock"); }

void keep_copy(const fs::path& dir, const fs::path& name, const Observer& observer) {
  const fs::path copy = free_name(dir / "superseded" / name);
  write_atomically(copy, [&](const fs::path& partial) { copy_file(dir / name, partial); });
  observer.note(fmt::format("{} is written anew; the former one is now {}", name.string(), copy.string()));
}

/// It lies in the output folder, so that its files need only be renamed. Those of killed programs go.
struct StagingFolder {
  explicit StagingFolder(const fs::path& dir)
      : path(dir / fmt::format(".output.{:08x}.partial", std::random_device{}())),
        in_use(FileLock::take(made_folder(dir) / path.filename().replace_extension(".lock"))) {
    for (const fs::path& other : files_in(dir)) {
      if (!other.filename().string().starts_with(".output.") || other.extension() != ".lock") continue;
      if (FileLock::holder(other) || ::access(other.c_str(), W_OK) != 0) continue;
      const std::optional<FileLock> lock = FileLock::try_take(other);
      if (lock && lock->was_abandoned()) remove_all(fs::path(other).replace_extension(".partial"));
    }
    create_directory(path);
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  fs::path path;
  FileLock in_use;
};

}  // namespace

OutputFiles::OutputFiles(Path dir, Observer observer, std::vector<Path> inputs)
    : dir_(std::move(dir)), observer_(std::move(observer)), inputs_(std::move(inputs)) {}

void OutputFiles::check(const OutputKind& kind, const std::vector<Path>& names) const {
  const std::string place = "-o " + dir_.string();
  check_writable_folder(dir_, place);
  if (!exists(dir_)) return;
  const FileLock lock = lock_list(dir_);
  const ListedFolder folder{dir_, inputs_};
  std::vector<Fault> faults;
  for (const Path& name : names) {
    check_writable_folder(dir_ / name.parent_path(), place);
    if (!name.has_filename()) continue;
    if (const Occupant occupant = folder.occupant(name, kind); !may_replace(occupant, kind))
      faults.push_back(occupied_fault(dir_ / name, occupant, "endorange's output"));
  }
  throw_if_any(std::move(faults));
}

void OutputFiles::write(const OutputKind& kind, const std::function<void(const Path&)>& write) const {
  const StagingFolder staging(dir_);
  write(staging.path);
  if (is_empty(staging.path)) return;
  const FileLock lock = lock_list(dir_);
  ListedFolder folder{dir_, inputs_};
  std::vector<std::pair<Path, Path>> moves;
  for (const fs::directory_entry& made : fs::recursive_directory_iterator(staging.path)) {
    if (made.is_directory()) continue;
    const Path wanted = made.path().lexically_relative(staging.path);
    Path name = wanted;
    Occupant occupant = folder.occupant(name, kind);
    for (int number = 2; !may_replace(occupant, kind); ++number) {
      name = numbered_name(wanted, number);
      occupant = exists(staging.path / name) ? Occupant::foreign : folder.occupant(name, kind);
    }
    if (name != wanted) {
      observer_.note(fmt::format("{} is left as it is, and the new one is {}", (dir_ / wanted).string(),
                                 name.filename().string()));
    }
    const std::string checksum = file_checksum(made);
    const std::string present = occupant == Occupant::none ? "" : file_checksum(dir_ / name);
    if (present != checksum) {
      if (occupant == Occupant::edited) keep_copy(dir_, name, observer_);
      if (occupant == Occupant::own_uncertain) keep_copy(dir_, name, {});
      moves.emplace_back(made, dir_ / name);
    }
    folder.list[name] = {std::string(kind.name), checksum, occupant == Occupant::own ? present : ""};
  }
  store_written_files(dir_, folder.list);
  for (const auto& [from, to] : moves) {
    create_directories(to.parent_path());
    move_file(from, to);
  }
}

void OutputFiles::write(const OutputKind& kind, const Path& name, std::string_view text) const {
  write(kind, [&](const Path& staging) {
    create_directories(staging / name.parent_path());
    write_file(staging / name, text);
  });
}

bool OutputFiles::has_written(const Path& name) const { return read_written_files(dir_).contains(name); }

bool OutputFiles::has_all(const OutputKind& kind) const {
  WrittenFiles files = read_written_files(dir_);
  std::erase_if(files, [&](const auto& entry) { return entry.second.kind != kind.name; });
  return !files.empty() &&
         std::ranges::all_of(files, [&](const auto& entry) { return exists(dir_ / entry.first); });
}

void OutputFiles::clear(const OutputKind& kind, const std::function<void(const Path&)>& take) const {
  const FileLock lock = lock_list(dir_);
  const ListedFolder folder{dir_, inputs_};
  WrittenFiles left = folder.list;
  for (const auto& [name, file] : folder.list) {
    if (file.kind != kind.name) continue;
    const Occupant occupant = folder.occupant(name, kind);
    if (occupant != Occupant::none && may_replace(occupant, kind)) {
      take(name);
      if (exists(dir_ / name)) continue;
    }
    left.erase(name);  // An edited file stays, as the user's.
    for (Path above = Path(name).parent_path(); !above.empty(); above = above.parent_path())
      ::rmdir((dir_ / above).c_str());  // Only if that has left it empty.
  }
  if (left.size() < folder.list.size()) store_written_files(dir_, left);
}

void check_output_file(const fs::path& file, const OutputKind& kind, const std::vector<fs::path>& inputs,
                       const std::function<bool(const fs::path&)>& is_of_kind) {
  const std::string place = "-o " + file.string();
  std::error_code ignored;
  if (!file.has_filename() || (exists(file, ignored) && !is_regular_file(file, ignored)))
    throw InputError(place, "this is not a file", "give a file's name");
  const fs::path dir = folder_of(file);
  check_writable_folder(dir, place);
  const Occupant occupant = ListedFolder{dir, inputs}.occupant(file.filename(), kind);
  if (!may_replace(occupant, kind) &&
      !(occupant == Occupant::foreign && (file_size(file, ignored) == 0 || is_of_kind(file))))
    throw InputError({occupied_fault(place, occupant, fmt::format("a {} that endorange wrote", kind.name))});
  const fs::path target = weakly_canonical(absolute(file), ignored);
  for (const fs::path& input : inputs) {
    const fs::path source = canonical(input, ignored);
    if (source.empty() || std::ranges::mismatch(source, target).in1 != source.end()) continue;
    throw InputError(place,
                     "this lies in the input's folder, where it could replace a table or be read as one",
                     "give another path");
  }
}

OutputText::OutputText(fs::path file, OutputKind kind, const std::vector<fs::path>& inputs,
                       std::string_view mark)
    : file_(std::move(file)), kind_(kind) {
  check_output_file(file_, kind_, inputs,
                    [&](const fs::path& older) { return opens_with_mark(older, mark); });
}

void OutputText::write(std::string_view text, const Observer& observer) const {
  const fs::path dir = folder_of(file_), name = file_.filename();
  const OutputFiles files(dir, observer);
  if (exists(file_) && !files.has_written(name)) {
    if (file_size(file_) > 0 && (file_size(file_) != text.size() || read_file(file_, text.size()) != text))
      keep_copy(dir, name, observer);
    remove(file_);
  }
  files.write(kind_, name, text);
}

fs::path free_name(const fs::path& wanted) {
  create_directories(wanted.parent_path());
  int number = 1;
  while (exists(symlink_status(numbered_name(wanted, number)))) ++number;
  return numbered_name(wanted, number);
}

}  // namespace endorange
