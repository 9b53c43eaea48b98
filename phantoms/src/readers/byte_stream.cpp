#include "readers/byte_stream.hpp"

#include <algorithm>
#include <array>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/zlib.hpp>
#include <vector>

#include "readers/formats.hpp"

namespace endorange {
namespace {

namespace io = boost::iostreams;

constexpr std::streamsize stream_buffer_bytes = 65'536;

/// With no buffer behind it, so that it looks beyond a member's end only if more is asked for.
template <class Filter>
auto unpacker(Filter filter) {
  return [filter](std::istream& packed, std::span<char> into) mutable {
    return filter.read(packed, into.data(), std::ssize(into));
  };
}

}  // namespace

Packing packing_of(const std::filesystem::path& file) {
  std::array<char, 3> start{};
  ByteStream(file, 0, Packing::none).read(start);
  return start == std::array{'\x1f', '\x8b', '\x08'} ? Packing::deflate : Packing::none;
}

ByteStream::ByteStream(std::filesystem::path file, std::uint64_t offset, Packing packing)
    : file_(std::move(file)) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file_, error)) {
    refuse_file(file_, "there is no such file", "check the path, and keep a header and its data together");
  }
  const std::uint64_t bytes = std::filesystem::file_size(file_, error);
  stream_.open(file_, std::ios::binary);
  if (error || !stream_) refuse_file(file_, "the file cannot be read", "check its permissions");
  stream_.seekg(static_cast<std::streamoff>(std::min(offset, bytes)));
  stored_bytes_ = bytes - std::min(offset, bytes);
  const int window = io::zlib::default_window_bits;
  if (packing == Packing::bzip2) {
    unpack_ = unpacker(io::bzip2_decompressor(false, stream_buffer_bytes));
  } else if (packing == Packing::deflate && stream_.peek() == io::gzip::magic::id1) {
    unpack_ = unpacker(io::gzip_decompressor(window, stream_buffer_bytes));
  } else if (packing == Packing::deflate) {
    unpack_ = unpacker(io::zlib_decompressor(window, stream_buffer_bytes));
  }
}

std::size_t ByteStream::read(std::span<char> into) {
  if (!unpack_) return static_cast<std::size_t>(stream_.read(into.data(), std::ssize(into)).gcount());
  try {
    return static_cast<std::size_t>(std::max<std::streamsize>(0, unpack_(stream_, into)));
  } catch (const io::gzip_error& error) {
    if (error.error() == io::gzip::bad_header) return 0;  // Padding follows the last member.
  } catch (const io::bzip2_error& error) {
    if (error.error() == io::bzip2::data_error_magic) return 0;
  } catch (const io::zlib_error&) {
    // As below.
  }
  refuse_file(file_, "the compressed data are damaged, or the file is cut short");
}

std::uint64_t ByteStream::skip(std::uint64_t bytes) {
  std::vector<char> scrap(std::min<std::uint64_t>(bytes, stream_buffer_bytes));
  std::uint64_t skipped = 0;
  while (skipped < bytes) {
    const std::size_t got =
        read(std::span(scrap).first(std::min<std::uint64_t>(scrap.size(), bytes - skipped)));
    if (got == 0) break;
    skipped += got;
  }
  return skipped;
}

}  // namespace endorange
