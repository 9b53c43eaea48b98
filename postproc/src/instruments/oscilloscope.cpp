#include "instruments/oscilloscope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/table_cells.hpp"
#include "endorange/support/table_header.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

/// The columns named like ch2, C2 or "Channel 2 (V)", by their numbers.
std::map<std::int64_t, std::string> channel_columns(const std::vector<std::string>& header,
                                                    const std::string& place) {
  constexpr const char* digits = "0123456789";
  const std::vector<std::string> leads{"ch", "chan", "channel", "c"};
  const std::vector<std::string> units{"", "v", "volt", "volts"};
  std::map<std::int64_t, std::string> columns;
  for (const std::string& name : header) {
    const std::string key = name_key(name);
    const std::size_t first = std::min(key.find_first_of(digits), key.size());
    const std::size_t end = std::min(key.find_first_not_of(digits, first), key.size());
    const auto number = whole_number_in(key.substr(first, end - first));
    if (!number || std::ranges::count(leads, key.substr(0, first)) == 0) continue;
    if (std::ranges::count(units, key.substr(end)) == 0 || columns.emplace(*number, name).second) continue;
    throw InputError(place, fmt::format("two columns are channel {}", *number), "keep one of them");
  }
  return columns;
}

}  // namespace

double even_interval_s(const std::vector<double>& times_s, const std::string& place) {
  constexpr std::size_t fewest_samples = 16;
  constexpr double most_stray = 0.3;  // Of a step, for times that were printed with few digits.
  if (times_s.size() < fewest_samples) {
    throw InputError(place, fmt::format("it has only {} samples", times_s.size()),
                     "give a record of the whole pulse");
  }
  const double interval_s = (times_s.back() - times_s.front()) / static_cast<double>(times_s.size() - 1);
  for (std::size_t n = 0; n < times_s.size(); ++n) {
    if (std::abs(times_s[n] - times_s.front() - static_cast<double>(n) * interval_s) <
        most_stray * interval_s)
      continue;
    throw InputError(place,
                     fmt::format("its times do not rise evenly: sample {} is at {:g} s", n, times_s[n]),
                     "give every sample, in order, with enough digits in the times");
  }
  return interval_s;
}

std::vector<TimedChannel> read_oscilloscope(const std::filesystem::path& file) {
  const std::map<std::string, double> seconds_by_key{
      {"time", 1}, {"times", 1}, {"timens", nanosecond}, {"timeps", picosecond}};
  const std::vector<std::string> header =
      header_naming(read_text(file, max_table_bytes), {"time_s", "time_ns", "time_ps", "time"});
  const auto time = std::ranges::find_if(
      header, [&](const std::string& name) { return seconds_by_key.contains(name_key(name)); });
  if (time == header.end()) {
    throw InputError(file.string(), "it has no column of times",
                     "name that column time_s, time_ns or time_ps");
  }
  std::vector<std::string> names;
  for (const auto& [number, name] : channel_columns(header, file.string())) names.push_back(name);
  if (names.empty()) names.emplace_back("ch1");  // The table then says what it has instead.
  std::vector<std::string> wanted = names;
  wanted.push_back(*time);
  const Table table(file, wanted);

  std::vector<double> times_s = table.numbers(*time);
  const double unit_s = seconds_by_key.at(name_key(*time));
  for (double& value : times_s) value *= unit_s;
  const double interval_s = even_interval_s(times_s, file.string());
  std::vector<TimedChannel> channels;
  channels.reserve(names.size());
  for (const std::string& name : names)
    channels.push_back({times_s.front(), interval_s, table.numbers(name)});
  return channels;
}

}  // namespace endorange
