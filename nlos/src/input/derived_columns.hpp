#pragma once

#include <optional>
#include <string>
#include <vector>

#include "endorange/nlos/link_reader.hpp"
#include "endorange/support/table.hpp"

namespace endorange {

/// The radio features that follow from a table's DW1000 registers, or from impulse responses in its columns
/// cir0, cir1 and so on. Where it has both, the powers are the registers'.
class DerivedColumns {
 public:
  DerivedColumns() = default;
  DerivedColumns(const Table& table, const RadioSettings& radio);

  /// The names by which registers are known.
  [[nodiscard]] static std::vector<std::string> register_names(const RadioSettings& radio);

  /// How many of `radio_feature_names` there are.
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] bool is_sample(std::size_t column) const;

  /// NaN where a row's cells do not give it.
  [[nodiscard]] std::vector<double> values(const Table& table, std::size_t feature) const;

 private:
  [[nodiscard]] std::vector<std::vector<double>> impulse_columns(const Table& table) const;

  int prf_mhz_ = 0;
  std::vector<std::size_t> registers_;  ///< F1, F2, F3, C and N, or none.
  std::vector<std::size_t> samples_;
  std::optional<std::size_t> preambles_;
  std::optional<std::size_t> first_path_index_;
  mutable std::vector<std::vector<double>> from_impulses_;  ///< Worked out when first asked for.
};

}  // namespace endorange
