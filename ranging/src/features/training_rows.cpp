#include "features/training_rows.hpp"

#include <algorithm>
#include <boost/random/uniform_real_distribution.hpp>

#include "endorange/support/parallel.hpp"
#include "endorange/support/random_choice.hpp"

namespace endorange {

TrainingRows::TrainingRows(const Measurements& measurements, const std::vector<std::size_t>& runs,
                           const ReceiverList& receivers, const ArrayFeatures& features,
                           const RangingSettings& settings)
    : measurements_(measurements),
      runs_(runs),
      receivers_(receivers),
      features_(features),
      settings_(settings),
      usual_(runs) {
  if (settings.gp.layered_bodies == 0 || measurements.runs().front().layered.empty()) return;
  correction_.emplace(measurements, runs, receivers, features);
  for (const std::size_t run : runs) {
    const std::vector<std::size_t>& layered = measurements.runs()[run].layered;
    usual_.insert(usual_.end(), layered.begin() + 1, layered.end());
  }
}

std::size_t TrainingRows::useful_count() const {
  constexpr std::size_t draws_per_run = 40, fewest = 4000;
  return std::min<std::size_t>(std::max(draws_per_run * usual_.size(), fewest),
                               settings_.gp.max_training_rows);
}

FeatureRows TrainingRows::usual(std::size_t count, const Conditions& conditions) const {
  return draw(usual_, count, conditions, Depths::own);
}

FeatureRows TrainingRows::beyond(std::size_t count, const Conditions& conditions) const {
  // In the proportion of the usual rows, or else whatever tells an FDTD run from a flat body says "beyond".
  const bool can_shift = !measurements_.runs().front().wet_index.empty();
  const std::size_t shifted = can_shift ? count * runs_.size() / usual_.size() : 0;
  FeatureRows rows = draw(derived(&MeasuredRun::beyond), count - shifted, conditions, Depths::own);
  if (can_shift) rows.append(draw(runs_, shifted, conditions, Depths::beyond));
  return rows;
}

FeatureRows TrainingRows::atypical(std::size_t count, const Conditions& conditions) const {
  return draw(derived(&MeasuredRun::atypical), count, conditions, Depths::own);
}

std::vector<std::size_t> TrainingRows::derived(std::vector<std::size_t> MeasuredRun::*list) const {
  std::vector<std::size_t> all;
  for (const std::size_t run : runs_)
    std::ranges::copy(measurements_.runs()[run].*list, std::back_inserter(all));
  return all;
}

double TrainingRows::draw_shift_m(const MeasuredRun& run, Depths depths, RandomEngine& random) const {
  constexpr double removable = 0.7;
  if (depths == Depths::own) return 0;
  const double shallowest_m = measurements_.runs()[runs_.front()].depth_m,
               deepest_m = measurements_.runs()[runs_.back()].depth_m;
  const double depth_m =
      draw_depth_beyond_m(shallowest_m, deepest_m, 2 * run.depth_m > shallowest_m + deepest_m, random);
  return std::max(depth_m - run.depth_m, -removable * run.wet_m);
}

FeatureRows TrainingRows::draw(std::vector<std::size_t> runs, std::size_t count, const Conditions& conditions,
                               Depths depths) const {
  constexpr std::size_t block = 256;
  if (runs.empty()) count = 0;
  RandomEngine random = random_stream(settings_.seed, {static_cast<std::uint64_t>(Stream::split)});
  shuffle_portably(runs, random);
  const std::vector<ComponentSet> components = features_.components(receivers_.size());
  FeatureRows rows{.features = Eigen::MatrixXf(features_.count(), count),
                   .depths_m = Eigen::VectorXf(count),
                   .runs = static_cast<Eigen::Index>(std::min(runs.size(), count))};
  parallel_for((count + block - 1) / block, [&](std::size_t number) {
    RandomEngine own =
        random_stream(settings_.seed, {static_cast<std::uint64_t>(Stream::layered_bodies), number, 0});
    for (std::size_t row = number * block; row < std::min(count, (number + 1) * block); ++row) {
      const std::size_t run = runs[row % runs.size()];
      const bool is_corrected = correction_ && run >= measurements_.runs().size();
      NoiseKey key{.stream = depths == Depths::beyond ? Stream::unlike_bodies : Stream::training_noise,
                   .draw = static_cast<int>(row / runs.size()),
                   .conditions = conditions,
                   .deeper_m = draw_shift_m(measurements_.at(run), depths, own),
                   .field_error = settings_.gp.field_error};
      if (is_corrected) key.transfer = correction_->transfer();
      const auto column = static_cast<Eigen::Index>(row);
      rows.features.col(column) = features_(measurements_.observe(run, receivers_, components, key)).features;
      if (is_corrected) rows.features.col(column) += correction_->draw(own);
      rows.depths_m(column) = static_cast<float>(measurements_.at(run).depth_m + key.deeper_m);
    }
  });
  return rows;
}

}  // namespace endorange
