#include "endorange/study/output_folder.hpp"

#include <boost/test/unit_test.hpp>
#include <set>

#include "endorange/study/run_file.hpp"
#include "endorange/support/files.hpp"
#include "made_up_run.hpp"
#include "scratch_dir.hpp"

namespace endorange {

struct FinishedFolder {
  FinishedFolder() {
    simulate({}, first_runs);
    for (const char* name : {"errors.csv", "ranging.json", "summary.json", "report.html"})
      write_file(dir / name, name);
  }

  static CaseFile study(const std::vector<std::string>& overrides) {
    return parse_case("body.kind = 'torso'", "my.toml", overrides);
  }

  /// Returns how many runs had to be made.
  int simulate(const std::vector<std::string>& overrides, const std::vector<PlannedRun>& runs) {
    folder.prepare(study(overrides), runs);
    int made = 0;
    for (const PlannedRun& run : runs) {
      if (std::filesystem::exists(folder.run_file(run))) continue;
      write_run_file(folder.run_file(run), made_up_run(run.depth_m, run.fingerprint), "");
      ++made;
    }
    return made;
  }

  [[nodiscard]] std::set<std::string> names_in(const std::string& inner) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(dir / inner))
      names.insert(entry.path().filename());
    return names;
  }
  [[nodiscard]] std::string text_of(const std::string& name) const { return read_file(dir / name, 100'000); }

  ScratchDir scratch;
  std::filesystem::path dir = scratch.path() / "new" / "out";
  OutputFolder folder{dir, {}};
  std::vector<PlannedRun> first_runs{{0.04, "a"}, {0.0425, "b"}};
};

BOOST_FIXTURE_TEST_SUITE(output_folder, FinishedFolder)

using Names = std::set<std::string>;

BOOST_AUTO_TEST_CASE(the_same_case_keeps_everything) {
  BOOST_TEST(simulate({"solver.engine=FDTD"}, first_runs) == 0);
  BOOST_TEST(folder.has_estimates_for(study({})));
  BOOST_TEST(text_of("report.html") == "report.html");
  BOOST_TEST(!names_in("").contains("superseded"));
}

BOOST_AUTO_TEST_CASE(runs_of_another_case_are_shelved_and_taken_back) {
  BOOST_TEST(simulate({"solver.decay_db=55"}, {{0.04, "c"}}) == 1);
  BOOST_TEST(names_in("runs") == Names{"depth_40mm.h5"});
  BOOST_TEST(names_in("") == (Names{"case.toml", "runs", "study.json", "superseded"}));
  BOOST_TEST(text_of("superseded/results/errors.csv") == "errors.csv");
  BOOST_TEST(text_of("superseded/results/case.toml") == study({}).text);

  BOOST_TEST(simulate({}, first_runs) == 0);
  BOOST_TEST(folder.read_runs().at(0).fingerprint == "a");
  BOOST_TEST(names_in("superseded/runs") == Names{"depth_40mm.c.h5"});
}

BOOST_AUTO_TEST_CASE(a_changed_body_file_makes_the_results_stale_though_the_case_is_the_same) {
  BOOST_TEST(simulate({}, {{0.04, "c"}, {0.0425, "d"}}) == 2);
  BOOST_TEST(!folder.has_estimates_for(study({})));
  BOOST_TEST(!names_in("").contains("report.html"));
}

BOOST_AUTO_TEST_CASE(a_damaged_run_stops_the_later_stages_and_is_made_again) {
  std::filesystem::resize_file(folder.run_file(first_runs[1]), 5000);
  BOOST_CHECK_THROW(static_cast<void>(folder.read_runs()), InputError);
  BOOST_TEST(simulate({}, first_runs) == 1);
  BOOST_TEST(folder.read_runs().size() == 2);
  BOOST_TEST(names_in("superseded/runs") == Names{"depth_42.5mm.unreadable.h5"});
}

BOOST_AUTO_TEST_CASE(a_run_copied_in_from_another_case_is_refused) {
  write_run_file(folder.run_file(first_runs[0]), made_up_run(0.04, "other"), "");
  BOOST_CHECK_THROW(static_cast<void>(folder.read_runs()), InputError);
}

BOOST_AUTO_TEST_CASE(the_users_own_files_are_kept) {
  for (const std::string text : {"# mine", "# mine too"}) {
    write_file(dir / "case.toml", text);
    write_file(dir / "runs/measured.h5", text);
    simulate({}, first_runs);
  }
  BOOST_TEST(text_of("case.toml") == study({}).text);
  BOOST_TEST(text_of("superseded/case.toml") == "# mine");
  BOOST_TEST(text_of("superseded/case-2.toml") == "# mine too");
  BOOST_TEST(names_in("superseded/runs").size() == 2);
}

BOOST_AUTO_TEST_CASE(edits_that_change_the_fields_are_refused_by_the_later_stages) {
  BOOST_TEST(folder.stored_case({}, {}).text == study({}).text);
  BOOST_CHECK_THROW(static_cast<void>(folder.stored_case(std::vector<std::string>{"solver.cell_mm=1"}, {})),
                    InputError);
  write_file(dir / "case.toml", study({"implant.depth_mm=40"}).text);
  BOOST_CHECK_THROW(static_cast<void>(folder.stored_case({}, {})), InputError);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
