#include <fmt/format.h>

#include <algorithm>

#include "endorange/nlos/evaluation.hpp"
#include "endorange/support/random_choice.hpp"
#include "endorange/support/table_cells.hpp"

namespace endorange {

RowGroups deal_folds(const RowGroups& groups, std::span<const std::uint8_t> nlos, std::size_t count,
                     std::uint64_t seed) {
  const bool by_row = groups.names.empty();
  if (!by_row && groups.names.size() <= count) return groups;
  const auto group_of = [&](std::size_t row) { return by_row ? row : groups.of_row[row]; };
  const auto nlos_rows = static_cast<double>(std::ranges::count(nlos, 1));
  const std::array class_rows{static_cast<double>(nlos.size()) - nlos_rows, nlos_rows};
  using Shares = std::array<double, 2>;  // Of all LOS rows, and of all NLOS rows.
  std::vector<Shares> group_shares(by_row ? nlos.size() : groups.names.size());
  for (std::size_t row = 0; row < nlos.size(); ++row)
    group_shares[group_of(row)].at(nlos[row]) += 1 / class_rows.at(nlos[row]);

  std::vector<std::size_t> order = indices_below(group_shares.size());
  RandomEngine random = random_stream(seed, {});
  shuffle_portably(order, random);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t group) {
    return group_shares[group][0] + group_shares[group][1];
  });
  std::vector<Shares> fold_shares(std::min(count, order.size()));
  std::vector<std::uint32_t> fold_of_group(order.size());
  for (const std::size_t group : order) {
    const Shares& added = group_shares[group];
    const auto neediest = std::ranges::min_element(fold_shares, {}, [&](const Shares& held) {
      return std::pair(held[0] * added[0] + held[1] * added[1], held[0] + held[1]);
    });
    *neediest = {(*neediest)[0] + added[0], (*neediest)[1] + added[1]};
    fold_of_group[group] = static_cast<std::uint32_t>(neediest - fold_shares.begin());
  }
  RowGroups folds;
  for (std::size_t fold = 1; fold <= fold_shares.size(); ++fold) folds.names.push_back(std::to_string(fold));
  for (std::size_t row = 0; row < nlos.size(); ++row) folds.of_row.push_back(fold_of_group[group_of(row)]);
  return folds;
}

std::vector<FoldSplit> cross_validation(const RowGroups& folds, std::span<const std::uint8_t> nlos,
                                        const std::string& place, const std::string& remedy) {
  if (folds.names.size() < 2 || folds.names.size() > max_folds) {
    throw InputError(place,
                     fmt::format("this gives {} fold{}, and there must be 2 to {}", folds.names.size(),
                                 folds.names.size() == 1 ? "" : "s", max_folds),
                     remedy);
  }
  for (const std::uint8_t label : {0, 1}) {
    const std::uint32_t first = folds.of_row[std::ranges::find(nlos, label) - nlos.begin()];
    bool elsewhere = false;
    for (std::size_t row = 0; row < nlos.size(); ++row)
      elsewhere = elsewhere || (nlos[row] == label && folds.of_row[row] != first);
    if (elsewhere) continue;
    throw InputError(
        place,
        fmt::format("all {} rows are in fold {}, so the model that is tested on it would see one class only",
                    label == 1 ? "NLOS" : "LOS", shown_cell(folds.names[first])),
        remedy);
  }
  std::vector<FoldSplit> splits;
  for (std::uint32_t fold = 0; fold < folds.names.size(); ++fold)
    splits.push_back({folds.names[fold], {fold}});
  return splits;
}

}  // namespace endorange
