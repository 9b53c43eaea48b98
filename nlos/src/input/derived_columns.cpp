#include "input/derived_columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "endorange/nlos/radio_features.hpp"
#include "endorange/support/table_cells.hpp"

namespace endorange {
namespace {

/// For each of F1, F2, F3, C and N.
std::vector<std::vector<std::string>> register_spellings(const RadioSettings& radio) {
  std::vector<std::vector<std::string>> spellings;
  for (const std::string& name : radio.registers) spellings.push_back({name});
  if (!spellings.empty()) return spellings;
  for (const std::string number : {"1", "2", "3"}) {
    spellings.push_back({"FP_AMP" + number, "FP_AMPL" + number, "FirstPathAmp" + number, "F" + number});
  }
  spellings.push_back({"CIR_PWR", "cir_power", "Max Growth CIR", "CIR"});
  spellings.push_back({"RXPACC", "preamble_count", "Rx Preamble Count", "preamCnt"});
  return spellings;
}

}  // namespace

DerivedColumns::DerivedColumns(const Table& table, const RadioSettings& radio) : prf_mhz_(radio.prf_mhz) {
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < table.names().size(); ++i) positions.emplace(name_key(table.names()[i]), i);
  const auto find = [&](const std::vector<std::string>& spellings) -> std::optional<std::size_t> {
    for (const std::string& name : spellings) {
      if (const auto found = positions.find(name_key(name)); found != positions.end()) return found->second;
    }
    return std::nullopt;
  };
  const auto spellings = register_spellings(radio);
  for (const std::vector<std::string>& names : spellings) {
    if (const auto position = find(names)) registers_.push_back(*position);
  }
  if (registers_.size() < spellings.size()) registers_.clear();
  preambles_ = find(spellings.back());

  constexpr std::size_t fewest_samples = 8;
  const std::size_t first = positions.contains("cir0") ? 0 : 1;
  while (const auto position = find({"cir" + std::to_string(first + samples_.size())}))
    samples_.push_back(*position);
  if (samples_.size() < fewest_samples) samples_.clear();
  first_path_index_ = find({"FP_IDX", "first_path_index"});
}

std::vector<std::string> DerivedColumns::register_names(const RadioSettings& radio) {
  std::vector<std::string> all{"cir0", "cir1", "cir2"};
  for (const auto& names : register_spellings(radio)) all.insert(all.end(), names.begin(), names.end());
  return all;
}

std::size_t DerivedColumns::count() const {
  if (!samples_.empty()) return radio_feature_names.size();
  return registers_.empty() ? 0 : power_feature_count;
}

bool DerivedColumns::is_sample(std::size_t column) const { return std::ranges::count(samples_, column) > 0; }

std::vector<std::vector<double>> DerivedColumns::impulse_columns(const Table& table) const {
  const std::size_t rows = table.row_lines().size();
  std::vector<std::vector<double>> samples;
  samples.reserve(samples_.size());
  for (const std::size_t column : samples_) samples.push_back(table.numbers_or_nan(column));
  const std::vector<double> preambles =
      preambles_ ? table.numbers_or_nan(*preambles_) : std::vector<double>();
  const std::vector<double> indices =
      first_path_index_ ? table.numbers_or_nan(*first_path_index_) : std::vector<double>();
  const auto length = static_cast<double>(samples.size());
  // A table that keeps only a part of each response still gives the index in the whole.
  const bool indices_fit =
      2 * std::ranges::count_if(indices, [&](double index) { return index < length; }) > std::ssize(indices);

  std::vector columns(radio_feature_names.size(),
                      std::vector(rows, std::numeric_limits<double>::quiet_NaN()));
  std::vector<double> amplitudes(samples.size());
  for (std::size_t row = 0; row < rows; ++row) {
    const double unit = preambles_ ? dw1000_count_amplitude(preambles[row], prf_mhz_) : 1;
    for (std::size_t n = 0; n < samples.size(); ++n) amplitudes[n] = std::abs(unit * samples[n][row]);
    if (!std::ranges::all_of(amplitudes, [](double amplitude) { return std::isfinite(amplitude); })) continue;
    const double start = indices_fit ? indices[row] : static_cast<double>(impulse_start(amplitudes));
    if (std::isnan(start) || start < 0 || start >= length) continue;
    const auto features = impulse_features(amplitudes, static_cast<std::size_t>(start), {});
    for (std::size_t i = 0; i < features.size(); ++i) columns[i][row] = features[i];
  }
  return columns;
}

std::vector<double> DerivedColumns::values(const Table& table, std::size_t feature) const {
  if (registers_.empty() || feature >= power_feature_count) {
    if (from_impulses_.empty()) from_impulses_ = impulse_columns(table);
    return from_impulses_[feature];
  }
  std::vector<std::vector<double>> counts;
  counts.reserve(registers_.size());
  for (const std::size_t column : registers_) counts.push_back(table.numbers_or_nan(column));
  std::vector<double> powers(table.row_lines().size());
  for (std::size_t row = 0; row < powers.size(); ++row) {
    const Dw1000Registers registers{
        {counts[0][row], counts[1][row], counts[2][row]}, counts[3][row], counts[4][row]};
    powers[row] = dw1000_powers(registers, prf_mhz_).at(feature);
  }
  return powers;
}

}  // namespace endorange
