#include "endorange/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <system_error>

#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

[[noreturn]] void throw_cannot_write(const std::filesystem::path& file, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write " + file.string());
}

void flush_to_disk(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_cannot_write(file, errno);
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  if (error != 0) throw_cannot_write(file, error);
}

}  // namespace

std::string read_file(const std::filesystem::path& file, std::uintmax_t max_bytes) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(file, error);
  if (error) throw InputError(file.string(), error.message(), "give the path of a readable file");
  if (bytes > max_bytes) {
    throw InputError(file.string(),
                     fmt::format("the file has {} bytes, and the limit is {}", bytes, max_bytes),
                     "check that it is the right file, or give a smaller one");
  }
  std::string text(bytes, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(bytes))) {
    throw InputError(file.string(), "the file cannot be read", "check its permissions");
  }
  return text;
}

void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path&)>& write) {
  // A random name, since workers on other nodes may share the folder and a process number.
  const auto partial = file.parent_path() /
                       fmt::format(".{}.{:08x}.partial", file.filename().string(), std::random_device{}());
  try {
    write(partial);
    flush_to_disk(partial);
    std::filesystem::rename(partial, file);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw;
  }
}

void remove_partial_writes(const std::filesystem::path& file) {
  const std::string hidden_name = "." + file.filename().string();
  for (const std::filesystem::path& other : files_in(file.parent_path())) {
    if (other.extension() == ".partial" && other.stem().stem() == hidden_name) std::filesystem::remove(other);
  }
}

void move_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (!error) return;
  write_atomically(to, [&](const std::filesystem::path& partial) { copy_file(from, partial); });
  std::filesystem::remove(from);
}

std::filesystem::path made_folder(std::filesystem::path folder) {
  create_directories(folder);
  return folder;
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  if (!is_directory(folder)) return {};
  return {std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator()};
}

void write_file(const std::filesystem::path& file, std::string_view text) {
  write_atomically(file, [&](const std::filesystem::path& partial) {
    std::ofstream stream(partial, std::ios::binary);
    stream << text;
    stream.close();
    if (!stream) throw_cannot_write(file, errno);
  });
}

}  // namespace endorange
