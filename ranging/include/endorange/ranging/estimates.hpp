#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "endorange/ranging/range_error.hpp"

namespace endorange {

/// One network's training: one for each estimator, protocol, fold and receiver offset.
struct TrainingRecord {
  std::string estimator;
  std::string protocol;
  int fold = 0;
  int rows = 0;
  int iterations = 0;     ///< Those that early stopping kept.
  double training_s = 0;  ///< Wall time, on one thread but for gp, with the search for the stopping point.
};

struct PermittivityPoint {
  double depth_m = 0;
  double permittivity = 0;
};

/// CLEAN's calibration on every depth, at the offset nearest the axis. It is for show: no score uses it.
struct PermittivityProfile {
  std::vector<PermittivityPoint> measured;  ///< The median over receivers and draws.
  std::vector<PermittivityPoint> fitted;    ///< The curve, finely sampled.
  int sine_terms = 0;                       ///< 0 for a straight line from delay to depth.
};

/// One impulse of a channel profile.
struct ChannelPath {
  double delay_s = 0;    ///< From the centre of the sent pulse.
  double amplitude = 0;  ///< In the unit of the trace: the template's peak is about 1.
};

/// A middle receiver at the middle depth, as the estimators see it: filtered, and with noise if that is on.
struct ExampleTrace {
  double depth_m = 0;
  double height_m = 0;
  double start_s = 0;  ///< Of the first sample, from the centre of the sent pulse.
  double interval_s = 0;
  std::vector<float> poynting_w_per_m2;
  std::vector<ChannelPath> paths;  ///< In the order in which CLEAN found them.
};

struct ReceiverSnr {
  double depth_m = 0;
  int receiver = 0;
  double height_m = 0;
  double snr_db = 0;  ///< Received energy over N₀.
};

struct SkippedProtocol {
  std::string protocol;
  std::string reason;
};

struct AccuracyPoint {
  double snr_db = 0;  ///< The median over the tested runs, at the lowest receiver nearest the axis.
  int receivers = 0;
  double rmse_m = 0;
  double p90_m = 0;
  double bound_m = 0;  ///< The Cramér-Rao bound on the RMSE, if all but the depth were known.
};

/// One estimator on one fold, trained anew for each point.
struct AccuracyCurves {
  std::string estimator;
  std::string protocol;
  std::vector<AccuracyPoint> by_snr;
  std::vector<AccuracyPoint> by_receivers;
};

struct RunsRanged {
  std::size_t count = 0;
  std::size_t bodies = 1;
  double shallowest_m = 0;
  double deepest_m = 0;
};

/// The baseline of one fold: the mean depth of its training rows, which is the constant with the least RMSE
/// on them.
struct ConstantGuess {
  std::string protocol;
  int fold = 0;
  double depth_m = 0;
};

/// The standard deviation of the error in the implant's strength that a StrengthErrorScore assumes.
inline constexpr double strength_error_db = 1;

/// An estimator that was trained with the implant's strength known exactly, tested with it off by
/// `strength_error_db`. Flagged answers count with their own errors.
struct StrengthErrorScore {
  std::string estimator;
  std::string protocol;
  std::size_t errors = 0;
  std::size_t flagged = 0;
  double rmse_m = 0;
  double p90_m = 0;
};

/// What the report needs besides the errors.
struct RangingDiagnostics {
  /// With noise, no two errors of an estimator and protocol share any noise or jitter.
  bool noise = false;
  double constant_guess_m = 0;  ///< The mean depth of all runs.
  std::vector<ConstantGuess> constant_guesses;
  /// By estimator and protocol. Empty if the case sets noise.transmit_gain_error_db itself.
  std::vector<StrengthErrorScore> with_strength_error;
  std::vector<SkippedProtocol> skipped;
  std::vector<TrainingRecord> training;
  std::optional<PermittivityProfile> permittivity;  ///< If CLEAN was asked for, and there are two depths.
  std::optional<ExampleTrace> example;
  std::vector<ReceiverSnr> snr;  ///< Every depth and receiver; empty without noise.
  std::optional<AccuracyCurves> curves;
  RunsRanged runs;  ///< With several bodies, `snr` is of the first.

  /// What an estimator has to beat on this row. Files of version 1 have one constant for all folds.
  [[nodiscard]] double constant_guess_for_m(const RangeError& row) const {
    for (const ConstantGuess& guess : constant_guesses) {
      if (guess.fold == row.fold && guess.protocol == row.protocol) return guess.depth_m;
    }
    return constant_guess_m;
  }
};

struct Estimates {
  std::vector<RangeError> errors;  ///< By estimator, protocol and fold. Empty if every protocol was skipped.
  RangingDiagnostics diagnostics;
};

/// Told how many estimators have been trained and tested, out of how many. Calls never overlap.
using EstimateProgress = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace endorange
