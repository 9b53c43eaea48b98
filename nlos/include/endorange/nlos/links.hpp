#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "endorange/support/row_groups.hpp"

namespace endorange {

/// Radio links whose class is known, one in each row.
struct Links {
  std::vector<std::string> features;
  std::vector<double> values{};      ///< Row after row; all finite.
  std::vector<std::uint8_t> nlos{};  ///< 1 for NLOS, 0 for LOS.

  [[nodiscard]] std::size_t rows() const { return nlos.size(); }
  [[nodiscard]] std::size_t width() const { return features.size(); }
  [[nodiscard]] double at(std::size_t row, std::size_t feature) const {
    return values[row * width() + feature];
  }
  [[nodiscard]] std::size_t nlos_rows() const;

  /// These rows and these features, in the order given.
  [[nodiscard]] Links part(std::span<const std::size_t> chosen_rows,
                           const std::vector<std::string>& names) const;
  [[nodiscard]] Links with_features(const std::vector<std::string>& names) const;
};

/// Which values of a label column mean what.
struct LabelValues {
  std::string column;
  std::vector<std::string> nlos{};
  std::vector<std::string> los{};  ///< May be empty if the column has just one other value.
};

enum class LinkClass : std::uint8_t { los, nlos, neither };

/// Throws InputError at `place` unless both classes occur, and it is clear which is which.
[[nodiscard]] std::vector<LinkClass> link_classes(std::span<const std::string> cells,
                                                  const LabelValues& values, const std::string& place);

}  // namespace endorange
