#pragma once

// What the finished runs of a MapPlan hold. `dir` has their files. All throw InputError if one is not whole.

#include <array>
#include <filesystem>
#include <string>

#include "endorange/simulation/field_settings.hpp"
#include "endorange/support/body_slice.hpp"
#include "endorange/support/field_maps.hpp"

namespace endorange {

struct StoredMaps {
  FieldMaps maps;
  std::string body_name{};
  Vec3 centre_m{};                    ///< A point of the region, near its middle.
  std::array<BodySlice, 3> slices{};  ///< Through it, across x, y and z.
  double current_error = 0;           ///< The share of the antenna's field that its currents miss.
};

[[nodiscard]] StoredMaps read_field_maps(const std::filesystem::path& dir, const FieldSettings& settings);

/// `body` counts from 1.
[[nodiscard]] TestBody read_test_body(const std::filesystem::path& dir, const FieldSettings& settings,
                                      const FieldMaps& maps, int body);

}  // namespace endorange
