#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "endorange/nlos/radio_features.hpp"
#include "endorange/support/table_cells.hpp"
#include "models/models.hpp"

namespace endorange {
namespace {

double power_difference(std::span<const double> row, std::span<const double> signs) {
  double sum = 0;
  for (std::size_t i = 0; i < signs.size(); ++i) sum += signs[i] * row[i];
  return sum;
}

/// The total power is the greater on average. Data sets do not agree on the two powers' order or names, nor
/// on the sign of their difference.
std::vector<double> power_signs(const Links& links) {
  std::vector<double> signs{1, -1};
  signs.resize(links.width());
  double excess = 0;
  for (std::size_t row = 0; row < links.rows(); ++row)
    excess += power_difference(std::span(links.values).subspan(row * links.width()), signs);
  for (double& sign : signs) sign = excess >= 0 ? sign : -sign;
  return signs;
}

/// Times and ranges have differences too.
bool names_power_difference(const std::string& key) {
  const auto has = [&key](const char* part) { return key.find(part) != std::string::npos; };
  return key == "tpfpp" || key == "diff" || key == "difference" ||
         (has("diff") && std::ranges::any_of(std::array{"pow", "pwr", "fp", "rss", "db"}, has));
}

/// The lowest threshold with the fewest errors, halfway between two rows.
double best_threshold_db(const Links& links, std::span<const double> signs) {
  std::vector<std::pair<double, bool>> rows(links.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = {power_difference(std::span(links.values).subspan(row * links.width()), signs),
                 links.nlos[row] != 0};
  }
  std::ranges::sort(rows, {}, &std::pair<double, bool>::first);
  double best_db = rows.front().first - 1;
  std::ptrdiff_t gain = 0;  // Over calling every row NLOS.
  std::ptrdiff_t best_gain = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    gain += rows[i].second ? -1 : 1;
    const double next_db = i + 1 < rows.size() ? rows[i + 1].first : rows[i].first + 2;
    if (next_db == rows[i].first || gain <= best_gain) continue;
    best_gain = gain;
    best_db = (rows[i].first + next_db) / 2;
  }
  return best_db;
}

class ThresholdScorer : public LinkScorer {
 public:
  explicit ThresholdScorer(const StoredArrays& stored)
      : signs_(stored.get("signs", stored.width)), threshold_db_(stored.number("threshold_db")) {}

  void score(std::span<const double> values, std::span<double> scores) const override {
    for (std::size_t row = 0; row < scores.size(); ++row) {
      scores[row] = power_difference(values.subspan(row * signs_.size()), signs_) - threshold_db_;
    }
  }

 private:
  std::vector<double> signs_;
  double threshold_db_;
};

}  // namespace

std::vector<std::string> threshold_features(const std::vector<std::string>& features) {
  std::vector<std::string> differences;
  std::vector<std::string> powers;
  for (const std::string& name : features) {
    const std::string key = name_key(name);
    if (names_power_difference(key)) differences.push_back(name);
    if (key == "tp" || key == "fpp" || key == name_key(total_power_name) ||
        key == name_key(first_path_power_name)) {
      powers.push_back(name);
    }
  }
  if (powers.size() == 2) return powers;
  if (differences.size() == 1) return differences;
  if (features.size() <= 2) return features;
  throw InputError(
      "--model threshold",
      fmt::format("it takes the total and the first-path power, or their difference, and it is not "
                  "clear which those are among {}",
                  fmt::join(features, ", ")),
      "name them with --powers A,B");
}

ModelArrays train_threshold(const Links& links, const ClassifierSettings& settings) {
  const std::vector<double> signs = power_signs(links);
  return {
      {"signs", signs},
      {"threshold_db", {settings.threshold_db ? *settings.threshold_db : best_threshold_db(links, signs)}}};
}

ScorerPointer threshold_scorer(const StoredArrays& stored) {
  return std::make_unique<ThresholdScorer>(stored);
}

}  // namespace endorange
