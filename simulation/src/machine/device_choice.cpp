#include "endorange/simulation/device_choice.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>

#include "endorange/solver/devices.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/ranks.hpp"

namespace endorange {
namespace {

std::size_t rank_within_machine() {
  utsname machine{};
  uname(&machine);
  const Ranks world = Ranks::world();
  const std::vector<std::string> names = world.gather(machine.nodename);
  return std::count(names.begin(), names.begin() + world.rank(), machine.nodename);
}

}  // namespace

double gpu_memory_bytes(const FieldPlanSummary& plan) {
  return gpu_memory_bytes(plan.grid_shape, static_cast<double>(plan.memory_bytes));
}

std::vector<std::string> choose_devices(const std::string& choice, double gpu_bytes) {
  std::vector<std::string> all = list_devices(choice), own;
  if (choice == "cpu") return all;
  for (std::size_t number = rank_within_machine() % all.size(); number < all.size();
       number += Ranks::on_this_machine()) {
    const GpuFacts gpu = gpu_facts(all[number]);
    const std::size_t sharing =
        1 + (std::max<std::size_t>(Ranks::on_this_machine(), number + 1) - number - 1) / all.size();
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
