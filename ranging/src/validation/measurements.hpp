#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "endorange/ranging/estimator.hpp"
#include "endorange/ranging/validation.hpp"

namespace endorange {

/// Receiver numbers, in order of height.
using ReceiverList = std::vector<std::size_t>;

/// Tells apart the random streams of a study.
enum class Stream : std::uint64_t { training_noise, test_noise, split, estimator };

/// Which noise a reception gets. Receptions share none unless all of this is equal.
struct NoiseKey {
  Stream stream = Stream::training_noise;
  int draw = 0;
  std::size_t tested_receiver = 0;  ///< Keeps apart the sweeps that lead up to different test rows.
};

/// A study's runs in order of depth, from which any number of noisy receptions can be drawn.
class Measurements {
 public:
  Measurements(std::span<const RangingRun> runs, const Pulse& pulse, const RangingSettings& settings);

  [[nodiscard]] const std::vector<RangingRun>& runs() const { return runs_; }
  [[nodiscard]] const ReceiverModel& receiver_model() const { return model_; }

  /// The receivers at each offset, the one nearest the axis first.
  [[nodiscard]] const std::vector<ReceiverList>& offsets() const { return offsets_; }

  [[nodiscard]] Reception receive(std::size_t run, std::size_t receiver, const NoiseKey& key) const;
  [[nodiscard]] double snr_db(std::size_t run, std::size_t receiver) const;

 private:
  std::vector<RangingRun> runs_;
  std::uint64_t seed_;
  ReceiverModel model_;
  std::vector<ReceiverList> offsets_;
  std::vector<std::vector<FieldSpectra>> spectra_;  ///< By run and receiver.
};

}  // namespace endorange
