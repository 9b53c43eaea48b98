#include "endorange/support/sectioned_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <system_error>

#include "endorange/support/files.hpp"
#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

constexpr std::uint64_t sections_signature = 0x676e'6172'6f64'6e65;  // "endorang"
constexpr std::uint64_t sections_format_version = 1;
constexpr std::size_t words_before_index = 3;

std::uint64_t index_bytes(std::uint64_t sections) {
  return (words_before_index + 2 * sections + 1) * sizeof(std::uint64_t);
}

/// Network file systems lose writes if two machines share a page.
std::uint64_t next_page_start(std::uint64_t at) {
  constexpr std::uint64_t page_bytes = 4096;
  return (at + page_bytes - 1) / page_bytes * page_bytes;
}

std::uint64_t crc_of(std::span<const std::byte> bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// One rank's hold on a file that others write to as well. It keeps its first error for later.
class SharedOutput {
 public:
  explicit SharedOutput(const std::string& file)
      : descriptor_(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)),
        error_(descriptor_ < 0 ? errno : 0) {}
  SharedOutput(const SharedOutput&) = delete;
  SharedOutput& operator=(const SharedOutput&) = delete;
  ~SharedOutput() { ::close(descriptor_); }

  void write(std::uint64_t at, std::span<const std::byte> bytes) {
    while (error_ == 0 && !bytes.empty()) {
      if (const auto written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(at));
          written >= 0) {
        bytes = bytes.subspan(written);
        at += written;
      } else if (errno != EINTR) {
        error_ = errno;
      }
    }
  }

  /// Returns the error number, or 0 once all is on disk.
  int finish() { return error_ == 0 && ::fsync(descriptor_) != 0 ? errno : error_.load(); }

 private:
  int descriptor_;
  std::atomic<int> error_;
};

/// Returns the error number of a rank that failed, or 0.
int write_own_sections(const std::string& file, const FileSections& own, const Ranks& ranks) {
  const std::size_t count = own.bytes.size();
  std::vector<std::uint64_t> bytes = own.bytes, starts, checksums(count);
  ranks.merge(std::as_writable_bytes(std::span(bytes)));
  for (std::uint64_t end = index_bytes(count); starts.size() < count;
       end = starts.back() + bytes[starts.size() - 1]) {
    starts.push_back(next_page_start(end));
  }
  SharedOutput output(file);
  parallel_for(count, [&](std::size_t section) {
    if (own.bytes[section] == 0) return;
    std::vector<std::byte> content(bytes[section]);
    own.fill(section, content);
    checksums[section] = crc_of(content);
    output.write(starts[section], content);
  });
  ranks.merge(std::as_writable_bytes(std::span(checksums)));
  if (ranks.is_first()) {
    std::vector<std::uint64_t> index{sections_signature, sections_format_version, count};
    for (std::size_t section = 0; section < count; ++section)
      index.insert(index.end(), {bytes[section], checksums[section]});
    index.push_back(crc_of(std::as_bytes(std::span(index))));
    output.write(0, std::as_bytes(std::span(index)));
  }
  std::vector<int> errors(ranks.count());
  errors[ranks.rank()] = output.finish();
  ranks.merge(std::as_writable_bytes(std::span(errors)));
  return std::ranges::max(errors);
}

std::uint64_t word_at(std::span<const std::byte> bytes, std::size_t position) {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[position * sizeof word], sizeof word);
  return word;
}

}  // namespace

void write_sectioned_file(const std::filesystem::path& file, const FileSections& sections,
                          const Ranks& ranks) {
  if (!ranks.is_first()) {
    write_own_sections(ranks.broadcast({}), sections, ranks);
    return;
  }
  write_atomically(file, [&](const std::filesystem::path& partial) {
    if (const int error =
            write_own_sections(ranks.broadcast(std::filesystem::absolute(partial)), sections, ranks)) {
      throw std::system_error(error, std::generic_category(), "cannot write " + file.string());
    }
  });
}

SectionedFile::SectionedFile(std::filesystem::path file)
    : file_(std::move(file)), file_bytes_(std::filesystem::file_size(file_)) {
  const auto opening = read_bytes(0, index_bytes(0));
  if (word_at(opening, 0) != sections_signature) throw std::runtime_error("it is another kind of file");
  if (word_at(opening, 1) != sections_format_version) {
    throw std::runtime_error(fmt::format("it has format_version {}, and this program reads {}",
                                         word_at(opening, 1), sections_format_version));
  }
  const std::uint64_t count = std::min(word_at(opening, 2), file_bytes_);
  const auto index = read_bytes(0, index_bytes(count));
  if (word_at(index, words_before_index + 2 * count) !=
      crc_of(std::span(index).first(index.size() - sizeof(std::uint64_t)))) {
    throw std::runtime_error("its index is damaged");
  }
  std::uint64_t end = index.size();
  for (std::size_t at = words_before_index; sections_.size() < count; at += 2) {
    sections_.push_back({next_page_start(end), word_at(index, at), word_at(index, at + 1)});
    end = sections_.back().start + sections_.back().bytes;
  }
  if (end > file_bytes_) throw std::runtime_error("it is cut short");
}

std::vector<std::byte> SectionedFile::read_bytes(std::uint64_t start, std::uint64_t count) const {
  if (count > file_bytes_) throw std::runtime_error("it is cut short");
  std::vector<std::byte> bytes(count);
  std::ifstream stream(file_, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(start));
  if (!stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(count))) {
    if (stream.eof()) throw std::runtime_error("it is cut short");
    throw std::system_error(errno, std::generic_category(), "cannot read " + file_.string());
  }
  return bytes;
}

std::vector<std::byte> SectionedFile::read(std::size_t section) const {
  const Section& found = sections_.at(section);
  std::vector<std::byte> content = read_bytes(found.start, found.bytes);
  if (crc_of(content) != found.checksum) throw std::runtime_error("its content is damaged");
  return content;
}

}  // namespace endorange
