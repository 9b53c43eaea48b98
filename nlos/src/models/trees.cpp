// Unpruned Gini trees, alone or as a random forest. Each feature is sorted once; a split then only parts the
// sorted lists.

#include <algorithm>
#include <cmath>

#include "endorange/support/parallel.hpp"
#include "endorange/support/random_choice.hpp"
#include "models/models.hpp"

namespace endorange {
namespace {

/// Rows above `value` go to node `low` + 1 and the others to `low`. A leaf has low = 0, and its share of NLOS
/// as the value. Numbers count from the tree's own root.
struct TreeNode {
  double value = 0;
  std::uint32_t feature = 0;
  std::uint32_t low = 0;
};

struct RankedRow {
  std::uint32_t row = 0;
  std::uint32_t rank = 0;  ///< The same for equal values.
};

using SortedFeatures = std::vector<std::vector<RankedRow>>;

SortedFeatures sort_features(const Links& links) {
  SortedFeatures features(links.width());
  parallel_for(features.size(), [&](std::size_t feature) {
    std::vector<std::pair<double, std::uint32_t>> values(links.rows());
    for (std::uint32_t row = 0; row < values.size(); ++row) values[row] = {links.at(row, feature), row};
    std::ranges::sort(values, {}, &std::pair<double, std::uint32_t>::first);
    std::uint32_t rank = 0;
    features[feature].reserve(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && values[i].first > values[i - 1].first) ++rank;
      features[feature].push_back({values[i].second, rank});
    }
  });
  return features;
}

/// A number of rows, and how many of them are NLOS.
struct ClassTally {
  std::uint32_t rows = 0;
  std::uint32_t nlos = 0;
};

class TreeGrower {
 public:
  TreeGrower(const Links& links, const SortedFeatures& sorted, bool bagged, RandomEngine& random)
      : links_(links),
        random_(random),
        tried_features_(bagged ? static_cast<std::size_t>(std::sqrt(links.width())) : links.width()),
        order_(indices_below(links.width())),
        drawn_(links.rows()),
        goes_low_(links.rows()),
        spare_(links.rows()) {
    for (std::size_t draw = 0; draw < links.rows(); ++draw) {
      const std::size_t row = bagged ? random_below(links.rows(), random) : draw;
      for (ClassTally* tally : {&drawn_[row], &root_}) {
        ++tally->rows;
        tally->nlos += links.nlos[row];
      }
    }
    for (const std::vector<RankedRow>& all : sorted) {
      std::size_t kept = 0;
      for (const RankedRow& entry : all) {
        spare_[kept] = entry;
        kept += drawn_[entry.row].rows > 0 ? 1 : 0;
      }
      lists_.emplace_back(spare_.data(), spare_.data() + kept);
    }
  }

  std::vector<TreeNode> grow() {
    std::vector<TreeNode> nodes(1);
    std::vector<Branch> waiting{{0, 0, lists_.front().size(), root_}};
    while (!waiting.empty()) {
      const Branch branch = waiting.back();
      waiting.pop_back();
      const ClassTally& all = branch.tally;
      const Division division = all.nlos == 0 || all.nlos == all.rows ? Division{} : best_division(branch);
      if (division.low.rows == 0) {
        nodes[branch.node].value = static_cast<double>(all.nlos) / all.rows;
        continue;
      }
      const auto low = static_cast<std::uint32_t>(nodes.size());
      nodes[branch.node] = {threshold(division), static_cast<std::uint32_t>(division.feature), low};
      nodes.resize(low + 2);
      part_lists(branch, division);
      waiting.push_back({low + 1,
                         division.middle,
                         branch.last,
                         {all.rows - division.low.rows, all.nlos - division.low.nlos}});
      waiting.push_back({low, branch.first, division.middle, division.low});
    }
    return nodes;
  }

 private:
  /// A node's rows lie from `first` to `last` in every list.
  struct Branch {
    std::uint32_t node = 0;
    std::size_t first = 0;
    std::size_t last = 0;
    ClassTally tally;
  };
  struct Division {
    double purity = -1;
    std::size_t feature = 0;
    std::size_t middle = 0;
    ClassTally low{};
  };

  void try_feature(const Branch& branch, std::size_t feature, Division& best) const {
    const std::vector<RankedRow>& list = lists_[feature];
    ClassTally low;
    for (std::size_t i = branch.first; i + 1 < branch.last; ++i) {
      low.rows += drawn_[list[i].row].rows;
      low.nlos += drawn_[list[i].row].nlos;
      // The Gini impurity is least where the sum of nlos² / rows over the two sides is greatest.
      const double high_rows = branch.tally.rows - low.rows;
      const double high_nlos = branch.tally.nlos - low.nlos;
      const double low_nlos = low.nlos;
      const double purity =
          (low_nlos * low_nlos * high_rows + high_nlos * high_nlos * low.rows) / (high_rows * low.rows);
      if (purity > best.purity && list[i].rank != list[i + 1].rank) best = {purity, feature, i + 1, low};
    }
  }

  /// Among a random choice of the features that vary here.
  Division best_division(const Branch& branch) {
    Division best;
    for (std::size_t i = 0, tried = 0; i < order_.size() && tried < tried_features_; ++i) {
      std::swap(order_[i], order_[i + random_below(order_.size() - i, random_)]);
      const std::vector<RankedRow>& list = lists_[order_[i]];
      if (list[branch.first].rank == list[branch.last - 1].rank) continue;
      try_feature(branch, order_[i], best);
      ++tried;
    }
    return best;
  }

  [[nodiscard]] double threshold(const Division& division) const {
    const std::vector<RankedRow>& list = lists_[division.feature];
    const double below = links_.at(list[division.middle - 1].row, division.feature);
    const double above = links_.at(list[division.middle].row, division.feature);
    const double halfway = (below + above) / 2;
    return halfway < above ? halfway : below;
  }

  void part_lists(const Branch& branch, const Division& division) {
    for (std::size_t i = branch.first; i < branch.last; ++i) {
      goes_low_[lists_[division.feature][i].row] = i < division.middle ? 1 : 0;
    }
    for (std::vector<RankedRow>& list : lists_) {
      RankedRow* low = &list[branch.first];
      RankedRow* high = spare_.data();
      for (const RankedRow entry : std::span(low, branch.last - branch.first)) {
        *low = *high = entry;  // Writing both spares a branch that cannot be predicted.
        low += goes_low_[entry.row];
        high += 1 - goes_low_[entry.row];
      }
      std::copy(spare_.data(), high, low);
    }
  }

  const Links& links_;
  RandomEngine& random_;
  std::size_t tried_features_;
  std::vector<std::size_t> order_;
  std::vector<ClassTally> drawn_;  ///< How often each row counts.
  ClassTally root_;
  SortedFeatures lists_;
  std::vector<std::uint8_t> goes_low_;
  std::vector<RankedRow> spare_;
};

class TreesScorer : public LinkScorer {
 public:
  explicit TreesScorer(const StoredArrays& stored) : width_(stored.width) {
    const std::vector<double>& values = stored.get("node_values");
    const std::vector<double>& features = stored.get("node_features", values.size());
    const std::vector<double>& lows = stored.get("node_lows", values.size());
    std::size_t at = 0;
    for (const double size : stored.get("tree_sizes")) {
      std::vector<TreeNode>& tree =
          trees_.emplace_back(StoredArrays::whole("tree_sizes", size, 1, values.size() - at));
      for (std::size_t i = 0; i < tree.size(); ++i, ++at) {
        // Children come after their parents, so every walk ends.
        const std::size_t low = lows[at] == 0
                                    ? 0
                                    : StoredArrays::whole("node_lows", lows[at], i + 1,
                                                          std::max<std::size_t>(tree.size(), 2) - 2);
        const std::size_t feature = StoredArrays::whole("node_features", features[at], 0, width_ - 1);
        tree[i] = {values[at], static_cast<std::uint32_t>(feature), static_cast<std::uint32_t>(low)};
      }
    }
  }

  void score(std::span<const double> values, std::span<double> scores) const override {
    constexpr std::size_t rows_in_cache = 2048;
    for (std::size_t first = 0; first < scores.size(); first += rows_in_cache) {
      const auto sums = scores.subspan(first, std::min(rows_in_cache, scores.size() - first));
      for (const std::vector<TreeNode>& tree : trees_) add_shares(tree, &values[first * width_], sums);
    }
    for (double& sum : scores) sum = sum / static_cast<double>(trees_.size()) - 0.5;
  }

 private:
  /// Takes all rows down one level at a time, so that no step waits for the one before.
  void add_shares(const std::vector<TreeNode>& tree, const double* values, std::span<double> sums) const {
    std::vector<std::uint32_t> nodes(sums.size());
    std::vector<std::size_t> walking = indices_below(tree.size() > 1 ? sums.size() : 0);
    while (!walking.empty()) {
      std::size_t kept = 0;
      for (const std::size_t row : walking) {
        const TreeNode& node = tree[nodes[row]];
        nodes[row] = node.low + (values[row * width_ + node.feature] > node.value ? 1 : 0);
        walking[kept] = row;
        kept += tree[nodes[row]].low != 0 ? 1 : 0;
      }
      walking.resize(kept);
    }
    for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += tree[nodes[row]].value;
  }

  std::size_t width_;
  std::vector<std::vector<TreeNode>> trees_;
};

}  // namespace

ModelArrays train_trees(const Links& links, const ClassifierSettings& settings) {
  const bool bagged = settings.kind == ClassifierKind::forest;
  const SortedFeatures sorted = sort_features(links);
  std::vector<std::vector<TreeNode>> trees(bagged ? settings.trees : 1);
  parallel_for(trees.size(), [&](std::size_t i) {
    RandomEngine random = random_stream(settings.seed, {i});
    trees[i] = TreeGrower(links, sorted, bagged, random).grow();
  });
  ModelArrays arrays;
  std::vector<double>& values = arrays["node_values"];
  std::vector<double>& features = arrays["node_features"];
  std::vector<double>& lows = arrays["node_lows"];
  for (const std::vector<TreeNode>& tree : trees) {
    arrays["tree_sizes"].push_back(static_cast<double>(tree.size()));
    for (const TreeNode& node : tree) {
      values.push_back(node.value);
      features.push_back(node.feature);
      lows.push_back(node.low);
    }
  }
  return arrays;
}

ScorerPointer trees_scorer(const StoredArrays& stored) { return std::make_unique<TreesScorer>(stored); }

}  // namespace endorange
