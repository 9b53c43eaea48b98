#include "models/bins.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace endorange {
namespace {

/// Puts the values of ranks `first` to `last` tenths where sorting would, in less time.
void place_deciles(std::vector<double>& values, std::size_t first, std::size_t last) {
  if (first > last) return;
  const auto at = [&](std::size_t tenth) {
    return values.begin() + static_cast<std::ptrdiff_t>(tenth * values.size() / max_bins);
  };
  const std::size_t middle = (first + last) / 2;
  const auto begin = first == 1 ? values.begin() : at(first - 1) + 1;
  if (begin <= at(middle) && at(middle) < at(last + 1)) std::nth_element(begin, at(middle), at(last + 1));
  place_deciles(values, first, middle - 1);
  place_deciles(values, middle + 1, last);
}

std::vector<double> equal_frequency_cuts(std::vector<double> values) {
  const double highest = *std::ranges::max_element(values);
  place_deciles(values, 1, max_bins - 1);
  std::vector<double> cuts;
  for (std::size_t tenth = 1; tenth < max_bins; ++tenth) {
    const double cut = values[tenth * values.size() / max_bins];
    if (cut < highest && (cuts.empty() || cut > cuts.back())) cuts.push_back(cut);
  }
  if (!cuts.empty()) return cuts;
  // Over nine tenths are the highest value. The rest may well be the rare class.
  std::erase(values, highest);
  return {values.empty() ? highest : *std::ranges::max_element(values)};
}

}  // namespace

std::vector<BinnedFeature> binned_features(const Links& links) {
  std::vector<BinnedFeature> features(links.width());
  std::vector<double> column(links.rows());
  for (std::size_t i = 0; i < features.size(); ++i) {
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = links.at(row, i);
    BinnedFeature& feature = features[i];
    feature.cuts = equal_frequency_cuts(column);
    feature.bin_of_row.resize(column.size());
    std::ranges::transform(column, feature.bin_of_row.begin(), [&](double value) {
      return static_cast<std::uint8_t>(bin_among(feature.cuts, value));
    });
  }
  return features;
}

double mutual_information(std::span<const std::uint8_t> first, std::span<const std::uint8_t> second) {
  std::array<std::array<std::uint32_t, max_bins>, max_bins> joint{};
  for (std::size_t row = 0; row < first.size(); ++row) ++joint[first[row]][second[row]];
  std::array<double, max_bins> first_counts{};
  std::array<double, max_bins> second_counts{};
  for (std::size_t a = 0; a < max_bins; ++a) {
    for (std::size_t b = 0; b < max_bins; ++b) {
      first_counts[a] += joint[a][b];
      second_counts[b] += joint[a][b];
    }
  }
  const auto rows = static_cast<double>(first.size());
  double sum = 0;
  for (std::size_t a = 0; a < max_bins; ++a) {
    for (std::size_t b = 0; b < max_bins; ++b) {
      if (joint[a][b] > 0)
        sum += joint[a][b] * std::log(joint[a][b] * rows / (first_counts[a] * second_counts[b]));
    }
  }
  return std::max(sum / rows, 0.0);
}

std::vector<std::string> mrmr_features(const Links& links, std::size_t count) {
  const std::vector<BinnedFeature> features = binned_features(links);
  std::vector<double> relevance(features.size());
  for (std::size_t i = 0; i < features.size(); ++i)
    relevance[i] = mutual_information(features[i].bin_of_row, links.nlos);
  std::vector<double> redundancy(features.size());
  std::vector<bool> picked(features.size());
  for (std::size_t round = 0; round < count; ++round) {
    const auto merit = [&](std::size_t i) {
      return relevance[i] - redundancy[i] / static_cast<double>(std::max<std::size_t>(round, 1));
    };
    std::size_t best = features.size();
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (!picked[i] && (best == features.size() || merit(i) > merit(best))) best = i;
    }
    picked[best] = true;
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (!picked[i]) redundancy[i] += mutual_information(features[i].bin_of_row, features[best].bin_of_row);
    }
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (picked[i]) names.push_back(links.features[i]);
  }
  return names;
}

}  // namespace endorange
