#include "files/stored_slice.hpp"

namespace endorange {

void persist_slice(const Hdf5Archive& group, const std::string& name, BodySlice& slice, bool has_normal) {
  const std::size_t rows = group.length(name, 0, slice.rows), columns = group.length(name, 1, slice.columns);
  group.list(name, slice.pixels, "", {rows, columns});
  if (group.reading()) {
    slice.rows = static_cast<int>(rows);
    slice.columns = static_cast<int>(columns);
  }
  const Hdf5Archive dataset = group.at(name);
  dataset.attribute("left_m", slice.left_m);
  dataset.attribute("bottom_m", slice.bottom_m);
  dataset.attribute("pixel_m", slice.pixel_m);
  dataset.attribute("names", slice.names);
  if (has_normal) dataset.attribute("normal_axis", slice.normal_axis);
}

}  // namespace endorange
