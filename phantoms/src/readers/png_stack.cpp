// Numbered pictures in a zip or a folder, one for each slice, as AustinMan and AustinWoman come.

#include <fmt/format.h>
#include <zip.h>

#include <boost/algorithm/string/predicate.hpp>
#include <numeric>

#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/parallel.hpp"
#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/grey_png.hpp"
#include "readers/grid_geometry.hpp"

namespace endorange {
namespace {

constexpr std::int64_t max_picture_number = 1'000'000;
constexpr std::uint64_t max_picture_bytes = 64U << 20U;
constexpr const char* give_the_stack =
    "give a zip or a folder of numbered PNG slices, such as AustinMan-v2_6-1x1x1_pngs.zip";

/// 12 for "any/folder/0012.png" and, unless the name must be `plain`, for "slice-0012_seg.png".
/// Nothing for other files, among them macOS's "__MACOSX/._0012.png".
std::optional<int> picture_number(std::string_view name, bool plain) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  if (name.starts_with('.') || !boost::algorithm::iends_with(name, std::string_view(".png")))
    return std::nullopt;
  name.remove_suffix(4);
  if (!plain) {
    name = name.substr(0, name.find_last_of("0123456789") + 1);
    name.remove_prefix(name.find_last_not_of("0123456789") + 1);
  }
  const std::optional<std::int64_t> number = whole_number_in(name);
  if (!number || std::abs(*number) > max_picture_number) return std::nullopt;
  return static_cast<int>(*number);
}

class PngStack {
 public:
  explicit PngStack(std::filesystem::path file) : file_(std::move(file)), archive_(nullptr, zip_discard) {
    const std::vector<std::string> names = list_names();
    number_pictures(names);
    plain_names_ = pictures_.size() >= 2;
    if (!plain_names_) number_pictures(names);
    if (pictures_.size() < 2) {
      const auto is_dicom = [](const std::string& name) {
        return boost::algorithm::iends_with(name, ".dcm");
      };
      if (std::ranges::any_of(names, is_dicom)) refuse_dicom(file_);
      refuse_file(
          file_,
          fmt::format("the {} has {} pictures with a number in their name, and a body needs at least 2",
                      archive_ ? "zip" : "folder", pictures_.size()),
          give_the_stack);
    }
    numbers_ = {pictures_.begin()->first, 0};
    for (const auto& picture : pictures_)
      numbers_.step = std::gcd(numbers_.step, picture.first - numbers_.first);
    model_ = std::next(pictures_.begin(), std::ssize(pictures_) / 2)->second;
    size_ = decode(model_, bytes_of(model_)).size;
  }

  [[nodiscard]] bool has_plain_names() const { return plain_names_; }
  [[nodiscard]] PictureNumbers numbers() const { return numbers_; }
  [[nodiscard]] VoxelIndex shape() const {
    return {size_[0], size_[1], (pictures_.rbegin()->first - numbers_.first) / numbers_.step + 1};
  }

  void read(VoxelRange wanted, const SliceSink& sink) const {
    require_slices(wanted);
    const int at_once =
        static_cast<int>(std::clamp<std::int64_t>(max_slice_voxels / size_[0] / size_[1], 1, 16));
    for (int first = wanted.first; first <= wanted.last; first += at_once) {
      std::vector<std::string> bytes;
      for (int slice = first; slice <= std::min(wanted.last, first + at_once - 1); ++slice) {
        bytes.push_back(bytes_of(picture_of(slice)));
      }
      std::vector<std::variant<GreyPicture, std::string>> decoded(bytes.size());
      parallel_for(bytes.size(), [&](std::size_t n) { decoded[n] = decode_grey_png(bytes[n], size_); });
      for (int n = 0; n < std::ssize(decoded); ++n) {
        const GreyPicture& picture = checked(picture_of(first + n), decoded[n]);
        sink({0, first + n, picture.is_16_bit ? VoxelType::uint16 : VoxelType::uint8, picture.pixels.data()});
      }
    }
  }

 private:
  struct Entry {
    std::string name;
    std::uint64_t index = 0;  ///< In the zip.
  };

  std::vector<std::string> list_names() {
    std::vector<std::string> names;
    std::error_code error;
    if (std::filesystem::is_directory(file_, error)) {
      for (const auto& entry : std::filesystem::directory_iterator(file_, error)) {
        names.push_back(entry.path().filename().string());
      }
      return names;
    }
    archive_.reset(zip_open(file_.c_str(), ZIP_RDONLY, nullptr));
    if (!archive_) refuse_file(file_, "this is not a zip, or it is cut short", give_the_stack);
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
      const char* name = zip_get_name(archive_.get(), index, 0);
      names.emplace_back(name != nullptr ? name : "");
    }
    return names;
  }

  void number_pictures(const std::vector<std::string>& names) {
    pictures_.clear();
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::optional<int> number = picture_number(names[index], plain_names_);
      if (!number) continue;
      if (const auto [entry, is_new] = pictures_.emplace(*number, Entry{names[index], index}); !is_new) {
        refuse_file(file_,
                    fmt::format("{} and {} are the same slice", printable(entry->second.name),
                                printable(names[index])),
                    "give one set of slices");
      }
    }
  }

  [[nodiscard]] int number_of(int slice) const { return numbers_.first + slice * numbers_.step; }
  [[nodiscard]] const Entry& picture_of(int slice) const { return pictures_.at(number_of(slice)); }

  void require_slices(VoxelRange wanted) const {
    std::vector<int> missing;
    for (int slice = wanted.first; slice <= wanted.last; ++slice) {
      if (!pictures_.contains(number_of(slice))) missing.push_back(number_of(slice));
    }
    if (missing.empty()) return;
    refuse_file(file_,
                fmt::format("slice {} is missing{}", missing.front(),
                            missing.size() == 1
                                ? ""
                                : fmt::format(", and {} more up to {}", missing.size() - 1, missing.back())),
                "give all the slices");
  }

  [[nodiscard]] std::string bytes_of(const Entry& entry) const {
    if (!archive_) return read_file(file_ / entry.name, max_picture_bytes);
    zip_stat_t facts;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
        zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
    if (!stream || zip_stat_index(archive_.get(), entry.index, 0, &facts) != 0) {
      refuse(entry, fmt::format("cannot be unpacked ({})", zip_strerror(archive_.get())));
    }
    if (facts.size > max_picture_bytes) {
      refuse(entry, fmt::format("has {} bytes, and the limit is {}", facts.size, max_picture_bytes));
    }
    std::string bytes(facts.size, '\0');
    if (zip_fread(stream.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
      refuse(entry, fmt::format("cannot be unpacked ({})", zip_file_strerror(stream.get())));
    }
    return bytes;
  }

  [[nodiscard]] GreyPicture decode(const Entry& entry, const std::string& bytes) const {
    return checked(entry, decode_grey_png(bytes, std::nullopt));
  }

  [[nodiscard]] const GreyPicture& checked(const Entry& entry,
                                           const std::variant<GreyPicture, std::string>& decoded) const {
    if (const auto* problem = std::get_if<std::string>(&decoded)) refuse(entry, *problem);
    const auto& picture = std::get<GreyPicture>(decoded);
    if (picture.pixels.empty()) {
      refuse(entry, fmt::format("has {} x {} pixels, but {} has {} x {}", picture.size[0], picture.size[1],
                                printable(model_.name), size_[0], size_[1]));
    }
    return picture;
  }

  [[noreturn]] void refuse(const Entry& entry, const std::string& problem) const {
    refuse_file(file_, fmt::format("{} {}", printable(entry.name), problem),
                "give whole slices of one size, with the labels as grey values or palette numbers");
  }

  std::filesystem::path file_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_;
  bool plain_names_ = true;
  std::map<int, Entry> pictures_;
  PictureNumbers numbers_;
  Entry model_;  ///< The picture whose size all must have.
  PictureSize size_{};
};

}  // namespace

VoxelFile open_png_stack(const std::filesystem::path& file) {
  const auto stack = std::make_shared<const PngStack>(file);
  const double step_m = stack->numbers().step * millimetre;
  return {
      .path = file,
      .format = "PNG slices",
      .grid = upright_grid(checked_shape(file, centre_of(stack->shape())), {step_m, step_m, step_m}, "ALS"),
      .has_spacing = stack->has_plain_names(),
      .has_directions = false,
      .pictures = stack->numbers(),
      .read = [stack](VoxelRange wanted, const SliceSink& sink) { stack->read(wanted, sink); }};
}

}  // namespace endorange
