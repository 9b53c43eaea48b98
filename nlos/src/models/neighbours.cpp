// k nearest neighbours, through a k-d tree whose leaves are blocks of points.

#include <algorithm>

#include "endorange/support/random_choice.hpp"
#include "models/models.hpp"
#include "models/point_blocks.hpp"

namespace endorange {
namespace {

class NeighboursScorer : public LinkScorer {
 public:
  explicit NeighboursScorer(const StoredArrays& stored) : width_(stored.width) {
    const std::vector<double>& labels = stored.get("nlos");
    const std::vector<double>& points = stored.get("points", labels.size() * width_);
    neighbours_ = StoredArrays::whole("neighbours", stored.number("neighbours"), 1, labels.size());
    std::vector<std::size_t> order = indices_below(labels.size());
    // Among equally near points the first found count, so the table's order must not favour a class.
    RandomEngine random = random_stream(0, {});
    shuffle_portably(order, random);
    cuts_.resize((order.size() + points_in_block - 1) / points_in_block);
    divide(points, order, 0, cuts_.size());
    blocks_ = point_blocks(points, width_, order);
    for (const std::size_t row : order) nlos_.push_back(labels[row] != 0);
  }

  void score(std::span<const double> values, std::span<double> scores) const override {
    Search search{.gaps = std::vector<float>(width_)};
    for (std::size_t row = 0; row < scores.size(); ++row) {
      search.point = &values[row * width_];
      search.nearest.assign(neighbours_, {std::numeric_limits<float>::infinity(), false});
      visit(search, 0, cuts_.size(), 0);
      const auto votes = std::ranges::count(search.nearest, true, &Neighbour::nlos);
      scores[row] = (2 * static_cast<double>(votes) - static_cast<double>(neighbours_)) /
                    (2 * static_cast<double>(neighbours_));
    }
  }

 private:
  /// Parts a run of blocks at its middle one, under whose number it is kept.
  struct Cut {
    std::size_t feature = 0;
    float value = 0;
  };
  struct Neighbour {
    float distance = 0;  ///< Squared.
    bool nlos = false;
  };
  struct Search {
    const double* point = nullptr;
    std::vector<float> gaps;           ///< Squared, from the point to the part being visited, by feature.
    std::vector<Neighbour> nearest{};  ///< A heap, with the farthest first.
  };

  [[nodiscard]] std::size_t widest_feature(std::span<const double> points,
                                           std::span<const std::size_t> rows) const {
    constexpr std::size_t sampled_rows = 48;
    std::vector<double> sums(width_);
    std::vector<double> squares(width_);
    double count = 0;
    for (std::size_t k = 0; k < rows.size(); k += rows.size() / sampled_rows + 1, ++count) {
      for (std::size_t i = 0; i < width_; ++i) {
        const double value = points[rows[k] * width_ + i];
        sums[i] += value;
        squares[i] += value * value;
      }
    }
    for (std::size_t i = 0; i < width_; ++i) squares[i] -= sums[i] * sums[i] / count;
    return std::ranges::max_element(squares) - squares.begin();
  }

  void divide(std::span<const double> points, std::span<std::size_t> rows, std::size_t first,
              std::size_t last) {
    if (last - first < 2) return;
    const std::size_t middle = (first + last) / 2;
    const std::size_t below = (middle - first) * points_in_block;
    const std::size_t feature = widest_feature(points, rows);
    const auto value_of = [&](std::size_t row) { return points[row * width_ + feature]; };
    std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(below), {}, value_of);
    cuts_[middle] = {feature, static_cast<float>(value_of(rows[below]))};
    divide(points, rows.first(below), first, middle);
    divide(points, rows.subspan(below), middle, last);
  }

  void visit_block(Search& search, std::size_t block) const {
    std::array<float, points_in_block> distances;
    std::vector<Neighbour>& nearest = search.nearest;
    const float least =
        squared_distances(&blocks_[block * points_in_block * width_], search.point, width_, distances.data());
    if (least >= nearest.front().distance) return;
    for (std::size_t k = 0; k < points_in_block; ++k) {
      if (distances[k] >= nearest.front().distance) continue;
      std::ranges::pop_heap(nearest, {}, &Neighbour::distance);
      nearest.back() = {distances[k], nlos_[block * points_in_block + k]};
      std::ranges::push_heap(nearest, {}, &Neighbour::distance);
    }
  }

  /// No point of these blocks is nearer than `bound`.
  void visit(Search& search, std::size_t first, std::size_t last, float bound) const {
    if (last - first == 1) return visit_block(search, first);
    const std::size_t middle = (first + last) / 2;
    const Cut& cut = cuts_[middle];
    const float gap = static_cast<float>(search.point[cut.feature]) - cut.value;
    visit(search, gap < 0 ? first : middle, gap < 0 ? middle : last, bound);
    const float outer_gap = search.gaps[cut.feature];
    const float far_bound = bound - outer_gap + gap * gap;
    if (far_bound >= search.nearest.front().distance) return;
    search.gaps[cut.feature] = gap * gap;
    visit(search, gap < 0 ? middle : first, gap < 0 ? last : middle, far_bound);
    search.gaps[cut.feature] = outer_gap;
  }

  std::size_t width_;
  std::size_t neighbours_ = 0;
  std::vector<Cut> cuts_;
  AlignedFloats blocks_;
  std::vector<bool> nlos_;
};

}  // namespace

ModelArrays train_neighbours(const Links& links, const ClassifierSettings& settings) {
  ModelArrays arrays{
      {"neighbours", {std::min<double>(settings.neighbours, static_cast<double>(links.rows()))}}};
  arrays["points"] = links.values;
  arrays["nlos"].assign(links.nlos.begin(), links.nlos.end());
  return arrays;
}

ScorerPointer neighbours_scorer(const StoredArrays& stored) {
  return std::make_unique<NeighboursScorer>(stored);
}

}  // namespace endorange
