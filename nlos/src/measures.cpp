#include <algorithm>

#include "endorange/nlos/evaluation.hpp"
#include "endorange/support/random_choice.hpp"

namespace endorange {
namespace {

std::optional<double> share_of_rows(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

/// What each NLOS row counts for.
double nlos_row_weight(const Confusion& confusion, std::optional<double> ratio) {
  if (!ratio || confusion.los_rows() == 0 || confusion.nlos_rows() == 0) return 1;
  return *ratio * confusion.los_rows() / confusion.nlos_rows();
}

}  // namespace

std::optional<double> Confusion::los_recall() const { return share_of_rows(true_los, los_rows()); }
std::optional<double> Confusion::nlos_recall() const { return share_of_rows(true_nlos, nlos_rows()); }

std::optional<double> Confusion::balanced_accuracy() const {
  if (!los_recall() || !nlos_recall()) return std::nullopt;
  return (*los_recall() + *nlos_recall()) / 2;
}

double Confusion::accuracy(std::optional<double> ratio) const {
  const double weight = nlos_row_weight(*this, ratio);
  return (true_los + weight * true_nlos) / (los_rows() + weight * nlos_rows());
}

std::optional<double> Confusion::precision(std::optional<double> ratio) const {
  const double weight = nlos_row_weight(*this, ratio);
  return share_of_rows(weight * true_nlos, weight * true_nlos + false_nlos);
}

double Confusion::majority_accuracy(std::optional<double> ratio) const {
  const double always_los = Confusion{.true_los = los_rows(), .false_los = nlos_rows()}.accuracy(ratio);
  return std::max(always_los, 1 - always_los);
}

std::optional<RocCurve> roc_curve(std::span<const double> scores, std::span<const std::uint8_t> nlos) {
  const auto nlos_rows = static_cast<std::size_t>(std::ranges::count(nlos, 1));
  const std::size_t los_rows = nlos.size() - nlos_rows;
  if (nlos_rows == 0 || los_rows == 0) return std::nullopt;
  std::vector<std::size_t> order = indices_below(scores.size());
  std::ranges::sort(order, std::greater{}, [&](std::size_t row) { return scores[row]; });
  RocCurve curve;
  curve.nlos_recall.fill(1);
  std::array<std::size_t, 2> passed{};  // LOS and NLOS rows above the threshold.
  std::array<std::size_t, 2> before{};
  std::size_t step = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    ++passed.at(nlos[order[i]]);
    if (i + 1 < order.size() && scores[order[i + 1]] == scores[order[i]]) continue;
    const auto width = static_cast<double>(passed[0] - before[0]);
    const auto rise = static_cast<double>(passed[1] - before[1]);
    curve.area += width * (before[1] + rise / 2);
    for (; step * los_rows < passed[0] * RocCurve::steps; ++step) {
      const double along = (static_cast<double>(step * los_rows) / RocCurve::steps - before[0]) / width;
      curve.nlos_recall.at(step) = (before[1] + along * rise) / nlos_rows;
    }
    before = passed;
  }
  curve.area /= static_cast<double>(los_rows) * nlos_rows;
  return curve;
}

}  // namespace endorange
