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

/// Without its quotes, and without the guard that csv_text adds.
[[nodiscard]] std::string cell_text(std::string_view cell);

}  // namespace endorange
