#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "endorange/postproc/recording.hpp"
#include "endorange/ranging/range_error.hpp"

namespace endorange {

/// A saved model's answer to one measurement.
struct Prediction {
  RangeAnswer answer;
  std::string reason{};                 ///< For the flag, if there is one.
  std::vector<std::size_t> channels{};  ///< Those that the reason blames, from 1.
  bool is_reference = false;            ///< These very data were calibrated or trained with.
};

/// Why an estimator for the depths `trained` raised the flag of `answer`, if no channel is to blame.
[[nodiscard]] std::string reason_for_flag(const RangeAnswer& answer, const DepthInterval& trained);

/// Ranges measurements of one set-up. It must not outlive its model.
using LabPredictor = std::function<Prediction(const LabMeasurement&)>;

/// Keeps one arrival of each channel, and drops echoes and leakage.
struct TimeGate {
  double width_s = 0;
  std::optional<double> centre_s{};  ///< Without it, each channel's strongest arrival.
};

}  // namespace endorange
