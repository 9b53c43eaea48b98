#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "endorange/support/exposure.hpp"

namespace endorange {

/// What a run's [exposure] and [fields] gave.
struct MonitoredFields {
  std::optional<Exposure> exposure;
  std::vector<FieldMap> maps;
  /// An HDF5 file with the volumes, which are too large to hold. write_run_file makes it the run's file.
  std::filesystem::path volumes_file;
};

}  // namespace endorange
