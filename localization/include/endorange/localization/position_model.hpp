#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "endorange/localization/fix.hpp"
#include "endorange/localization/localization_settings.hpp"
#include "endorange/support/field_maps.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// One body's maps, and what is needed to locate an implant with them. Threads may share one.
class PositionModel {
 public:
  /// Calibrates on all of `bodies`, of which there must be one.
  PositionModel(FieldMaps maps, std::span<const TestBody> bodies, const LocalizationSettings& settings);
  /// Throws InputError if the file is missing, damaged or of a later format.
  explicit PositionModel(const std::filesystem::path& file);
  ~PositionModel();

  [[nodiscard]] static bool is_in(const std::filesystem::path& file);

  /// Writes atomically. `case_text` is stored for people.
  void save(const std::filesystem::path& file, const std::string& case_text) const;

  [[nodiscard]] const MapLayout& layout() const;

  /// Takes E, the source and the time axis. The receivers' positions only tell which is which. Throws
  /// InputError at `place` if the receivers or the band are others than the model's.
  [[nodiscard]] Fix locate(const Traces& traces, const std::string& place) const;

  /// By smooth_track, with the case's step.
  [[nodiscard]] std::vector<Fix> smoothed(std::span<const Fix> fixes) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace endorange
