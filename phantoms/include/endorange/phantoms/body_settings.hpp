#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace endorange {

struct Layer {
  std::string tissue;
  std::optional<double> thickness_m;  ///< The last layer has none.
};

/// Flat layers, from the skin inwards.
struct LayerSettings {
  std::vector<Layer> layers;
};

/// The built-in chest. The implant lies on the way from the skin to the heart.
struct TorsoSettings {
  double width_m = 340e-3;
  double front_to_back_m = 230e-3;
  double skin_m = 2e-3;
  double fat_m = 8e-3;
  double muscle_m = 12e-3;
};

/// A body from a file, entered from the front along one row of one slice.
struct VoxelSettings {
  std::filesystem::path file;
  int slice = 1427;
  int row = 370;
};

using BodySettings = std::variant<LayerSettings, TorsoSettings, VoxelSettings>;

}  // namespace endorange
