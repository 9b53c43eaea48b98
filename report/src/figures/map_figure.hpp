#pragma once

#include "endorange/report/figure.hpp"

namespace endorange {

/// On a logarithmic scale of `decades` below `highest`, with the outlines of the tissues.
[[nodiscard]] Figure field_map_figure(const FieldMap& map, std::string_view name, double highest,
                                      int decades);

}  // namespace endorange
