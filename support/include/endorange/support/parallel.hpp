#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

namespace endorange {

/// Calls `work(i)` for each i below `count`, on OpenMP's threads. After an exception no more work is
/// started, and the exception is thrown again here.
template <class Work>
void parallel_for(std::size_t count, const Work& work) {
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < count; ++i) {
    if (failed) continue;
    try {
      work(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace endorange
