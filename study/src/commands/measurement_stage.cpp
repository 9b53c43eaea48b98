// Training on measured files, and ranging them or run files.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "endorange/postproc/recording_files.hpp"
#include "endorange/report/report_checks.hpp"
#include "endorange/study/model_stage.hpp"
#include "endorange/study/position_stage.hpp"
#include "endorange/support/cancellation.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/ranks.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/text.hpp"
#include "endorange/support/version.hpp"

namespace endorange {
namespace {

std::optional<TimeGate> gate_from_ns(const std::vector<double>& times_ns) {
  if (times_ns.empty()) return std::nullopt;
  const double width_ns = times_ns.size() == 1 ? times_ns[0] : times_ns[1] - times_ns[0];
  if (times_ns.size() > 2 || !(width_ns > 0) || !std::isfinite(width_ns)) {
    throw InputError(fmt::format("--gate-ns {}", fmt::join(times_ns, " ")), "this is no span of time",
                     "give a width, or a start and a later stop");
  }
  if (times_ns.size() == 1) return TimeGate{width_ns * nanosecond};
  return TimeGate{width_ns * nanosecond, (times_ns[0] + width_ns / 2) * nanosecond};
}

/// A case may have any file name, even a table's.
bool names_a_body(const std::filesystem::path& file) {
  const std::string text = read_text(file, max_table_bytes);
  for (TextLines lines(text); !lines.ended(); lines.advance()) {
    if (lines.text().starts_with("[body") || lines.text().starts_with("body =")) return true;
  }
  return false;
}

MeasuredModelSummary train_on_measurements(const TrainRequest& request) {
  const std::filesystem::path& table = request.study.case_file;
  if (request.estimator || !request.study.overrides.empty() || !request.study.dir.empty()) {
    throw InputError(
        table.string(), "measured files train an estimator of their own, and nothing is simulated",
        "leave out --estimator, --set and --runs; or train on a case, and calibrate with this table");
  }
  if (!request.band_ghz.empty() && request.band_ghz.size() != 2)
    throw InputError("--band-ghz", "a band has two ends", "give the low and the high one");
  if (request.channels == 0U)
    throw InputError("--channels 0", "a measurement has channels", "give 1 or more");
  const std::optional<TimeGate> gate = gate_from_ns(request.gate_ns);
  std::optional<Band> band;
  if (!request.band_ghz.empty()) band = {request.band_ghz[0] * gigahertz, request.band_ghz[1] * gigahertz};
  std::vector<ListedFile> files = read_file_list(table, true);
  for (ListedFile& listed : files) listed.run.clear();
  check_model_file(request.model_file);
  const MeasuredModel model(read_references(files, request.channels, false), band, gate, table.string());
  if (Ranks::world().is_first()) {
    create_directories(absolute(request.model_file).parent_path());
    model.save(request.model_file);
  }
  return model.summary();
}

std::vector<ListedFile> files_to_range(const PredictRequest& request) {
  if (request.files.empty() == request.list.empty())
    throw InputError("FILE", "give either files or a table of them",
                     "name the files, or add --list TABLE alone");
  if (!request.list.empty()) return read_file_list(request.list, false);
  std::vector<ListedFile> files(request.files.size());
  for (std::size_t i = 0; i < files.size(); ++i) files[i].file = request.files[i];
  return files;
}

std::vector<PredictionRow> range_measured(std::span<const ListedFile> files, std::size_t channels,
                                          const LabPredictor& predict) {
  std::vector<PredictionRow> rows;
  while (!files.empty()) {
    throw_if_cancelled();
    const ListedFile& first = files.front();
    rows.push_back({first.file.string(), first.depth_m, predict(take_measurement(files, channels))});
  }
  return rows;
}

std::vector<PredictionRow> range_runs(const RangeModel& model, std::span<const ListedFile> files) {
  std::vector<PredictionRow> rows;
  rows.reserve(files.size());
  for (const auto& [file, depth_m, run] : files) {
    throw_if_cancelled();
    const RangeAnswer answer = model.predict(read_recorded_run(file, model.needs_h()), file.string());
    rows.push_back(
        {file.string(),
         depth_m ? depth_m : recorded_depth_m(file),
         {answer, reason_for_flag(answer, {model.summary().shallowest_m, model.summary().deepest_m})}});
  }
  return rows;
}

std::vector<PredictionRow> range_files(const PredictRequest& request, std::span<const ListedFile> files) {
  const std::optional<TimeGate> gate = gate_from_ns(request.gate_ns);
  const bool calibrates = gate || !request.calibration.empty();
  if (MeasuredModel::is_in(request.model_file)) {
    if (calibrates) {
      throw InputError(request.model_file.string(),
                       "a model from measured files has its own calibration and gate",
                       "leave out --calibration and --gate-ns, or train again");
    }
    const MeasuredModel model(request.model_file);
    return range_measured(files, model.summary().channels,
                          [&](const LabMeasurement& measured) { return model.predict(measured); });
  }
  const RangeModel model(request.model_file);
  const std::string first = files.front().file.string();
  if (!is_laboratory_file(first)) {
    if (!calibrates) return range_runs(model, files);
    throw InputError(first, "a run file holds all receivers, and needs no calibration or gate",
                     "leave out --calibration and --gate-ns");
  }
  if (request.calibration.empty()) {
    throw InputError(first, "a laboratory's data include its antennas and cables, so they need a calibration",
                     "add --calibration TABLE, with the columns depth_mm and file");
  }
  const std::size_t receivers = model.summary().receivers;
  LabPredictor calibrated;  // Made late, so that a wrong first file is refused at once.
  return range_measured(files, receivers, [&](const LabMeasurement& measured) {
    if (!calibrated) {
      calibrated = model.calibrated(
          read_references(read_file_list(request.calibration, true), receivers, model.needs_h()), gate);
    }
    return calibrated(measured);
  });
}

void score_predictions(PredictionReport& report) {
  std::vector<double> errors_mm;
  for (PredictionRow& row : report.rows) {
    const RangeAnswer& answer = row.prediction.answer;
    if (!row.true_depth_m || answer.flag != RangeFlag::none || row.prediction.is_reference) continue;
    row.error_m = answer.depth_m - *row.true_depth_m;
    errors_mm.push_back(*row.error_m / millimetre);
    if (answer.interval.low_m <= *row.true_depth_m && *row.true_depth_m <= answer.interval.high_m)
      ++report.covered;
  }
  if (!errors_mm.empty()) report.score_mm = score_errors(errors_mm);
}

}  // namespace

Printout train_and_print(const TrainRequest& request, const Observer& observer) {
  const std::filesystem::path& source = request.study.case_file;
  const bool is_table = !is_directory(source) && is_laboratory_file(source) && !names_a_body(source);
  if (is_table) return printout(train_on_measurements(request), request.model_file);
  if (!request.band_ghz.empty() || !request.gate_ns.empty() || request.channels) {
    throw InputError(source.string(),
                     "--band-ghz, --gate-ns and --channels are for a table of measured files",
                     "set [pulse] and [receivers] in the case, and give the gate to predict");
  }
  if (const std::optional<Printout> trained = train_position_model(request, observer)) return *trained;
  return printout(train_model(request, observer), request.model_file);
}

PredictionReport predict_depths(const PredictRequest& request, const Observer& observer) {
  const std::vector<ListedFile> files = files_to_range(request);
  std::optional<OutputFiles> folder;
  if (!request.dir.empty()) {
    std::vector<std::filesystem::path> inputs(files.size());
    std::ranges::transform(files, inputs.begin(), &ListedFile::file);
    inputs.insert(inputs.end(), {request.model_file, request.list, request.calibration});
    std::erase(inputs, std::filesystem::path());
    folder = report_folder(request.dir, inputs, observer);
  }
  PredictionReport report;
  report.rows = range_files(request, files);
  report.facts = {{"program", "endorange " + program_version()},
                  {"model", request.model_file.string()},
                  {"--list", request.list.string()},
                  {"--calibration", request.calibration.string()},
                  {"--gate-ns", fmt::format("{}", fmt::join(request.gate_ns, " "))}};
  std::erase_if(report.facts, [](const StudyFact& fact) { return fact.value.empty(); });
  score_predictions(report);
  if (folder && Ranks::world().is_first()) {
    folder->write(output_kind::report, [&](const std::filesystem::path& dir) { write_report(dir, report); });
    observer.note("the report is " + (request.dir / "report.html").string());
  }
  return report;
}

}  // namespace endorange
