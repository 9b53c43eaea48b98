#include <omp.h>
#include <sys/resource.h>

#include <boost/test/unit_test.hpp>
#include <csignal>

#include "../solver/models.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/stop_signals.hpp"
#include "scratch_dir.hpp"
#include "stepping/stepping.hpp"

BOOST_AUTO_TEST_SUITE(checkpoints)

using namespace endorange;

/// Has poles, PML and a port, and a sample that is unfinished at most checkpoints.
SteppingJob checkpointed_job(const std::string& fingerprint = "this run") {
  Model model = testing::layered_model({19, 17, 21}, 2e-3,
                                       [](double z_m) { return z_m < 0 ? testing::fat : Medium{}; });
  model.pml.cells = 5;
  model.steps_per_sample = 3;
  model.ports.push_back(
      {model.grid.node_m({9, 8, 8}), model.grid.node_m({10, 8, 8}), 50, testing::short_waveform});
  model.probes.push_back({{1e-3, 0, 5e-3}});
  return {
      model, {.decay_db = 40, .window_s = 0.3e-9, .earliest_s = 1.3e-9, .latest_s = 9e-9}, 0, fingerprint};
}

struct CheckpointFolder {
  CheckpointFolder() {
    omp_set_num_threads(1);
    control.checkpoint_file = dir.path() / "run.checkpoint";
    control.on_note = [this](const std::string& note) { notes += note + "\n"; };
    unbroken = step_model(checkpointed_job(), {});
  }
  CheckpointFolder(const CheckpointFolder&) = delete;
  CheckpointFolder& operator=(const CheckpointFolder&) = delete;
  ~CheckpointFolder() { omp_set_num_threads(usual_threads); }

  /// Returns the message.
  std::string stop_at_next_check(int signal = SIGTERM, const std::string& fingerprint = "this run") const {
    const StopSignals signals;
    std::raise(signal);
    try {
      std::ignore = step_model(checkpointed_job(fingerprint), control);
    } catch (const Interrupted& stop) {
      return stop.what();
    }
    return "not stopped";
  }

  void finish_as_if_unbroken() const {
    const SteppedModel run = step_model(checkpointed_job(), control);
    BOOST_TEST(run.steps == unbroken.steps);
    BOOST_TEST(run.traces.source == unbroken.traces.source);
    BOOST_TEST(run.traces.ports[0].current_a == unbroken.traces.ports[0].current_a);
    BOOST_TEST((run.traces.receivers[0].e_v_per_m == unbroken.traces.receivers[0].e_v_per_m));
    BOOST_TEST((run.traces.receivers[0].h_a_per_m == unbroken.traces.receivers[0].h_a_per_m));
  }

  [[nodiscard]] std::string saved() const { return read_file(control.checkpoint_file, 1'000'000'000); }

  int usual_threads = omp_get_max_threads();
  ScratchDir dir;
  RunControl control;
  std::string notes;
  SteppedModel unbroken;
};

bool says(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

BOOST_FIXTURE_TEST_CASE(a_run_stopped_at_every_check_ends_as_an_unbroken_one, CheckpointFolder) {
  BOOST_TEST_REQUIRE(unbroken.steps >= 4 * 96);
  for (int step = 96; step <= unbroken.steps; step += 96) {
    omp_set_num_threads(1 + step / 96 % 3);
    const std::string message = stop_at_next_check(step == 96 ? SIGUSR1 : SIGTERM);
    BOOST_TEST(says(message, "step " + std::to_string(step) + ", which is saved"), message);
  }
  finish_as_if_unbroken();
}

BOOST_FIXTURE_TEST_CASE(checkpoints_come_at_intervals, CheckpointFolder) {
  finish_as_if_unbroken();
  BOOST_TEST(!std::filesystem::exists(control.checkpoint_file));
  control.checkpoint_interval_s = 0;
  finish_as_if_unbroken();
  finish_as_if_unbroken();
  BOOST_TEST(notes == "resuming from the checkpoint at step " + std::to_string(unbroken.steps) + "\n");
}

BOOST_FIXTURE_TEST_CASE(a_bad_checkpoint_is_set_aside, CheckpointFolder) {
  stop_at_next_check(SIGTERM, "that run");
  const std::string stale = saved();
  std::filesystem::remove(control.checkpoint_file);
  stop_at_next_check();
  const std::string good = saved();
  const auto flipped = [&](std::size_t at) {
    return std::string(good).replace(at, 1, 1, static_cast<char>(good[at] ^ 4));
  };
  const std::vector<std::pair<std::string, std::string>> bad_files{
      {stale, "another simulation"},
      {"", "cut short"},
      {good.substr(0, good.size() - 1), "cut short"},
      {flipped(0), "another kind"},
      {flipped(8), "format_version 5"},
      {flipped(23), "cut short"},
      {flipped(24), "index is damaged"},
      {flipped(4100), "content is damaged"},
      {flipped(good.size() - 1), "content is damaged"}};
  for (const auto& [content, reason] : bad_files) {
    write_file(control.checkpoint_file, content);
    notes.clear();
    finish_as_if_unbroken();
    BOOST_TEST(says(notes, reason), reason << " is not in " << notes);
    BOOST_TEST(!std::filesystem::exists(control.checkpoint_file));
    BOOST_TEST((read_file(dir.path() / "run.checkpoint.unusable", good.size()) == content));
  }
}

BOOST_FIXTURE_TEST_CASE(a_full_disk_costs_neither_the_run_nor_the_last_checkpoint, CheckpointFolder) {
  stop_at_next_check();
  const std::string before = saved();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit half{before.size() / 2, usual.rlim_max};
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &half);
  const std::string message = stop_at_next_check();
  control.checkpoint_interval_s = 0;
  finish_as_if_unbroken();
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, usual_handler);

  BOOST_TEST(says(message, "not saved (cannot write"), message);
  BOOST_TEST(says(notes, "going on without a new checkpoint"), notes);
  BOOST_TEST((saved() == before));
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(dir.path()), {}) == 1);
}

BOOST_AUTO_TEST_SUITE_END()
