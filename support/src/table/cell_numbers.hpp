#pragma once

#include <optional>
#include <string_view>

namespace endorange {

struct CellNumber {
  double value = 0;
  char mark = 0;                ///< Its decimal mark: '.', ',' or none.
  bool may_be_grouped = false;  ///< Like 1,234, where the mark could part thousands.
};

/// Empty unless the whole cell is one finite number.
[[nodiscard]] std::optional<CellNumber> parse_cell_number(std::string_view cell);

}  // namespace endorange
