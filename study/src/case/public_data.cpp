#include "case/public_data.hpp"

#include <fmt/format.h>

#include <boost/tokenizer.hpp>
#include <cstdlib>
#include <vector>

#include "case/formats.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

constexpr const char* public_data_table =
#include "public_data.csv.inc"
    ;

}  // namespace

std::filesystem::path or_public_file(const std::filesystem::path& file, const std::string& typed) {
  std::error_code unreadable;
  if (!std::filesystem::path(typed).is_relative() || exists(file, unreadable)) return file;
  for (TextLines lines(public_data_table); !lines.ended(); lines.advance()) {
    const std::string line(lines.text());
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(line);
    const std::vector<std::string> cells(tokens.begin(), tokens.end());
    const std::string &path = cells.front(), &source = cells.back();
    if (!("/" + typed).ends_with("/data/" + path)) continue;
    if (const char* chosen = std::getenv("ENDORANGE_DATA")) {
      const std::filesystem::path folder = std::filesystem::absolute(chosen);
      for (const std::filesystem::path& copy : {folder / "data" / path, folder / path}) {
        if (exists(copy, unreadable)) return canonical(copy.parent_path()) / copy.filename();
      }
    }
    throw format::BadValue(
        fmt::format("there is no such file: {}", file.string()),
        fmt::format("get {}. Save it there, or as {} in the folder that ENDORANGE_DATA names", source, path));
  }
  return file;
}

}  // namespace endorange
