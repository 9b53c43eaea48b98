#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "endorange/support/vectors.hpp"
#include "readers/formats.hpp"
#include "voxels/site.hpp"

namespace endorange {

bool stack_has_picture(const std::filesystem::path& file, int number) {
  const VoxelFile stack = open_png_stack(file);
  const auto [first, step] = stack.pictures.value_or(PictureNumbers{});
  return number >= first && (number - first) % step == 0 && (number - first) / step < stack.grid.shape[2];
}

int slice_of_picture(const VoxelFile& file, int number) {
  if (!file.pictures) {
    throw InputError("body.slice",
                     fmt::format("slice and row are for PNG slices, and the file is {}", file.format),
                     "place the implant with body.skin_point_mm, body.implant_mm or body.organ");
  }
  const auto [first, step] = *file.pictures;
  const int last = first + (file.grid.shape[2] - 1) * step;
  const int slice = (std::clamp(number, first, last) - first) / step;
  if (first + slice * step != number) {
    throw InputError(
        "body.slice",
        fmt::format("there is no slice {}: they run from {} to {} in steps of {}", number, first, last, step),
        fmt::format("give the number in a picture's name, such as {}", first + slice * step));
  }
  return slice;
}

SiteLine site_on_picture_row(const Anatomy& anatomy, int number, std::optional<int> given_row) {
  constexpr double default_row_mm = 370;  // In AustinMan: beside the sternum, over the heart.
  const VoxelGrid& grid = anatomy.volume.grid();
  const int slice = slice_of_picture(anatomy.file, number);
  const double row_mm = spacing_m(grid)[1] / millimetre;
  const auto row_at = [row_mm](double mm) { return static_cast<int>(mm / row_mm + 1e-6); };
  const int row = given_row.value_or(row_at(default_row_mm));
  std::vector<int> body_rows;
  for (int each = 0; each < grid.shape[1]; ++each) {
    anatomy.volume.for_each_run(each, slice, [&](int /*first*/, int /*end*/, PartIndex part) {
      if (anatomy.tissues[part] != outside_air) body_rows.push_back(each);
    });
  }
  if (body_rows.empty()) {
    throw InputError("body.slice", fmt::format("slice {} holds nothing but air", number),
                     "give a slice that passes through the body");
  }
  if (!std::ranges::binary_search(body_rows, row)) {
    std::string remedy = fmt::format("give a row that meets the body; the first is {} and the last {}",
                                     body_rows.front(), body_rows.back());
    if (row_mm > 1 && row >= grid.shape[1]) {
      remedy += fmt::format(". These rows are {:g} mm apart, so row {} of the 1 mm set is row {} here",
                            row_mm, row, row_at(row));
    }
    throw InputError("body.row", fmt::format("row {} misses the body in slice {}", row, number), remedy);
  }
  const Vec3 way_out = as_vec3(unit_vector(as_vector(grid.steps_m[0])));
  const Vec3 up = as_vec3(unit_vector(as_vector(grid.steps_m[2])));
  return {.through_m = position_m(grid, centre_of({0, row, slice})),
          .axes = {as_vec3(as_vector(up).cross(as_vector(way_out))), up, way_out},
          .description = fmt::format("slice {}, row {}", number, row)};
}

}  // namespace endorange
