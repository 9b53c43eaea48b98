#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>

namespace endorange {

/// `deflate` stands for both gzip and zlib.
enum class Packing { none, deflate, bzip2 };

/// gzip if the file starts as that does.
[[nodiscard]] Packing packing_of(const std::filesystem::path& file);

/// A file's bytes from `offset` on, unpacked. Its faults are InputErrors at the file's path.
class ByteStream {
 public:
  ByteStream(std::filesystem::path file, std::uint64_t offset, Packing packing);

  /// These two return how many bytes there were: fewer than asked for only at the end.
  std::size_t read(std::span<char> into);
  std::uint64_t skip(std::uint64_t bytes);

  /// From `offset` to the file's end, before unpacking.
  [[nodiscard]] std::uint64_t stored_bytes() const { return stored_bytes_; }

 private:
  std::filesystem::path file_;
  std::ifstream stream_;
  std::uint64_t stored_bytes_ = 0;
  std::function<std::streamsize(std::istream&, std::span<char>)> unpack_;  ///< Gives -1 at the end.
};

}  // namespace endorange
