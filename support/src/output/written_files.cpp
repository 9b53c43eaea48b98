#include "output/written_files.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstdint>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <system_error>

#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"

namespace endorange {
namespace {

constexpr std::string_view written_files_head =
    "# format_version 1. What endorange wrote here, and may replace while it is unchanged.";

}  // namespace

WrittenFiles read_written_files(const std::filesystem::path& dir) {
  constexpr std::uintmax_t max_bytes = 1'000'000'000;
  const std::filesystem::path list = dir / written_files_name;
  if (std::error_code ignored; !exists(list, ignored)) return recognise_written_files(dir);
  std::istringstream lines(read_file(list, max_bytes));
  std::string name;
  if (!std::getline(lines, name) || name != written_files_head) {
    throw InputError(list.string(), "this list of the program's files is damaged, or of a later version",
                     "remove it, and the files are recognised by their content");
  }
  WrittenFiles files;
  for (WrittenFile file; lines >> std::quoted(name) >> std::quoted(file.kind) >> std::quoted(file.checksum) >>
                         std::quoted(file.former_checksum) >> file.is_certain;) {
    files[name] = file;
  }
  return files;
}

void store_written_files(const std::filesystem::path& dir, const WrittenFiles& files) {
  std::ostringstream lines;
  lines << written_files_head << '\n';
  for (const auto& [name, file] : files) {
    lines << std::quoted(name) << ' ' << std::quoted(file.kind) << ' ' << std::quoted(file.checksum) << ' '
          << std::quoted(file.former_checksum) << ' ' << file.is_certain << '\n';
  }
  write_file(dir / written_files_name, lines.str());
}

std::string file_checksum(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string block(std::size_t{1} << 16U, '\0');
  std::streamsize bytes = 0;
  uLong crc = 0;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), stream.gcount());
    bytes += stream.gcount();
  }
  if (!stream.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  return fmt::format("{}-{:08x}", bytes, crc);
}

bool opens_with_mark(const std::filesystem::path& file, std::string_view mark) {
  constexpr std::size_t searched_bytes = 16'384;
  if (std::error_code ignored; !is_regular_file(symlink_status(file, ignored))) return false;
  std::string opening(searched_bytes, '\0');
  opening.resize(std::ifstream(file, std::ios::binary).read(opening.data(), std::ssize(opening)).gcount());
  return !mark.empty() && opening.find(mark) != std::string::npos;
}

}  // namespace endorange
