#include "endorange/study/position_stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands/simulate.hpp"
#include "endorange/localization/position_model.hpp"
#include "endorange/postproc/recording_files.hpp"
#include "endorange/report/json_lines.hpp"
#include "endorange/report/position_report.hpp"
#include "endorange/simulation/map_files.hpp"
#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

/// Those that calibration asks for, and after them any that are there whole.
int usable_test_bodies(const Case& settings, const std::filesystem::path& dir, const RunPlan& files) {
  int bodies = settings.fields.maps.tests.count;
  for (const PlannedFile& file : files) {
    const int body = file.runs.front().map_body.value_or(0);
    if (body > settings.localization.calibration_bodies && !exists(dir / file.path()))
      bodies = std::min(bodies, body - 1);
  }
  return bodies;
}

Printout save_position_model(const OutputFolder& folder, const CaseFile& study, RunPlan files,
                             const std::filesystem::path& file, const Observer& observer) {
  const FieldSettings& fields = study.settings.fields;
  const int count = usable_test_bodies(study.settings, folder.dir(), files);
  std::erase_if(files, [count](const PlannedFile& each) {
    return each.runs.front().map_body.value_or(count + 1) > count;
  });
  folder.check_files(files);
  observer.progress({fmt::format("calibrating on {} test bodies", count)});
  FieldMaps maps = read_field_maps(folder.dir() / "runs", fields).maps;
  std::vector<TestBody> bodies;
  for (int body = 1; body <= count; ++body)
    bodies.push_back(read_test_body(folder.dir() / "runs", fields, maps, body));
  const PositionModel model(std::move(maps), bodies, study.settings.localization);
  create_directories(absolute(file).parent_path());
  model.save(file, study.text);
  const MapLayout& layout = model.layout();
  const double region_ml = static_cast<double>(std::ranges::count(layout.zones, MapZone::region)) *
                           std::pow(layout.lattice.spacing_m, 3) * 1e6;
  return {fmt::format("{}: field maps of {:.0f} ml for {} receivers, calibrated on {} test {}\n",
                      file.string(), region_ml, layout.receivers(), count, count == 1 ? "body" : "bodies"),
          json_line({{"model", file.string()},
                     {"estimator", "maps"},
                     {"receivers", layout.receivers()},
                     {"runs", files.size()},
                     {"bodies", count},
                     {"region_ml", rounded(region_ml, 3)}})};
}

}  // namespace

std::optional<Printout> train_position_model(const TrainRequest& request, const Observer& observer) {
  StudyRequest wanted = request.study;
  const bool is_stored = is_directory(wanted.case_file);
  const CaseFile study = is_stored
                             ? OutputFolder(wanted.case_file, observer).stored_case(wanted.overrides, any_key)
                             : read_case(wanted.case_file, wanted.overrides, {}, any_key);
  if (!study.settings.fields.maps.is_wanted()) return std::nullopt;
  check_model_file(request.model_file);
  if (request.estimator)
    throw InputError("--estimator", "a case with [localization] has one estimator, of position",
                     "leave this out");
  if (is_stored) {
    if (!Ranks::world().is_first()) return Printout{};
    const OutputFolder folder(wanted.case_file, observer);
    return save_position_model(folder, study, folder.planned_files(), request.model_file, observer);
  }
  if (wanted.dir.empty()) wanted.dir = request.model_file.string() + ".runs";
  const PlannedStudy planned(wanted, PlannedStudy::Purpose::fields);
  if (request.study.dir.empty()) observer.note("keeping the fields in " + wanted.dir.string());
  OutputFolder folder(wanted.dir, observer);
  planned.simulate(folder, observer, [&](const PlannedRun& run) {
    return run.map_body && *run.map_body <= study.settings.localization.calibration_bodies;
  });
  if (!Ranks::world().is_first()) return Printout{};
  return save_position_model(folder, planned.case_file(), planned.files(), request.model_file, observer);
}

std::optional<Printout> predict_positions(const PredictRequest& request, bool as_list) {
  if (!PositionModel::is_in(request.model_file)) {
    if (request.is_track)
      throw InputError("--track", "only a model of position follows a track", "leave this out");
    return std::nullopt;
  }
  if (request.files.empty() || !request.list.empty() || !request.calibration.empty() ||
      !request.gate_ns.empty() || !request.dir.empty())
    throw InputError(request.model_file.string(),
                     "a model of position takes run files, and no option but --track",
                     "give one or more run files");
  const PositionModel model(request.model_file);
  std::vector<Fix> fixes(request.files.size());
  parallel_for(fixes.size(), [&](std::size_t i) {
    fixes[i] = model.locate(read_recorded_run(request.files[i], false).traces, request.files[i].string());
  });
  if (request.is_track) fixes = model.smoothed(fixes);
  if (fixes.size() == 1 && !as_list)
    return Printout{fix_text(fixes.front()) + "\n", json_line(fix_json(fixes.front()))};
  std::string text;
  Json list = Json::array();
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    text += fmt::format("{}: {}\n", request.files[i].string(), fix_text(fixes[i]));
    list.push_back(fix_json(fixes[i], {{"file", request.files[i].string()}}));
  }
  const std::size_t flagged = fixes.size() - std::ranges::count(fixes, RangeFlag::none, &Fix::flag);
  return Printout{text, json_line({{"measurements", list}, {"flagged", flagged}, {"score", nullptr}})};
}

}  // namespace endorange
