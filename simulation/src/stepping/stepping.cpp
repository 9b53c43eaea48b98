#include "stepping/stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/simulation/checkpoint.hpp"
#include "endorange/support/cancellation.hpp"
#include "endorange/support/stop_signals.hpp"
#include "endorange/support/stopwatch.hpp"

namespace endorange {
namespace {

/// Saves a simulation when that is due, and stops it when a signal asks.
class CheckpointKeeper {
 public:
  CheckpointKeeper(const RunControl& control, const std::string& fingerprint, Simulation& simulation)
      : control_(control),
        checkpoint_(control, fingerprint),
        simulation_(simulation),
        earlier_s_(checkpoint_.resume(simulation)),
        due_s_(earlier_s_ + control.checkpoint_interval_s) {}

  /// With that of the processes that went before.
  [[nodiscard]] double stepping_s() const { return earlier_s_ + stopwatch_.elapsed_s(); }

  void keep() {
    const bool must_stop = control_.ranks.any(StopSignals::received() || (cancel_ != nullptr && *cancel_));
    if (control_.checkpoint_file.empty()) {
      if (must_stop) throw Interrupted("stopped by a signal");
      return;
    }
    if (!must_stop && !control_.ranks.any(stepping_s() >= due_s_)) return;
    const double start_s = stepping_s();
    const std::string failure = checkpoint_.save(simulation_, start_s);
    due_s_ = stepping_s() + interval_s(stepping_s() - start_s);
    if (must_stop) {
      throw Interrupted(fmt::format(
          "stopped by a signal at step {}, {}; run the same command to go on", simulation_.steps(),
          failure.empty() ? "which is saved" : "which is not saved (" + failure + ")"));
    }
    if (!failure.empty()) control_.on_note("going on without a new checkpoint: " + failure);
  }

 private:
  [[nodiscard]] double interval_s(double saving_s) const {
    constexpr double largest_share = 0.02;
    const double asked_s = control_.checkpoint_interval_s;
    return asked_s < RunControl{}.checkpoint_interval_s ? asked_s
                                                        : std::max(asked_s, saving_s / largest_share);
  }

  const RunControl& control_;
  Checkpoint checkpoint_;
  const Simulation& simulation_;
  double earlier_s_;
  double due_s_;
  Stopwatch stopwatch_;
  const CancelFlag* cancel_ = CancelScope::flag();
  CancelScope shield_{nullptr};  ///< From here on, keep() alone answers the flag, and saves the state first.
};

/// Foretells the length of a run: as planned, and then by how fast the receivers' signals fall.
class StepForecast {
 public:
  explicit StepForecast(const SteppingJob& job) : job_(job) {}

  std::int64_t total_steps(std::int64_t steps, double decay_db) {
    const double left_db = job_.stop_rule.decay_db - decay_db;
    const auto now = static_cast<double>(steps), step_s = job_.model.time_step_s;
    if (left_db <= 0) return std::max(steps, static_cast<std::int64_t>(job_.stop_rule.earliest_s / step_s));
    decays_.emplace_back(now, decay_db);
    // Tails fall ever more slowly, so the rate is that of the last third of the run.
    const auto& [then, then_db] = *std::ranges::lower_bound(decays_, now * 2 / 3, {}, &Decay::first);
    double left = decay_db > then_db + 1 ? left_db * (now - then) / (decay_db - then_db) : now / 2;
    left = std::min({left, 2 * now, job_.stop_rule.latest_s / step_s - now});
    return steps < job_.expected_steps * 9 / 10 && decay_db < job_.stop_rule.decay_db / 2
               ? job_.expected_steps
               : steps + std::llround(std::max(left, 0.0));
  }

 private:
  using Decay = std::pair<double, double>;  ///< Steps, and dB.

  const SteppingJob& job_;
  std::vector<Decay> decays_;
};

}  // namespace

SteppedModel step_model(const SteppingJob& job, const RunControl& control) {
  const Stopwatch setting_up;
  const std::int64_t cells = job.model.grid.cell_count();
  Simulation simulation(job.model, {.ranks = control.ranks, .device = control.device});
  CheckpointKeeper keeper(control, job.fingerprint, simulation);
  const double setup_s = setting_up.elapsed_s();

  StepForecast forecast(job);
  run_until_signal_has_passed(simulation, job.stop_rule, [&](double decay_db) {
    const std::int64_t steps = simulation.steps();
    if (control.ranks.is_first()) {
      control.on_progress({steps, forecast.total_steps(steps, decay_db),
                           static_cast<double>(steps * cells) / keeper.stepping_s(), decay_db});
    }
    keeper.keep();
  });
  const double stepping_s = keeper.stepping_s();
  if (job.when_finished) job.when_finished(simulation, job.model);
  return {simulation.traces(), simulation.steps(), setup_s, stepping_s};
}

}  // namespace endorange
