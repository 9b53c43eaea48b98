#include "endorange/study/output_folder.hpp"

#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <set>

#include "endorange/simulation/run_archive.hpp"
#include "endorange/support/files.hpp"
#include "made_up_run.hpp"
#include "scratch_dir.hpp"

namespace endorange {

struct FinishedFolder {
  FinishedFolder() {
    simulate({}, first_runs);
    for (const char* name : {"errors.csv", "ranging.json"})
      folder.files().write(output_kind::estimates, name, name);
    for (const char* name : {"summary.json", "report.html"})
      folder.files().write(output_kind::report, name, name);
  }

  static CaseFile study(const std::vector<std::string>& overrides) {
    return parse_case("body.kind = 'torso'", "my.toml", overrides);
  }

  static PlannedFile planned(double depth_mm, const std::string& fingerprint) {
    return {{PlannedRun{fmt::format("depth_{}mm.h5", depth_mm), depth_mm / 1000, fingerprint}}};
  }

  /// Returns how many runs had to be made.
  int simulate(const std::vector<std::string>& overrides, const RunPlan& runs) {
    OutputFolder(dir, {}).prepare(study(overrides), runs, "run,file,depth_mm\n");
    int made = 0;
    for (const PlannedFile& file : runs) {
      if (std::filesystem::exists(dir / file.path())) continue;
      write_run_file(dir / file.path(), made_up_run(file.runs[0].depth_m, file.fingerprint()), "");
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
  RunPlan first_runs{planned(40, "a"), planned(42.5, "b")};
};

BOOST_FIXTURE_TEST_SUITE(output_folder, FinishedFolder)

using Names = std::set<std::string>;

BOOST_AUTO_TEST_CASE(the_same_case_keeps_everything) {
  BOOST_TEST(simulate({"solver.engine=FDTD"}, first_runs) == 0);
  BOOST_TEST(folder.has_estimates_for(study({}), folder.planned_files()));
  BOOST_TEST(text_of("report.html") == "report.html");
  BOOST_TEST(!names_in("").contains("superseded"));
}

BOOST_AUTO_TEST_CASE(runs_of_another_case_are_shelved_and_taken_back) {
  BOOST_TEST(simulate({"solver.decay_db=55"}, {planned(40, "c")}) == 1);
  BOOST_TEST(names_in("runs") == Names{"depth_40mm.h5"});
  BOOST_TEST(names_in("") == (Names{".endorange-files", "case.toml", "runs", "runs.csv", "study.json",
                                    "superseded", "work"}));
  BOOST_TEST(text_of("superseded/results/errors.csv") == "errors.csv");
  BOOST_TEST(text_of("superseded/results/case.toml") == study({}).text);

  BOOST_TEST(simulate({}, first_runs) == 0);
  BOOST_TEST(read_run_file(dir / "runs/depth_40mm.h5").fingerprint == "a");
  BOOST_TEST(names_in("superseded/runs") == Names{"depth_40mm.c.h5"});
}

BOOST_AUTO_TEST_CASE(a_changed_body_file_makes_the_results_stale_though_the_case_is_the_same) {
  BOOST_TEST(simulate({}, {planned(40, "c"), planned(42.5, "d")}) == 2);
  BOOST_TEST(!folder.has_estimates_for(study({}), folder.planned_files()));
  BOOST_TEST(!names_in("").contains("report.html"));
}

BOOST_AUTO_TEST_CASE(a_damaged_run_stops_the_later_stages_and_is_made_again) {
  std::filesystem::resize_file(dir / first_runs[1].path(), 5000);
  BOOST_CHECK_THROW(folder.check_files(first_runs), InputError);
  BOOST_TEST(simulate({}, first_runs) == 1);
  BOOST_CHECK_NO_THROW(folder.check_files(first_runs));
  BOOST_TEST(names_in("superseded/runs") == Names{"depth_42.5mm.unreadable.h5"});
}

BOOST_AUTO_TEST_CASE(a_run_copied_in_from_another_case_is_refused) {
  write_run_file(dir / first_runs[0].path(), made_up_run(0.04, "other"), "");
  BOOST_CHECK_THROW(folder.check_files(first_runs), InputError);
}

BOOST_AUTO_TEST_CASE(a_run_that_only_changes_its_name_is_reused) {
  BOOST_TEST(
      simulate({}, {PlannedFile{{PlannedRun{"tilt_deg_0_depth_40mm.h5", 0.04, "a"}}}, first_runs[1]}) == 0);
}

BOOST_AUTO_TEST_CASE(a_worker_keeps_out_other_runs_but_not_its_own) {
  folder.enter(first_runs);
  BOOST_TEST(simulate({}, first_runs) == 0);
  BOOST_CHECK_THROW(simulate({}, {planned(40, "c")}), InputError);
  BOOST_CHECK_NO_THROW(folder.check_files(first_runs));
}

BOOST_AUTO_TEST_CASE(edited_records_are_kept_and_the_users_files_stay) {
  for (const std::string text : {"# mine", "# mine too"}) {
    write_file(dir / "case.toml", text);
    write_file(dir / "runs.csv", text);
    write_file(dir / "runs/measured.h5", text);
    simulate({}, first_runs);
  }
  BOOST_TEST(text_of("case.toml") == study({}).text);
  BOOST_TEST(text_of("superseded/case.toml") == "# mine");
  BOOST_TEST(text_of("superseded/case-2.toml") == "# mine too");
  BOOST_TEST(text_of("superseded/runs.csv") == "# mine");
  BOOST_TEST(text_of("runs/measured.h5") == "# mine too");
}

BOOST_AUTO_TEST_CASE(edits_that_change_the_fields_are_refused_by_the_later_stages) {
  BOOST_TEST(folder.stored_case({}).text == study({}).text);
  BOOST_CHECK_THROW(static_cast<void>(folder.stored_case(std::vector<std::string>{"solver.cell_mm=1"})),
                    InputError);
  write_file(dir / "case.toml", study({"implant.depth_mm=40"}).text);
  BOOST_CHECK_THROW(static_cast<void>(folder.stored_case({})), InputError);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
