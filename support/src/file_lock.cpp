#include "endorange/support/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <utility>

namespace endorange {
namespace {

/// fcntl's locks are those that NFS and Lustre pass on to their servers. Returns 0 or the error.
int lock_whole_file(int descriptor, short type, int command) {
  struct flock whole {};
  whole.l_type = type;
  return ::fcntl(descriptor, command, &whole) == 0 ? 0 : errno;
}

bool means_no_locks(int error) { return error == ENOSYS || error == ENOLCK || error == EOPNOTSUPP; }

/// The former holder removes the file, so a lock on it is worth nothing unless it still has its name.
bool still_has_name(int descriptor, const std::filesystem::path& file) {
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor, &opened) == 0 && ::stat(file.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

std::string this_process_text() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return fmt::format("{}, process {}", host.data(), ::getpid());
}

}  // namespace

FileLock::FileLock(std::filesystem::path file, int descriptor)
    : file_(std::move(file)), descriptor_(descriptor) {}

FileLock::FileLock(FileLock&& other) noexcept
    : file_(std::move(other.file_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      abandoned_(other.abandoned_) {}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  const int error = lock_whole_file(descriptor_, F_WRLCK, F_OFD_SETLK);  // Fails while others share it.
  if (error == 0 || means_no_locks(error)) ::unlink(file_.c_str());
  ::close(descriptor_);
}

std::optional<FileLock> FileLock::acquire(const std::filesystem::path& file, short type, int command) {
  constexpr mode_t anyone = 0666;  // As far as the umask allows.
  for (;;) {
    const int descriptor = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, anyone);
    if (descriptor < 0)
      throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
    const int error = lock_whole_file(descriptor, type, command);
    if (means_no_locks(error)) return FileLock(file, descriptor);
    if (error == 0 && still_has_name(descriptor, file)) {
      FileLock lock(file, descriptor);
      if (type == F_RDLCK) return lock;
      lock.abandoned_ = ::lseek(descriptor, 0, SEEK_END) > 0;
      const std::string holder = this_process_text() + '\0';
      // It only informs, so a full disk may drop it.
      [[maybe_unused]] const auto written = ::pwrite(descriptor, holder.data(), holder.size(), 0);
      return lock;
    }
    ::close(descriptor);
    if (error == EAGAIN || error == EACCES) return std::nullopt;
    if (error != 0 && error != EINTR && error != ESTALE) {
      throw std::system_error(error, std::generic_category(), "cannot lock " + file.string());
    }
  }
}

std::optional<FileLock> FileLock::try_take(const std::filesystem::path& file) {
  return acquire(file, F_WRLCK, F_OFD_SETLK);
}

FileLock FileLock::take(const std::filesystem::path& file) {
  return acquire(file, F_WRLCK, F_OFD_SETLKW).value();
}

FileLock FileLock::share(const std::filesystem::path& file) {
  return acquire(file, F_RDLCK, F_OFD_SETLKW).value();
}

std::optional<std::string> FileLock::holder(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  struct flock obstacle {};
  obstacle.l_type = F_WRLCK;
  const bool is_held = ::fcntl(descriptor, F_OFD_GETLK, &obstacle) == 0 && obstacle.l_type != F_UNLCK;
  std::array<char, 320> text{};
  const bool has_text = ::read(descriptor, text.data(), text.size() - 1) > 0;
  ::close(descriptor);
  if (!is_held) return std::nullopt;
  return has_text ? text.data() : "";
}

}  // namespace endorange
