#include "machine/gpu_deal.hpp"

#include <map>

namespace endorange {

std::vector<DealtGpu> deal_gpus(const std::vector<std::vector<std::string>>& seen, int rank) {
  std::map<std::vector<std::string>, std::size_t> seeing, served;
  for (const std::vector<std::string>& gpus : seen) ++seeing[gpus];
  std::map<std::string, std::size_t> users;
  std::vector<DealtGpu> own;
  for (int taker = 0; taker < std::ssize(seen); ++taker) {
    const std::vector<std::string>& gpus = seen[taker];
    for (std::size_t number = served[gpus]++ % gpus.size(); number < gpus.size(); number += seeing[gpus]) {
      ++users[gpus[number]];
      if (taker == rank) own.push_back({.number = number});
    }
  }
  for (DealtGpu& gpu : own) gpu.sharing = users[seen[rank][gpu.number]];
  return own;
}

}  // namespace endorange
