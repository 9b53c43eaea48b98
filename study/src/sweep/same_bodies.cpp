#include "sweep/same_bodies.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

/// Compares points that differ only in this key. A population has none, so there all members are compared.
bool varies_in_vain(const ParameterSweep& sweep, std::size_t key,
                    const std::vector<std::string>& fingerprints) {
  std::map<std::vector<std::string>, std::pair<std::string, std::size_t>> first_by_others;
  bool varies = false;
  for (std::size_t index = 0; index < sweep.size(); ++index) {
    std::vector<std::string> others = sweep.point(index).values;
    const std::string value = std::exchange(others[key], "");
    if (sweep.is_population()) others.clear();
    const auto& [first_value, first] = first_by_others.try_emplace(others, value, index).first->second;
    if (fingerprints[first] != fingerprints[index]) return false;
    varies |= first_value != value;
  }
  return varies;
}

}  // namespace

void refuse_same_bodies(const ParameterSweep& sweep, const std::vector<std::string>& fingerprints) {
  if (std::ranges::any_of(fingerprints, [](const std::string& own) { return own.empty(); })) return;
  std::vector<Fault> faults;
  for (std::size_t key = 0; key < sweep.keys().size(); ++key) {
    const std::string& path = sweep.keys()[key];
    if (!path.starts_with("body.") && !path.starts_with("tissues.")) continue;
    if (!varies_in_vain(sweep, key, fingerprints)) continue;
    faults.push_back({path, "this would have no effect: all its values give the same fields",
                      "give it one value; `endorange phantom` shows what lies in the simulated box"});
  }
  throw_if_any(std::move(faults));
}

}  // namespace endorange
