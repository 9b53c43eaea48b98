#include "cpu/cache_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <fstream>

namespace endorange {

CacheShare cache_share(int threads) {
  constexpr double kibibyte = 1024, usual_bytes = 4e6;
  CacheShare share;
  // Linux lists each cache of a core, with a mask of the cores that share it.
  for (int cache = 0;; ++cache) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/", cache);
    double size_kib = 0;
    if (!(std::ifstream(folder + "size") >> size_kib))
      return share.bytes > 0 ? share : CacheShare{usual_bytes};
    std::ifstream mask(folder + "shared_cpu_map");
    int sharers = 0;
    for (unsigned word = 0; mask >> std::hex >> word; mask.ignore()) sharers += std::popcount(word);
    share.bytes += size_kib * kibibyte / std::clamp(sharers, 1, threads);
    if (int level = 0; std::ifstream(folder + "level") >> level && level <= 2) share.own_bytes = share.bytes;
  }
}

}  // namespace endorange
