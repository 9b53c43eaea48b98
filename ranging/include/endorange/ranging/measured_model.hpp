#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "endorange/ranging/prediction.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

struct MeasuredModelSummary {
  std::size_t channels = 0;
  std::size_t measurements = 0;
  double shallowest_m = 0;
  double deepest_m = 0;
  Band band;
  double held_out_rmse_m = 0;  ///< With each depth left out of the training in turn.
};

/// An estimator for one phantom and one set-up, from measurements at known depths alone.
/// Everything here throws InputError at input that does not fit.
class MeasuredModel {
 public:
  /// Without `band`, all that the analyser swept, or the default pulse's. `place` is for messages.
  MeasuredModel(std::span<const LabReference> references, const std::optional<Band>& band,
                const std::optional<TimeGate>& gate, const std::string& place);
  explicit MeasuredModel(const std::filesystem::path& file);
  ~MeasuredModel();

  /// As opposed to a RangeModel, or anything else.
  [[nodiscard]] static bool is_in(const std::filesystem::path& file);

  /// Writes atomically.
  void save(const std::filesystem::path& file) const;

  [[nodiscard]] MeasuredModelSummary summary() const;
  [[nodiscard]] Prediction predict(const LabMeasurement& measured) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace endorange
