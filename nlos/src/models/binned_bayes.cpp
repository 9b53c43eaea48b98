// Naive Bayes on binned features: plain, weighted, and weighted and fine-tuned (FT-WNB).

#include <algorithm>
#include <cmath>
#include <limits>

#include "endorange/support/random_choice.hpp"
#include "models/bins.hpp"
#include "models/models.hpp"

namespace endorange {
namespace {

/// Jiang and Zhang's: the sigmoid of a feature's relevance less its redundancy, each against its mean.
std::vector<double> attribute_weights(const std::vector<BinnedFeature>& features, const Links& links) {
  std::vector<double> relevance(features.size());
  std::vector<double> redundancy(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) {
    relevance[i] = mutual_information(features[i].bin_of_row, links.nlos);
    for (std::size_t k = 0; k < i; ++k) {
      const double shared = mutual_information(features[i].bin_of_row, features[k].bin_of_row);
      redundancy[i] += shared;
      redundancy[k] += shared;
    }
  }
  for (std::vector<double>* values : {&relevance, &redundancy}) {
    const double mean =
        std::accumulate(values->begin(), values->end(), 0.0) / static_cast<double>(values->size());
    for (double& value : *values) value = mean > 0 ? value / mean : 1;
  }
  std::vector<double> weights(features.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = 1 / (1 + std::exp(redundancy[i] - relevance[i]));
  return weights;
}

/// P(bin | class) for every bin of every feature, and what each bin adds to the log odds of NLOS.
class BayesTables {
 public:
  BayesTables(const std::vector<BinnedFeature>& features, const Links& links, std::vector<double> weights)
      : nlos_(links.nlos), weights_(std::move(weights)), entries_(links.values.size()) {
    const auto nlos_rows = static_cast<double>(links.nlos_rows());
    const std::array class_rows{static_cast<double>(links.rows()) - nlos_rows, nlos_rows};
    prior_ = std::log((class_rows[1] + 0.5) / (class_rows[0] + 0.5));
    for (std::size_t i = 0; i < features.size(); ++i) {
      const std::size_t first = probability_.size();
      const std::size_t bins = features[i].cuts.size() + 1;
      probability_.resize(first + bins);
      evidence_.resize(first + bins);
      for (std::size_t row = 0; row < links.rows(); ++row) {
        const std::size_t entry = first + features[i].bin_of_row[row];
        entries_[row * features.size() + i] = static_cast<std::uint32_t>(entry);
        ++probability_[entry][nlos_[row]];
      }
      for (std::size_t entry = first; entry < first + bins; ++entry) {
        for (const std::size_t label : {0, 1}) {
          probability_[entry][label] =
              (probability_[entry][label] + 1 / static_cast<double>(bins)) / (class_rows[label] + 1);
        }
        refresh(entry, i);
      }
    }
  }

  [[nodiscard]] double prior() const { return prior_; }
  [[nodiscard]] const std::vector<double>& evidence() const { return evidence_; }

  [[nodiscard]] std::size_t errors() const {
    std::size_t count = 0;
    for (std::size_t row = 0; row < nlos_.size(); ++row)
      count += (log_odds(row) > 0) != (nlos_[row] != 0) ? 1 : 0;
    return count;
  }

  /// Equations 4 to 7 of the FT-WNB paper. False, and no change, if the row is classified correctly.
  bool tune(std::size_t row) {
    constexpr double alpha = 2;
    constexpr double beta = 0.01;
    constexpr double least_probability = 1e-9;
    const double odds = log_odds(row);
    const std::size_t truth = nlos_[row];
    const std::size_t answer = odds > 0 ? 1 : 0;
    if (answer == truth) return false;
    const double step = beta * std::abs(std::tanh(odds / 2));  // The gap between the two posteriors.
    const auto entries = entries_of(row);
    double highest = 0;
    double lowest = std::numeric_limits<double>::infinity();
    for (const std::uint32_t entry : entries) {
      highest = std::max(highest, probability_[entry][truth]);
      lowest = std::min(lowest, probability_[entry][answer]);
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
      std::array<double, 2>& p = probability_[entries[i]];
      p[truth] = std::min(p[truth] + step * (alpha * highest - p[truth]), 1 / least_probability);
      p[answer] = std::max(p[answer] - step * (alpha * p[answer] - lowest), least_probability);
      refresh(entries[i], i);
    }
    return true;
  }

 private:
  [[nodiscard]] std::span<const std::uint32_t> entries_of(std::size_t row) const {
    return std::span(entries_).subspan(row * weights_.size(), weights_.size());
  }
  [[nodiscard]] double log_odds(std::size_t row) const {
    double sum = prior_;
    for (const std::uint32_t entry : entries_of(row)) sum += evidence_[entry];
    return sum;
  }
  void refresh(std::size_t entry, std::size_t feature) {
    evidence_[entry] = weights_[feature] * std::log(probability_[entry][1] / probability_[entry][0]);
  }

  std::span<const std::uint8_t> nlos_;
  std::vector<double> weights_;
  std::vector<std::uint32_t> entries_;  ///< Each row's bins, as positions in the two tables below.
  std::vector<std::array<double, 2>> probability_;
  std::vector<double> evidence_;
  double prior_ = 0;
};

/// The first table with the fewest training errors, the untuned one included.
std::vector<double> fine_tuned_evidence(BayesTables& tables, std::size_t rows, std::optional<int> samples) {
  constexpr int max_epochs = 50;
  // Knuth's multiplicative hash scatters the rows of a table that is sorted by class.
  std::vector<std::size_t> order = indices_below(rows);
  std::ranges::sort(order, {}, [](std::size_t row) { return static_cast<std::uint32_t>(row * 2654435761U); });
  std::vector<double> best = tables.evidence();
  std::size_t fewest = tables.errors();
  std::int64_t left = samples ? *samples : std::numeric_limits<std::int64_t>::max();
  for (int epoch = 0; epoch < max_epochs && fewest > 0 && left > 0; ++epoch) {
    for (std::size_t i = 0; i < rows && left > 0; ++i) left -= tables.tune(order[i]) ? 1 : 0;
    if (const std::size_t errors = tables.errors(); errors < fewest) {
      fewest = errors;
      best = tables.evidence();
    }
  }
  return best;
}

class BinnedBayesScorer : public LinkScorer {
 public:
  explicit BinnedBayesScorer(const StoredArrays& stored) : prior_(stored.number("prior")) {
    std::size_t cuts = 0;
    for (const double count : stored.get("cut_counts", stored.width)) {
      cut_counts_.push_back(StoredArrays::whole("cut_counts", count, 1, max_bins - 1));
      cuts += cut_counts_.back();
    }
    cuts_ = stored.get("cuts", cuts);
    evidence_ = stored.get("evidence", cuts + stored.width);
  }

  void score(std::span<const double> values, std::span<double> scores) const override {
    const double* value = values.data();
    for (double& sum : scores) {
      sum = prior_;
      for (std::size_t i = 0, first = 0; i < cut_counts_.size(); first += cut_counts_[i++]) {
        sum += evidence_[first + i + bin_among({&cuts_[first], cut_counts_[i]}, *value++)];
      }
    }
  }

 private:
  double prior_;
  std::vector<std::size_t> cut_counts_;
  std::vector<double> cuts_;
  std::vector<double> evidence_;
};

}  // namespace

ModelArrays train_binned_bayes(const Links& links, const ClassifierSettings& settings) {
  const std::vector<BinnedFeature> features = binned_features(links);
  BayesTables tables(features, links,
                     settings.kind == ClassifierKind::nb ? std::vector<double>(links.width(), 1)
                                                         : attribute_weights(features, links));
  ModelArrays arrays{{"prior", {tables.prior()}}};
  arrays["evidence"] = settings.kind == ClassifierKind::ftwnb
                           ? fine_tuned_evidence(tables, links.rows(), settings.tuning_samples)
                           : tables.evidence();
  for (const BinnedFeature& feature : features) {
    arrays["cut_counts"].push_back(static_cast<double>(feature.cuts.size()));
    arrays["cuts"].insert(arrays["cuts"].end(), feature.cuts.begin(), feature.cuts.end());
  }
  return arrays;
}

ScorerPointer binned_bayes_scorer(const StoredArrays& stored) {
  return std::make_unique<BinnedBayesScorer>(stored);
}

}  // namespace endorange
