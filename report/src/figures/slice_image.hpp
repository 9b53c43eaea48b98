#pragma once

#include <map>
#include <set>
#include <string>

#include "endorange/report/figure.hpp"
#include "endorange/report/slice_views.hpp"

namespace endorange {

using MaterialColours = std::map<std::string, std::string>;

/// The names of those that occur in it.
[[nodiscard]] std::set<std::string> materials_in(const BodySlice& slice);

/// The usual tissues always get the same colours, and the other organs take spare ones in turn.
[[nodiscard]] MaterialColours material_colours(const std::set<std::string>& names);

/// The slice with its key, and the implants and receivers on it. More commands may follow before the plot,
/// whose curves are returned.
[[nodiscard]] std::vector<std::string> add_slice_image(Figure& figure, const SliceView& view,
                                                       const MaterialColours& colours);

}  // namespace endorange
