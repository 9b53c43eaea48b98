#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "endorange/nlos/link_reader.hpp"

namespace endorange {

std::string Skipped::Run::place() const {
  if (first_line == 0) return file;
  return first_line == last_line ? fmt::format("{}:{}", file, first_line)
                                 : fmt::format("{}:{}-{}", file, first_line, last_line);
}

std::string Skipped::sentence() const {
  constexpr std::size_t most_listed = 3;
  std::vector<std::string> places;
  for (std::size_t i = 0; i < std::min(runs.size(), most_listed); ++i) places.push_back(runs[i].place());
  return fmt::format("skipped {} {}{} {}: {}{}", count, whole_files() ? "file" : "line",
                     count == 1 ? "" : "s", reason, fmt::join(places, ", "),
                     runs.size() > most_listed ? fmt::format(" and {} more", runs.size() - most_listed) : "");
}

void add_skipped(std::vector<Skipped>& skipped, const std::string& reason, const std::string& file,
                 std::int64_t line) {
  auto kind = std::ranges::find(skipped, reason, &Skipped::reason);
  if (kind == skipped.end()) kind = skipped.insert(kind, {reason});
  if (kind->count++ > 0 && kind->runs.back().last_line + 1 == line && kind->runs.back().file == file) {
    kind->runs.back().last_line = line;
  } else {
    kind->runs.push_back({file, line, line});
  }
}

}  // namespace endorange
