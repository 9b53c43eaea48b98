#pragma once

#include <array>
#include <optional>
#include <vector>

#include "endorange/phantoms/antenna.hpp"
#include "endorange/phantoms/body_settings.hpp"
#include "endorange/phantoms/tissue.hpp"
#include "endorange/simulation/monitor_settings.hpp"
#include "endorange/support/geometry.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// Every height at every offset. Receiver number = offset number * heights + height number.
struct ReceiverSettings {
  std::vector<double> heights_m;  ///< Above the skin at the receiver's own offset.
  std::vector<std::array<double, 2>> offsets_m{{0, 0}};
};

enum class EngineKind { fdtd, layered };

struct SolverSettings {
  EngineKind engine = EngineKind::fdtd;
  std::optional<Vec3> cell_m;  ///< In tissue. Without it, chosen from the pulse and the tissues.
  bool allow_coarse_cells = false;
  bool grid_corrected_tissues = true;
  std::optional<double> margin_m;  ///< Body simulated on each side of the antenna and the receivers.
  double fineness = 1;             ///< Divides every cell's size.
  double box_scale = 1;            ///< Multiplies every margin.
  bool graded = true;
  bool symmetry = true;
  double decay_db = 60;  ///< A run ends when every receiver is this far below its peak.
};

/// The part of a case that determines the fields.
struct FieldSettings {
  BodySettings body;
  std::vector<Tissue> own_tissues;
  Antenna antenna;
  std::vector<double> depths_m;
  Pulse pulse;
  ReceiverSettings receivers;
  SolverSettings solver;
  std::optional<ReceivingAntenna> receiving_antenna{};
  std::vector<MonitorSettings> monitors{};
  ExposureSettings exposure{};
};

}  // namespace endorange
