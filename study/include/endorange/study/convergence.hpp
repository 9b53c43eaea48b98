#pragma once

#include <optional>
#include <vector>

#include "endorange/study/stages.hpp"

namespace endorange {

/// How the pulse at one receiver differs from that of another run, over the pulse's band.
struct PulseChange {
  Vec3 position_m{};
  double delay_s = 0;   ///< Positive if it comes later.
  double level_db = 0;  ///< Of its energy.
};

/// `to` against `from`, for each receiver. The two may have different time axes.
[[nodiscard]] std::vector<PulseChange> pulse_changes(const Traces& from, const Traces& to, Band band);

struct ConvergenceOutcome {
  double depth_m = 0;
  double finer = 0;  ///< How many times.
  double wider = 0;
  std::array<int, 3> finer_grid_shape{};
  double depth_per_delay_m_per_s = 0;  ///< The mean speed in the tissue above the implant.
  std::vector<PulseChange> changes;    ///< From the case's own run to the finer one.
  std::optional<double> s11_change{};  ///< The largest in the band, of the complex value.
  std::optional<double>
      sar_change{};  ///< The largest, relative, of the peaks over 1 g and 10 g for 1 W offered.
};

/// Simulates one depth as the case has it, and again with finer cells in a larger box. Writes no file.
/// The depth is the case's middle one if none is given. Of a sweep over other keys, the first point is taken.
[[nodiscard]] ConvergenceOutcome converge_study(const StudyRequest& request, std::optional<double> depth_m,
                                                const Observer& observer);

}  // namespace endorange
