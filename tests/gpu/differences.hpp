#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "random_model.hpp"

namespace endorange::testing {

/// Compares two simulations of one model. Each series counts against its own peak, and quantities of unlike
/// units are in separate series.
class Differences {
 public:
  Differences(const Simulation& actual, const Simulation& expected,
              const std::vector<FieldMonitor>& monitors) {
    const Traces &got = actual.traces(), &wanted = expected.traces();
    for (std::size_t index = 0; index < wanted.receivers.size(); ++index) {
      add("in a receiver's E", flat(got.receivers[index].e_v_per_m), flat(wanted.receivers[index].e_v_per_m));
      add("in a receiver's H", flat(got.receivers[index].h_a_per_m), flat(wanted.receivers[index].h_a_per_m));
    }
    for (std::size_t port = 0; port < wanted.ports.size(); ++port) {
      add("in a port's voltage", got.ports[port].voltage_v, wanted.ports[port].voltage_v);
    }
    for (int k = 0; k < expected.shape()[2]; ++k) {
      add("in a plane's state", plane_state(actual, k), plane_state(expected, k));
      for (std::size_t index = 0; index < monitors.size(); ++index) {
        if (!monitors[index].cells.has_plane(k)) continue;
        add_sums(monitors[index], actual.monitor_plane(index, k), expected.monitor_plane(index, k));
      }
    }
  }

  /// Where the largest relative difference is, and its size.
  [[nodiscard]] std::pair<std::string, double> worst() const {
    return has_signal_ ? worst_ : std::pair<std::string, double>("for want of a signal", HUGE_VAL);
  }

 private:
  template <class Number>
  void add(const char* quantity, const std::vector<Number>& actual, const std::vector<Number>& expected) {
    double peak = 0, difference = actual.size() == expected.size() ? 0 : HUGE_VAL;
    for (std::size_t n = 0; n < std::min(actual.size(), expected.size()); ++n) {
      peak = std::max<double>(peak, std::abs(expected[n]));
      const double apart = std::abs(actual[n] - expected[n]);
      difference = std::isnan(apart) ? HUGE_VAL : std::max(difference, apart);
    }
    if (difference > 0 && difference / peak > worst_.second) worst_ = {quantity, difference / peak};
    has_signal_ |= peak > 0;
  }

  void add_sums(const FieldMonitor& monitor, const std::vector<float>& actual,
                const std::vector<float>& expected) {
    for (std::size_t kernel = 0; kernel < monitor.kernels.size(); ++kernel) {
      for (int x = 0; x < monitor.components(); x += 3) {
        add(x == 0 ? "in a plane's E" : "in a plane's H", one_field(monitor, actual, x, kernel),
            one_field(monitor, expected, x, kernel));
      }
    }
  }

  /// The three components from `x` on.
  static std::vector<float> one_field(const FieldMonitor& monitor, const std::vector<float>& sums, int x,
                                      std::size_t kernel) {
    std::vector<float> values;
    for (int j = monitor.cells.first[1]; j < monitor.cells.end[1]; ++j) {
      for (int component = x; component < x + 3; ++component) {
        const float* row = &sums[monitor.row_at(j, component, kernel)];
        values.insert(values.end(), row, row + monitor.cells.size(0));
      }
    }
    return values;
  }

  static std::vector<float> flat(const VectorTrace& trace) {
    std::vector<float> values;
    for (const auto& sample : trace) values.insert(values.end(), sample.begin(), sample.end());
    return values;
  }

  std::pair<std::string, double> worst_;
  bool has_signal_ = false;
};

}  // namespace endorange::testing
