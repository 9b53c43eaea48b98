#include "endorange/nlos/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <mutex>

#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

double thread_processor_s() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// Rows evenly spaced within each class, LOS first.
std::vector<std::size_t> mixed_rows(const std::vector<std::size_t>& rows, const Links& links,
                                    const ClassMix& mix) {
  std::array<std::vector<std::size_t>, 2> by_class;
  for (const std::size_t row : rows) by_class.at(links.nlos[row]).push_back(row);
  const double los_rows =
      std::min<double>(std::min(mix.los_rows, by_class[0].size()), by_class[1].size() / mix.ratio);
  std::vector<std::size_t> chosen;
  for (const std::size_t label : {0, 1}) {
    const std::vector<std::size_t>& all = by_class.at(label);
    const auto count =
        static_cast<std::size_t>(std::max(1.0, std::round(label == 0 ? los_rows : los_rows * mix.ratio)));
    for (std::size_t k = 0; k < count; ++k) chosen.push_back(all[k * all.size() / count]);
  }
  return chosen;
}

struct TestedSplit {
  SplitScore score;
  std::vector<double> scores{};
  std::vector<std::uint8_t> nlos{};
};

TestedSplit test_split(const Links& links, const RowGroups& folds, const ClassifierTrial& trial,
                       const FoldSplit& split) {
  std::vector<std::size_t> training_rows;
  std::vector<std::size_t> test_rows;
  for (std::size_t row = 0; row < links.rows(); ++row) {
    const bool listed = std::ranges::count(split.listed, folds.of_row[row]) > 0;
    (listed == split.trains_on_listed ? training_rows : test_rows).push_back(row);
  }
  if (trial.mix) training_rows = mixed_rows(training_rows, links, *trial.mix);
  const Links training = links.part(training_rows, trial.features);
  SplitScore score{.name = split.name, .training_rows = training.rows()};

  double start_s = thread_processor_s();
  const ClassifierModel model = train_classifier(training, trial.settings);
  const Classifier classifier(model);
  score.train_s = thread_processor_s() - start_s;
  score.features = model.features;

  const Links test = links.part(test_rows, model.features);
  start_s = thread_processor_s();
  std::vector<double> scores = classifier.scores(test.values);
  score.predict_s = thread_processor_s() - start_s;

  Confusion& counts = score.confusion;
  for (std::size_t row = 0; row < test.rows(); ++row) {
    if (test.nlos[row] != 0) {
      ++(scores[row] > 0 ? counts.true_nlos : counts.false_los);
    } else {
      ++(scores[row] > 0 ? counts.false_nlos : counts.true_los);
    }
  }
  score.roc = roc_curve(scores, test.nlos);
  return {score, std::move(scores), test.nlos};
}

/// A mean over only those splits that have a curve would leave out the hardest ones.
std::optional<RocCurve> overall_roc(std::span<const TestedSplit> splits) {
  if (std::ranges::any_of(splits, [](const TestedSplit& split) { return !split.score.roc; })) {
    std::vector<double> scores;
    std::vector<std::uint8_t> nlos;
    for (const TestedSplit& split : splits) {
      scores.insert(scores.end(), split.scores.begin(), split.scores.end());
      nlos.insert(nlos.end(), split.nlos.begin(), split.nlos.end());
    }
    return roc_curve(scores, nlos);
  }
  RocCurve mean;
  for (const TestedSplit& split : splits) {
    mean.area += split.score.roc->area;
    std::ranges::transform(mean.nlos_recall, split.score.roc->nlos_recall, mean.nlos_recall.begin(),
                           std::plus{});
  }
  const auto curves = static_cast<double>(splits.size());
  mean.area /= curves;
  for (double& recall : mean.nlos_recall) recall /= curves;
  return mean;
}

TrialScore summed_splits(const ClassifierTrial& trial, std::span<const TestedSplit> splits) {
  TrialScore total{.trial = trial, .roc = overall_roc(splits)};
  for (const TestedSplit& split : splits) {
    total.splits.push_back(split.score);
    for (const auto count :
         {&Confusion::true_los, &Confusion::false_nlos, &Confusion::false_los, &Confusion::true_nlos}) {
      total.confusion.*count += split.score.confusion.*count;
    }
    total.train_s += split.score.train_s / static_cast<double>(splits.size());
    total.predict_s_per_row += split.score.predict_s;
  }
  total.predict_s_per_row /= static_cast<double>(total.confusion.rows());
  return total;
}

}  // namespace

std::vector<TrialScore> run_trials(const Links& links, const RowGroups& folds,
                                   std::span<const ClassifierTrial> trials,
                                   const std::function<void(double)>& on_progress) {
  std::vector<std::pair<const ClassifierTrial*, const FoldSplit*>> jobs;
  for (const ClassifierTrial& trial : trials) {
    for (const FoldSplit& split : trial.splits) jobs.emplace_back(&trial, &split);
  }
  std::vector<TestedSplit> tested(jobs.size());
  std::mutex one_at_a_time;
  double done = 0;
  parallel_for(jobs.size(), [&](std::size_t job) {
    tested[job] = test_split(links, folds, *jobs[job].first, *jobs[job].second);
    const std::scoped_lock lock(one_at_a_time);
    on_progress(++done / static_cast<double>(jobs.size()));
  });
  std::vector<TrialScore> scores;
  std::span<const TestedSplit> rest = tested;
  for (const ClassifierTrial& trial : trials) {
    scores.push_back(summed_splits(trial, rest.first(trial.splits.size())));
    rest = rest.subspan(trial.splits.size());
  }
  return scores;
}

}  // namespace endorange
