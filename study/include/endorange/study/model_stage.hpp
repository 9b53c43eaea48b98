#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "endorange/ranging/measured_model.hpp"
#include "endorange/ranging/range_model.hpp"
#include "endorange/report/prediction_report.hpp"
#include "endorange/study/printouts.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/support/observer.hpp"

namespace endorange {

struct TrainRequest {
  /// `case_file` may be a finished study's folder too. `dir` keeps the fields; for FDTD it defaults to the
  /// model's name with ".runs" added.
  StudyRequest study;
  std::optional<EstimatorKind> estimator;  ///< Without it the case's, if it has only one, or else gp.
  std::filesystem::path model_file;
  // Where `case_file` is a table of measured files.
  std::vector<double> band_ghz;
  std::vector<double> gate_ns;
  std::optional<std::size_t> channels;
};

/// Throws InputError unless there is one of this name.
[[nodiscard]] EstimatorKind estimator_named(const std::string& name);

[[nodiscard]] ModelSummary train_model(const TrainRequest& request, const Observer& observer);

/// Throws InputError unless `file` is free or an older model.
void check_model_file(const std::filesystem::path& file);

/// What `train` does: from a case or a study, or from a table of measured files.
[[nodiscard]] Printout train_and_print(const TrainRequest& request, const Observer& observer);

struct PredictRequest {
  std::filesystem::path model_file;
  /// Run files; or instruments' files, whose channels fill the model's receivers in turn, once or many times.
  std::vector<std::filesystem::path> files;
  std::filesystem::path list;         ///< In place of `files`: a table of them, with any known depths.
  std::filesystem::path calibration;  ///< For instruments' files: a table of such files at known depths.
  std::vector<double> gate_ns;        ///< None, a width, or a start and a stop.
  std::filesystem::path dir;          ///< For a report, if one is wanted.
  bool is_track = false;              ///< For a model of position: the files are a sequence.
};

[[nodiscard]] PredictionReport predict_depths(const PredictRequest& request, const Observer& observer);

}  // namespace endorange
