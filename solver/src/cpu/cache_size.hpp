#pragma once

namespace endorange {

/// One thread's share of the processor's data caches.
struct CacheShare {
  double bytes = 0;
  double own_bytes = 0;  ///< Of the first two levels.
};

/// If `threads` run on this machine.
[[nodiscard]] CacheShare cache_share(int threads);

}  // namespace endorange
