#include "readers/stored_voxels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>

#include "endorange/support/text.hpp"
#include "readers/formats.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

/// All that may follow the voxels. Other bytes may as well lie before them, and would shift them all.
constexpr std::string_view line_end = "\r\n";

/// What one of the data files should hold.
struct DataShare {
  VoxelIndex shape{};
  int layers = 1;
  std::size_t value_bytes = 1;

  [[nodiscard]] std::size_t slice_values() const { return std::size_t{1} * shape[0] * shape[1] * layers; }
  [[nodiscard]] std::uint64_t bytes() const { return slice_values() * shape[2] * value_bytes; }

  [[noreturn]] void refuse(const fs::path& file, const std::string& found) const {
    refuse_file(file,
                fmt::format("{} voxels of {} bytes need {} bytes, but the file {}", fmt::join(shape, " x "),
                            value_bytes * layers, bytes(), found),
                "copy the file again, or correct the stated size and type of the voxels");
  }
  [[noreturn]] void refuse_short(const fs::path& file, std::uint64_t found) const {
    refuse(file, fmt::format("has only {}: it is cut short, or its header disagrees with its data", found));
  }
};

std::uint64_t data_offset(const StoredVoxels& stored, const fs::path& file) {
  if (stored.skipped_lines == 0) return stored.offset;
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(stored.offset));
  for (std::uint64_t line = 0; line < stored.skipped_lines && stream.good(); ++line) {
    stream.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  if (!stream.good()) refuse_file(file, "the file ends within the lines that its header says to skip");
  return static_cast<std::uint64_t>(stream.tellg());
}

void check_stored_size(const StoredVoxels& stored, const fs::path& file, const DataShare& share) {
  constexpr std::uint64_t best_deflate_ratio = 1032;
  const std::uint64_t bytes = ByteStream(file, data_offset(stored, file), Packing::none).stored_bytes();
  if (stored.packing == Packing::deflate && bytes * best_deflate_ratio < share.bytes()) {
    share.refuse(file,
                 fmt::format("has only {} compressed ones: it is cut short, or its header is wrong", bytes));
  }
  if (stored.packing != Packing::none) return;
  const std::uint64_t held =
      bytes - std::min<std::uint64_t>(bytes, std::max<std::int64_t>(stored.skipped_bytes, 0));
  const bool binary = stored.encoding == VoxelEncoding::binary;
  if (held < (binary ? share.bytes() : share.bytes() / share.value_bytes)) share.refuse_short(file, held);
  if (binary && stored.skipped_bytes >= 0 && held > share.bytes() + line_end.size()) {
    share.refuse(file, fmt::format("has {}: its header disagrees with its data", held));
  }
}

/// The values of one data file, whichever way they are written.
class ValueStream {
 public:
  ValueStream(const StoredVoxels& stored, const fs::path& file, const DataShare& share)
      : stored_(stored), file_(file), share_(share), bytes_(file, data_offset(stored, file), stored.packing) {
    bytes_.skip(stored.skipped_bytes < 0 ? bytes_.stored_bytes() - share.bytes() : stored.skipped_bytes);
  }

  void read(std::span<char> into) {
    const std::size_t got = stored_.encoding == VoxelEncoding::binary    ? bytes_.read(into)
                            : stored_.encoding == VoxelEncoding::decimal ? read_decimal(into)
                                                                         : read_hexadecimal(into);
    done_ += got;
    if (got < into.size()) share_.refuse_short(file_, done_);
    if (stored_.encoding == VoxelEncoding::decimal || share_.value_bytes == 1 ||
        stored_.big_endian == (std::endian::native == std::endian::big)) {
      return;
    }
    for (std::size_t start = 0; start < into.size(); start += share_.value_bytes) {
      std::ranges::reverse(into.subspan(start, share_.value_bytes));
    }
  }

  /// Also makes the unpacker reach its checksum.
  void check_end() {
    std::string rest;
    if (stored_.encoding != VoxelEncoding::binary) rest = next_word(1);
    for (char byte = 0; rest.size() <= line_end.size() && bytes_.read({&byte, 1}) == 1;) rest += byte;
    const bool more = !line_end.ends_with(rest);
    if (more) share_.refuse(file_, "has more: its header disagrees with its data");
  }

 private:
  std::string next_word(std::size_t longest) {
    std::string word;
    for (char letter = 0; word.size() < longest && bytes_.read({&letter, 1}) == 1;) {
      if (std::isspace(static_cast<unsigned char>(letter)) == 0 && letter != ',') {
        word += letter;
      } else if (!word.empty()) {
        break;
      }
    }
    return word;
  }

  std::size_t read_decimal(std::span<char> into) {
    constexpr std::size_t longest_number = 400;
    for (std::size_t start = 0; start < into.size(); start += sizeof(double)) {
      const std::string word = next_word(longest_number);
      if (word.empty()) return start;
      const std::optional<double> value = number_in(word);
      if (!value) refuse_file(file_, fmt::format("{} among the voxels is not a number", shown_text(word)));
      std::memcpy(&into[start], &*value, sizeof(double));
    }
    return into.size();
  }

  std::size_t read_hexadecimal(std::span<char> into) {
    for (std::size_t at = 0; at < into.size(); ++at) {
      std::string pair = next_word(1);
      pair += next_word(1);
      if (pair.size() < 2) return at;
      unsigned value = 0;
      if (std::from_chars(pair.data(), pair.data() + 2, value, 16).ptr != pair.data() + 2) {
        refuse_file(file_, fmt::format("{} among the voxels is not hexadecimal", shown_text(pair)));
      }
      into[at] = static_cast<char>(value);
    }
    return into.size();
  }

  const StoredVoxels& stored_;
  fs::path file_;
  DataShare share_;
  ByteStream bytes_;
  std::uint64_t done_ = 0;
};

void read_shares(const StoredVoxels& stored, const DataShare& share, const SliceSink& sink) {
  std::vector<char> values(share.slice_values() * share.value_bytes);
  std::vector<char> of_layer(share.layers > 1 ? values.size() / share.layers : 0);
  int slice = 0;
  for (const fs::path& file : stored.files) {
    ValueStream stream(stored, file, share);
    for (int within = 0; within < share.shape[2]; ++within, ++slice) {
      stream.read(values);
      for (int layer = 0; layer < share.layers; ++layer) {
        for (std::size_t at = 0; at < of_layer.size(); at += share.value_bytes) {
          std::copy_n(&values[at * share.layers + layer * share.value_bytes], share.value_bytes,
                      &of_layer[at]);
        }
        sink({layer, slice, stored.type, share.layers > 1 ? of_layer.data() : values.data()});
      }
    }
    stream.check_end();
  }
}

}  // namespace

void read_voxels_from(StoredVoxels stored, VoxelFile& file) {
  constexpr std::size_t max_slice_bytes = 8 * max_slice_voxels;
  const auto files = static_cast<int>(stored.files.size());
  if (files == 0 || file.grid.shape[2] % files != 0) {
    refuse_file(file.path,
                fmt::format("the header lists {} data files for {} slices", files, file.grid.shape[2]),
                "list one file for each slice");
  }
  if (stored.skipped_bytes < 0 &&
      (stored.packing != Packing::none || stored.encoding != VoxelEncoding::binary)) {
    refuse_file(file.path,
                "the header counts from the end of the file, which needs uncompressed binary data");
  }
  if (stored.encoding == VoxelEncoding::decimal) stored.type = VoxelType::float64;
  DataShare share{file.grid.shape, file.layers, voxel_bytes(stored.type)};
  share.shape[2] /= files;
  if (share.slice_values() * share.value_bytes > max_slice_bytes) {
    refuse_file(file.path, fmt::format("a slice of all layers has more than {} bytes", max_slice_bytes),
                "export the segments as one label map");
  }
  for (const fs::path& data : stored.files) check_stored_size(stored, data, share);
  file.read = [stored = std::move(stored), share](VoxelRange /*wanted*/, const SliceSink& sink) {
    read_shares(stored, share, sink);
  };
}

}  // namespace endorange
