#include "bodies/png_slices.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <numeric>
#include <optional>

#include "bodies/grey_png.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

constexpr int max_slice_height_mm = 100'000;
constexpr std::uint64_t max_slice_file_bytes = 64U << 20U;
constexpr std::size_t max_block_voxels = 500'000'000;  // 1 GB; the whole of AustinMan at 1 mm just fits.

constexpr const char* download_again = "download the zip again, and give it unchanged";

/// 12 for "any/folder/0012.png". Nothing for other files, among them macOS's "__MACOSX/._0012.png".
std::optional<int> height_in_name(std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  int height_mm = 0;
  const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), height_mm);
  const bool is_slice = error == std::errc{} && -max_slice_height_mm <= height_mm &&
                        height_mm <= max_slice_height_mm &&
                        boost::algorithm::iequals(name.substr(rest - name.data()), std::string_view(".png"));
  return is_slice ? std::optional(height_mm) : std::nullopt;
}

std::string zip_error_text(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string text = zip_error_strerror(&error);
  zip_error_fini(&error);
  return text;
}

}  // namespace

PngSlices::PngSlices(std::filesystem::path file, std::string place)
    : file_(std::move(file)), place_(std::move(place)), archive_(nullptr, zip_discard) {
  const char* give_the_zip =
      "give the zip of PNG slices as downloaded, such as AustinMan-v2_6-1x1x1_pngs.zip";
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file_, ignored)) {
    refuse(std::filesystem::is_directory(file_, ignored) ? "this is a folder" : "there is no such file",
           give_the_zip);
  }
  int code = 0;
  archive_.reset(zip_open(file_.c_str(), ZIP_RDONLY, &code));
  if (!archive_) {
    refuse(code == ZIP_ER_NOZIP ? "this is not a zip, or it is cut short" : zip_error_text(code),
           give_the_zip);
  }
  list_entries();
  if (entries_.size() < 2) {
    refuse(fmt::format("the zip has {} pictures named by their height in mm, such as 1427.png, and a body "
                       "needs at least 2",
                       entries_.size()),
           give_the_zip);
  }
  for (const auto& entry : entries_) spacing_mm_ = std::gcd(spacing_mm_, entry.first - height_mm(0));
}

void PngSlices::list_entries() {
  const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < count; ++index) {
    const char* name = zip_get_name(archive_.get(), index, 0);
    const std::optional<int> height = name != nullptr ? height_in_name(name) : std::nullopt;
    if (!height) continue;
    if (const auto [entry, is_new] = entries_.emplace(*height, index); !is_new) {
      refuse(
          fmt::format("{} and {} are the same slice", zip_get_name(archive_.get(), entry->second, 0), name),
          "give a zip with one set of slices");
    }
  }
}

void PngSlices::require_slices(VoxelRange wanted) const {
  std::vector<int> missing_mm;
  for (int slice = wanted.first; slice <= wanted.last; ++slice) {
    if (!entries_.contains(height_mm(slice))) missing_mm.push_back(height_mm(slice));
  }
  if (missing_mm.empty()) return;
  refuse(fmt::format("slice {} is missing{}", missing_mm.front(),
                     missing_mm.size() == 1
                         ? ""
                         : fmt::format(", and {} more up to {}", missing_mm.size() - 1, missing_mm.back())),
         download_again);
}

std::string PngSlices::entry_name(int slice) const {
  return zip_get_name(archive_.get(), entries_.at(height_mm(slice)), 0);
}

std::string PngSlices::entry_bytes(int slice) const {
  const std::uint64_t index = entries_.at(height_mm(slice));
  zip_stat_t entry;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(zip_fopen_index(archive_.get(), index, 0),
                                                                  zip_fclose);
  if (!stream || zip_stat_index(archive_.get(), index, 0, &entry) != 0) {
    refuse(fmt::format("{} cannot be unpacked ({})", entry_name(slice), zip_strerror(archive_.get())),
           download_again);
  }
  if (entry.size > max_slice_file_bytes) {
    refuse(fmt::format("{} has {} bytes, and the limit is {}", entry_name(slice), entry.size,
                       max_slice_file_bytes),
           "give smaller slices");
  }
  std::string bytes(entry.size, '\0');
  if (zip_fread(stream.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    refuse(fmt::format("{} cannot be unpacked ({})", entry_name(slice), zip_file_strerror(stream.get())),
           download_again);
  }
  return bytes;
}

LabelVolume PngSlices::read_slice(int slice) const {
  require_slices({slice, slice});
  const auto decoded = decode_grey_png(entry_bytes(slice));
  if (const auto* problem = std::get_if<std::string>(&decoded)) {
    refuse(fmt::format("{} {}", entry_name(slice), *problem), download_again);
  }
  const auto& picture = std::get<GreyPicture>(decoded);
  const double spacing_m = spacing_mm_ * millimetre;
  return {.voxels = {{{0, picture.rows - 1}, {slice, slice}, {0, picture.columns - 1}}},
          .spacing_m = {spacing_m, spacing_m, spacing_m},
          .labels = {picture.pixels.begin(), picture.pixels.end()}};
}

LabelVolume PngSlices::read_block(VoxelRange rows, VoxelRange wanted, const LabelVolume& model) const {
  require_slices(wanted);
  LabelVolume block{.voxels = {rows, wanted, model.voxels[2]}, .spacing_m = model.spacing_m};
  const auto voxels = static_cast<std::size_t>(rows.size()) * wanted.size() * model.voxels[2].size();
  if (voxels > max_block_voxels) {
    refuse(fmt::format("the region has {} voxels, and the limit is {}", voxels, max_block_voxels),
           "give a coarser set of slices, or move the receivers closer to the implant");
  }
  block.labels.reserve(voxels);
  const auto size_of = [](const LabelVolume& picture) {
    return fmt::format("{} x {}", picture.voxels[2].size(), picture.voxels[0].size());
  };
  for (int slice = wanted.first; slice <= wanted.last; ++slice) {
    const LabelVolume picture = read_slice(slice);
    if (size_of(picture) != size_of(model)) {
      refuse(fmt::format("{} has {} pixels, but {} has {}", entry_name(slice), size_of(picture),
                         entry_name(model.voxels[1].first), size_of(model)),
             "give slices of one size");
    }
    for (int row = rows.first; row <= rows.last; ++row) {
      const auto line = picture.line(row, slice);
      block.labels.insert(block.labels.end(), line.begin(), line.end());
    }
  }
  return block;
}

void PngSlices::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError(place_, fmt::format("{}: {}", file_.string(), problem), remedy);
}

}  // namespace endorange
