#include "endorange/simulation/device_choice.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>

#include "endorange/solver/devices.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/ranks.hpp"
#include "endorange/support/text.hpp"
#include "machine/gpu_deal.hpp"

namespace endorange {
namespace {

/// For each rank, the identities of the GPUs that it sees.
std::vector<std::vector<std::string>> gpus_of_all_ranks(const std::vector<std::string>& devices) {
  utsname machine{};
  uname(&machine);
  std::string own;
  for (const std::string& device : devices)
    own += fmt::format("{}/{} ", machine.nodename, gpu_identity(device));
  const std::vector<std::string> lists = Ranks::world().gather(own);
  std::vector<std::vector<std::string>> seen(lists.size());
  std::ranges::transform(lists, seen.begin(), [](const std::string& list) { return words_of(list); });
  return seen;
}

}  // namespace

double gpu_memory_bytes(const FieldPlanSummary& plan) {
  return gpu_memory_bytes(plan.grid_shape, static_cast<double>(plan.memory_bytes));
}

std::vector<std::string> choose_devices(const std::string& choice, double gpu_bytes) {
  std::vector<std::string> all = list_devices(choice), own;
  if (choice == "cpu") return all;
  for (const auto [number, sharing] : deal_gpus(gpus_of_all_ranks(all), Ranks::world().rank())) {
    const GpuFacts gpu = gpu_facts(all[number]);
    if (static_cast<double>(sharing) * gpu_bytes > gpu.free_bytes) {
      throw InputError(
          "--device " + choice,
          fmt::format("a run needs about {:.1f} GB of the GPU's memory, and {} ({}) has {:.1f} GB free{}",
                      gpu_bytes / 1e9, all[number], gpu.model, gpu.free_bytes / 1e9,
                      sharing > 1 ? fmt::format(" for {} ranks", sharing) : ""),
          "use larger cells, another GPU (cuda:N), or --device cpu");
    }
    own.push_back(all[number]);
  }
  return own;
}

void refuse_shared_gpu_grid(const std::string& place) {
  throw InputError(place, "a GPU holds a whole grid, so ranks cannot share one",
                   "let each rank or job make runs of its own, or use --device cpu");
}

}  // namespace endorange
