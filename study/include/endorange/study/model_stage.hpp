#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "endorange/ranging/range_model.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/support/observer.hpp"

namespace endorange {

struct TrainRequest {
  /// `case_file` may be a finished study's folder too. `dir` keeps the fields; for FDTD it defaults to the
  /// model's name with ".runs" added.
  StudyRequest study;
  std::optional<EstimatorKind> estimator;  ///< Without it the case's, if it has only one, or else gp.
  std::filesystem::path model_file;
};

/// Throws InputError unless there is one of this name.
[[nodiscard]] EstimatorKind estimator_named(const std::string& name);

[[nodiscard]] ModelSummary train_model(const TrainRequest& request, const Observer& observer);

struct PredictRequest {
  std::filesystem::path model_file;
  /// One run file; or Touchstone files or oscilloscope tables, whose channels follow each other.
  std::vector<std::filesystem::path> files;
  std::filesystem::path calibration;  ///< For the latter: a table of such files at known depths.
};

[[nodiscard]] RangeAnswer predict_depth(const PredictRequest& request);

}  // namespace endorange
