#pragma once

#include <string>
#include <string_view>

#include "endorange/support/table_records.hpp"
#include "table/header.hpp"

namespace endorange {

[[nodiscard]] bool has_header_width(const TableLine& record, const TableHeader& header);

/// "#N/A" and "#12,3.5" are not comments for certain.
[[nodiscard]] bool is_comment(const TableLine& record, const TableHeader& header);

[[nodiscard]] bool labels_a_total(std::string_view cell);
/// Like "Distance Std" or "max:".
[[nodiscard]] bool names_a_statistic(std::string_view cell);

}  // namespace endorange
