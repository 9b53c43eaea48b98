#include "input/decaranging.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "endorange/nlos/radio_features.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

template <class Number>
std::optional<Number> number_after(std::string_view line, std::string_view lead) {
  const std::size_t at = line.find(lead);
  if (at == std::string_view::npos) return std::nullopt;
  line.remove_prefix(std::min(line.find_first_not_of(' ', at + lead.size()), line.size()));
  Number value = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value);
  const bool whole = end == line.data() + line.size() || *end == ')' || *end == ',' || *end == ' ';
  return error == std::errc{} && whole ? std::optional(value) : std::nullopt;
}

/// The magnitudes below a frame's line, in counts. None unless all are there.
std::vector<double> read_accumulator(TextLines& lines) {
  const auto length = number_after<std::size_t>(lines.text(), "Accum Len");
  if (!length) return {};
  std::vector<double> magnitudes;
  for (lines.advance(); magnitudes.size() < *length; lines.advance()) {
    const auto real = number_after<int>(lines.text(), "");
    const auto imaginary = number_after<int>(lines.text(), ",");
    if (!real || !imaginary) return {};
    magnitudes.push_back(std::sqrt(std::pow(*real, 2) + std::pow(*imaginary, 2)));
  }
  return magnitudes;
}

/// In the order of the log's columns. Empty if the frame is damaged; NaN for what needs an absent
/// accumulator.
std::vector<double> read_frame(TextLines& lines, int prf_mhz) {
  const auto index = number_after<double>(lines.text(), "HLP(");
  const auto preambles = number_after<double>(lines.text(), "PSC(");
  const auto total_dbm = number_after<double>(lines.text(), "RSL(");
  const auto first_path_dbm = number_after<double>(lines.text(), "FSL(");
  lines.advance();
  const bool has_accumulator = lines.text().starts_with("Accum Len");
  std::vector<double> amplitudes = read_accumulator(lines);
  if (!index || !preambles || !total_dbm || !first_path_dbm || !(*index >= 0)) return {};
  std::array<double, radio_feature_names.size()> features{};
  features.fill(std::numeric_limits<double>::quiet_NaN());
  if (has_accumulator) {
    if (*index >= static_cast<double>(amplitudes.size())) return {};
    const double count = dw1000_count_amplitude(*preambles, prf_mhz);
    for (double& amplitude : amplitudes) amplitude *= count;
    features = impulse_features(amplitudes, static_cast<std::size_t>(*index), {});
  }
  std::vector<double> row{*total_dbm, *first_path_dbm, *total_dbm - *first_path_dbm};
  row.insert(row.end(), features.begin() + power_feature_count, features.end());
  row.insert(row.end(), {features[0], features[1], *index, *preambles});
  return row;
}

}  // namespace

bool is_decaranging_log(std::string_view text) {
  constexpr std::size_t searched_bytes = 100'000;
  return TextLines(text).text().find("created by DecaRanging") != std::string_view::npos ||
         text.substr(0, searched_bytes).find("\nAccum Len ") != std::string_view::npos ||
         text.substr(0, searched_bytes).find("RX OK WInd(") != std::string_view::npos;
}

DecaRangingLog read_decaranging_log(std::string_view text, int prf_mhz) {
  DecaRangingLog log;
  for (const char* name : radio_feature_names) log.columns.push_back({name});
  for (const char* name :
       {"cir_total_power_dbm", "cir_first_path_power_dbm", "first_path_index", "preamble_count"}) {
    log.columns.push_back({name});
  }
  NumberColumn range{"range_m"};
  for (TextLines lines(text); !lines.ended();) {
    const std::int64_t line = lines.number();
    if (lines.text().find("RX OK") != std::string_view::npos) {
      const std::vector<double> row = read_frame(lines, prf_mhz);
      for (std::size_t i = 0; i < row.size(); ++i) log.columns[i].values.push_back(row[i]);
      if (row.empty()) {
        log.skipped.push_back({line, "heading a frame that is damaged or cut short", true});
      } else {
        log.lines.push_back(line);
      }
      continue;
    }
    if (lines.text().starts_with("RX E")) {
      log.skipped.push_back({line, "heading a frame with a reception error"});
      lines.advance();
      read_accumulator(lines);
      continue;
    }
    if (lines.text().starts_with("Accum Len")) {
      log.skipped.push_back({line, "heading an impulse response that belongs to no frame", true});
    } else if (lines.text().starts_with("Mode:")) {
      prf_mhz = number_after<int>(lines.text(), "PRF").value_or(prf_mhz);
    } else if (const auto range_m = number_after<double>(lines.text(), " Dist:")) {
      range.values.resize(log.lines.size(), *range_m);  // It ends the exchange of the frames before it.
    }
    lines.advance();
  }
  std::erase_if(log.columns, [](const NumberColumn& column) {
    const auto is_absent = [](double value) { return std::isnan(value); };
    return !column.values.empty() && std::ranges::all_of(column.values, is_absent);
  });
  if (!range.values.empty()) {
    range.values.resize(log.lines.size(), double{range.values.back()});
    log.columns.push_back(std::move(range));
  }
  return log;
}

}  // namespace endorange
