#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace endorange {

inline constexpr std::size_t max_body_layers = 1000;
inline constexpr double max_layer_thickness_m = 10;

struct Layer {
  std::string tissue;
  std::optional<double> thickness_m;  ///< The last layer has none.
};

/// Flat layers, from the skin inwards.
struct LayerSettings {
  std::vector<Layer> layers;
};

/// The built-in chest. The implant lies on the way from the skin to the heart.
/// +x is the body's left, +y its head and +z its front. torso_dimensions() describes each length.
struct TorsoSettings {
  double width_m = 340e-3;
  double front_to_back_m = 230e-3;
  double height_m = 600e-3;
  double skin_m = 2e-3;
  double fat_m = 8e-3;
  double muscle_m = 12e-3;
  double rib_thickness_m = 8e-3;
  double rib_height_m = 14e-3;
  double rib_pitch_m = 28e-3;
  double cartilage_length_m = 40e-3;
  double sternum_width_m = 30e-3;
  double sternum_thickness_m = 11e-3;
  double heart_width_m = 120e-3;
  double heart_height_m = 110e-3;
  double heart_front_to_back_m = 90e-3;
  double heart_wall_m = 10e-3;
  double heart_left_m = 20e-3;
  double heart_gap_m = 4e-3;
  double entry_left_m = 25e-3;
  double entry_up_m = 0;
  double voxel_m = 0.5e-3;
  std::string fat_tissue = "fat";
};

/// One of the torso's lengths, with the values that it may take.
struct TorsoDimension {
  std::string_view key;  ///< In the case's [body] table.
  double TorsoSettings::*length_m;
  double least_mm;
  double most_mm;
  std::string_view meaning;
};

[[nodiscard]] std::span<const TorsoDimension> torso_dimensions();

/// A body from a file, entered from the front along one row of one slice. The axes are as for the torso.
struct VoxelSettings {
  std::filesystem::path file;
  int slice = 1427;  ///< The number in the picture's name.
  /// Of pixels, from 0 at the top of the picture. If left out, the row that lies 370 mm from the top.
  std::optional<int> row{};
  std::string fat_tissue = "fat";
};

using BodySettings = std::variant<LayerSettings, TorsoSettings, VoxelSettings>;

}  // namespace endorange
