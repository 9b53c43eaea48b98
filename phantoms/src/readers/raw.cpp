// Voxels with no header: those of the Virtual Population, with their .txt, and those of a stated size.

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "readers/label_names.hpp"
#include "readers/stored_voxels.hpp"

namespace endorange {
namespace {

/// The numbers on the lines that start with `letter` and x, y and z.
Vec3 population_numbers(const std::filesystem::path& file, const std::string& text, char letter) {
  std::map<std::string, double> found;
  for (std::string line : words_of(text, "\r\n")) {
    std::ranges::replace(line, ',', '.');  // No number here is large enough for a thousands' mark.
    const std::vector<std::string> words = words_of(line, " \t=:;");
    if (words.size() == 2) found[bare_letters(words[0])] = number_in(words[1]).value_or(0);
  }
  Vec3 numbers{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name{letter, "xyz"[axis]};
    if (!(found[name] > 0)) {
      refuse_file(file, fmt::format("there is no line \"{}\" with a positive number", name),
                  "give the Virtual Population's .txt whole; for another raw file, state body.shape and "
                  "body.spacing_mm");
    }
    numbers[axis] = found[name];
  }
  return numbers;
}

}  // namespace

VoxelFile open_virtual_population(const std::filesystem::path& file) {
  const std::filesystem::path list = file_beside(file, {".txt"}).value_or(file);
  const std::string text = read_text(list, max_list_bytes);
  const VoxelIndex shape = checked_shape(list, population_numbers(list, text, 'n'));
  VoxelFile opened{.path = file,
                   .format = "Virtual Population",
                   .grid = upright_grid(shape, population_numbers(list, text, 'd'), "RAS"),
                   .has_directions = false,
                   .names = names_in_lines(text)};
  const auto data = file_beside(file, {".raw"});
  if (!data) {
    refuse_file(file, fmt::format("there is no {}.raw beside it", bare_name(file)),
                "keep the two files together");
  }
  read_voxels_from({.files = {*data}}, opened);
  return opened;
}

VoxelFile open_raw(const std::filesystem::path& file, const VoxelLayout& layout) {
  VoxelFile opened{.path = file,
                   .format = "raw",
                   .grid = upright_grid(checked_shape(file, centre_of(*layout.shape)), {1, 1, 1}, "RAS"),
                   .has_spacing = false,
                   .has_directions = false};
  read_voxels_from({.files = {file},
                    .type = layout.type,
                    .big_endian = layout.big_endian,
                    .packing = file.extension() == ".gz" ? packing_of(file) : Packing::none,
                    .skipped_bytes = layout.header_bytes},
                   opened);
  return opened;
}

}  // namespace endorange
