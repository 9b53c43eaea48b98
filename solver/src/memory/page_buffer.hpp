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

  /// A page lands on the memory node of the thread that first writes to it. A tile sweeps all planes, so no
  /// page is one thread's; dealing them out in turn loads all nodes alike, wherever the tiles are.
  void spread_over_memory_nodes() const {
    constexpr std::size_t small_page_bytes = 4096, huge_page_bytes = 512 * small_page_bytes;
#pragma omp parallel for schedule(static, huge_page_bytes / small_page_bytes)
    for (std::size_t at = 0; at < bytes_; at += small_page_bytes) static_cast<char*>(pages_)[at] = 0;
  }

 private:
  std::size_t bytes_;
  void* pages_;
};

}  // namespace endorange
