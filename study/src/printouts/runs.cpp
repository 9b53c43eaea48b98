#include <fmt/format.h>

#include "endorange/report/json_lines.hpp"
#include "endorange/study/printouts.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/study/status.hpp"
#include "endorange/study/submit.hpp"

namespace endorange {

Printout printout(const std::vector<RunOutcome>& runs) {
  std::string text;
  Json list = Json::array();
  for (const RunOutcome& run : runs) {
    if (&run == runs.data() || run.file != (&run - 1)->file) {
      text += fmt::format("{:<10} {}\n", run.reused ? "reused" : "simulated", run.file.string());
    }
    list.push_back({{"run", run.name},
                    {"file", run.file.string()},
                    {"depth_mm", in_mm(run.depth_m)},
                    {"reused", run.reused}});
  }
  return {text, json_line({{"runs", list}})};
}

Printout printout(const StudyStatus& status) {
  constexpr std::size_t most_listed = 50;
  std::string text = fmt::format("{:<8} {}\n", "runs", status.runs);
  Json json{{"runs", status.runs}};
  for (std::size_t state = 0; state < run_state_names.size(); ++state) {
    text += fmt::format("{:<8} {}\n", run_state_names[state], status.runs_in_state[state]);
    json[std::string(run_state_names[state])] = status.runs_in_state[state];
  }
  text += fmt::format("{:<8} {}\n", "report", status.has_report ? "written" : "not yet");
  json["report"] = status.has_report;
  json["files"] = Json::array();
  for (const FileStatus& file : status.notable) {
    const std::string_view state = run_state_names[static_cast<std::size_t>(file.state)];
    if (json["files"].size() < most_listed) {
      text += fmt::format("{}{:<8} {}: {}\n", json["files"].empty() ? "\n" : "", state, file.file.string(),
                          file.detail);
    }
    json["files"].push_back({{"file", file.file.string()}, {"state", state}, {"detail", file.detail}});
  }
  if (status.notable.size() > most_listed) {
    text += fmt::format("and {} more, which --json lists\n", status.notable.size() - most_listed);
  }
  return {text, json_line(json)};
}

Printout printout(const SubmitOutcome& outcome, const SubmitRequest& request) {
  Json json{{"jobs", outcome.jobs},
            {"cpus", outcome.cpus},
            {"minutes", outcome.minutes},
            {"memory_mb", outcome.memory_mb},
            {"simulate_script", outcome.simulate_script},
            {"report_script", outcome.report_script}};
  if (request.print_only) {
    return {"# ---- simulate.sh: array=$(sbatch --parsable simulate.sh)\n" + outcome.simulate_script +
                "\n# ---- report.sh: sbatch --dependency=afterok:$array report.sh\n" + outcome.report_script,
            json_line(json)};
  }
  json["simulate_job"] = outcome.simulate_job;
  json["report_job"] = outcome.report_job;
  return {fmt::format("simulate  job {}: an array of {}, each with {} x {} cores, {} MB a rank and {} min\n"
                      "report    job {}, after that\nlogs      {}\n",
                      outcome.simulate_job, outcome.jobs, request.ranks, outcome.cpus, outcome.memory_mb,
                      outcome.minutes, outcome.report_job, (request.study.dir / "jobs").string()),
          json_line(json)};
}

}  // namespace endorange
