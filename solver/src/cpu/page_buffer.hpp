#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace endorange {

/// Zeroed floats straight from the kernel, on huge pages where it grants them: a tile touches hundreds of
/// rows, far more than the TLB covers with small pages.
class PageBuffer {
 public:
  explicit PageBuffer(std::size_t floats)
      : bytes_((floats + 1) * sizeof(float)),
        pages_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (pages_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
#ifdef MADV_HUGEPAGE
    madvise(pages_, bytes_, MADV_HUGEPAGE);
#endif
  }
  PageBuffer(const PageBuffer&) = delete;
  PageBuffer& operator=(const PageBuffer&) = delete;
  ~PageBuffer() { munmap(pages_, bytes_); }

  [[nodiscard]] float* data() const { return static_cast<float*>(pages_); }

 private:
  std::size_t bytes_;
  void* pages_;
};

}  // namespace endorange
