#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "endorange/simulation/field_plan.hpp"
#include "endorange/support/observer.hpp"
#include "endorange/support/stopwatch.hpp"

namespace endorange {

/// Turns the progress of one run into that of a sweep. The last finished run is the best guess at the
/// length of those to come.
class SweepClock {
 public:
  SweepClock(std::size_t runs, std::size_t at_once) : runs_(runs), at_once_(at_once) {}

  [[nodiscard]] std::size_t finished() const { return finished_; }

  [[nodiscard]] Progress progress(const std::string& activity, const StepProgress& step,
                                  std::int64_t cells) const {
    const auto steps = static_cast<double>(step.steps);
    const auto expected = static_cast<double>(last_steps_ > step.steps ? last_steps_ : step.expected_steps);
    const auto later_runs =
        std::floor(static_cast<double>(runs_ - finished_ - 1) / static_cast<double>(at_once_));
    Progress progress{fmt::format("{}, step {}, {:.0f} dB down", activity, step.steps, step.decay_db + 0.0),
                      (static_cast<double>(finished_) + steps / expected) / static_cast<double>(runs_)};
    if (step.cell_updates_per_s > 0) {
      const double steps_left = expected * (1 + later_runs) - steps;
      progress.cell_updates_per_s = step.cell_updates_per_s;
      progress.seconds_left =
          steps_left * static_cast<double>(cells) / step.cell_updates_per_s + later_runs * last_setup_s_;
    }
    return progress;
  }

  /// For runs that are too short to report their steps.
  [[nodiscard]] Progress progress(std::string activity) const {
    const double fraction = static_cast<double>(finished_) / static_cast<double>(runs_);
    return {std::move(activity), fraction, stopwatch_.elapsed_s() * (1 / fraction - 1)};
  }

  /// Whoever made them.
  void finish(std::size_t runs) { finished_ += runs; }

  void learn_from(const Run& run) {
    last_steps_ = run.links.empty() ? run.steps : 0;  // A link's steps are not among them.
    last_setup_s_ = run.setup_s;
  }

 private:
  std::size_t runs_;
  std::size_t at_once_;
  Stopwatch stopwatch_;
  std::size_t finished_ = 0;
  std::int64_t last_steps_ = 0;
  double last_setup_s_ = 0;
};

}  // namespace endorange
