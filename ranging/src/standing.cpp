#include "endorange/ranging/standing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace endorange {

bool is_clearly_smaller(const ErrorScore& score, const ErrorScore& other) {
  constexpr double least_difference = 0.05;
  const auto margin = [](const ErrorScore& each) { return each.margins ? each.margins->rmse : 0; };
  return other.rmse - score.rmse >
         std::max(std::hypot(margin(score), margin(other)), least_difference * other.rmse);
}

Standing standing_of(std::vector<const ErrorStatistics*> rivals) {
  std::ranges::stable_sort(rivals, {}, [](const ErrorStatistics* each) {
    return std::pair(each->has_too_many_flags(), each->score.rmse);
  });
  Standing standing{.ranked = rivals};
  const ErrorStatistics& leader = standing.leader();
  std::erase_if(rivals, [](const ErrorStatistics* each) { return each->has_too_many_flags(); });
  while (standing.tied < rivals.size() && !is_clearly_smaller(leader.score, rivals[standing.tied]->score))
    ++standing.tied;
  const auto uses_fewer = [&](const ErrorStatistics* each) { return each->receivers < leader.receivers; };
  standing.verdict = rivals.empty() ? Verdict::flagged
                     : !is_clearly_smaller(leader.score, leader.constant_guess_mm)
                         ? Verdict::no_better_than_constant
                     : rivals.size() == 1                      ? Verdict::alone
                     : standing.tied > 1                       ? Verdict::tied
                     : std::ranges::any_of(rivals, uses_fewer) ? Verdict::more_receivers
                                                               : Verdict::best;
  return standing;
}

const ErrorStatistics* least_with_strength_error(std::vector<const ErrorStatistics*> rivals) {
  std::erase_if(rivals, [](const ErrorStatistics* each) { return !each->with_strength_error; });
  if (rivals.empty()) return nullptr;
  return std::ranges::min(rivals, {}, [](const ErrorStatistics* each) {
    const StrengthErrorScore& score = *each->with_strength_error;
    return std::pair(too_many_flags(score.flagged, score.errors), score.rmse_m);
  });
}

}  // namespace endorange
