#include "estimator/poynting_estimator.hpp"

#include <algorithm>

#include "endorange/postproc/statistics/scores.hpp"

namespace endorange {

std::vector<ReceiverList> deal_into_sweeps(const ReceiverList& receivers) {
  constexpr std::size_t longest_sweep = 100;
  std::vector<ReceiverList> sweeps((receivers.size() + longest_sweep - 1) / longest_sweep);
  for (std::size_t i = 0; i < receivers.size(); ++i) sweeps[i % sweeps.size()].push_back(receivers[i]);
  return sweeps;
}

std::vector<TrainingSweep> PoyntingEstimator::training_sweeps(const Training& training) const {
  const Measurements& measurements = training.measurements;
  const Fold& fold = training.fold;
  const ReceiverList& at_offset = training.receivers;
  // No estimator gains from more rows of a large population, and each takes some kilobytes.
  constexpr std::size_t most_distinct_rows = 20'000;
  const std::size_t step =
      measurements.sites() > 1 ? 1 + measurements.runs().size() * at_offset.size() / most_distinct_rows : 1;
  std::size_t rows = 0;
  for (const std::vector<Role>& roles : fold.roles) {
    for (const std::size_t receiver : at_offset) rows += roles[receiver] == Role::test ? 0 : 1;
  }
  const auto draws =
      static_cast<int>(model_.noisy() ? (wanted_rows(rows) + rows - 1) / std::max<std::size_t>(rows, 1) : 1);
  std::vector<TrainingSweep> sweeps;
  for (const ReceiverList& receivers : deal_into_sweeps(at_offset)) {
    for (std::size_t run = 0; run < measurements.runs().size(); run += step) {
      for (int draw = 0; draw < draws; ++draw) {
        TrainingSweep sweep{.depth_m = measurements.runs()[run].depth_m,
                            .rows = {},
                            .body = measurements.runs()[run].site_number};
        for (const std::size_t receiver : receivers) {
          const Role role = fold.roles[run][receiver];
          if (role == Role::test) continue;
          sweep.rows.push_back(
              {.reception = measurements.receive(
                   run, receiver,
                   {.stream = Stream::training_noise, .draw = draw, .conditions = training.conditions}),
               .validates = role == Role::validate});
        }
        if (!sweep.rows.empty()) sweeps.push_back(std::move(sweep));
      }
    }
  }
  return sweeps;
}

DepthEstimate PoyntingEstimator::estimate(const Observation& observation) const {
  std::vector<Reception> sweep;
  sweep.reserve(observation.size());
  for (const ObservedReceiver& receiver : observation) sweep.push_back(reception_of(receiver, model_));
  std::vector<double> found_m = depths_m(sweep);
  std::ranges::sort(found_m);
  return {.depth_m = sorted_quantile(found_m, 0.5)};
}

}  // namespace endorange
