#pragma once

#include <cstddef>
#include <vector>

#include "samples/folds.hpp"
#include "samples/measurements.hpp"

namespace endorange {

class ModelArchive;

enum class Thoroughness {
  full,
  quick  ///< A shorter training, and neither intervals nor flags.
};

/// What an estimator may learn from: the rows that `fold` does not test, at `receivers`.
struct Training {
  const Measurements& measurements;
  const Fold& fold;
  const ReceiverList& receivers;
  Conditions conditions{};
  Thoroughness thoroughness = Thoroughness::full;
  bool knows_z = true;  ///< Whether observations will say how the skin curves under the array.
};

struct TrainingOutcome {
  int rows = 0;
  int iterations = 0;
  bool extrapolates = true;  ///< Whether its estimates follow an implant out of the trained depths.
};

struct DepthEstimate {
  double depth_m = 0;
  double spread_m = 1;  ///< In proportion to the likely error, if the estimator can tell.
};

/// Gives a depth from what an array of receivers observed. Threads may share one that is trained.
class Estimator {
 public:
  Estimator() = default;
  Estimator(const Estimator&) = delete;
  Estimator& operator=(const Estimator&) = delete;
  virtual ~Estimator() = default;

  /// The fitted rows must cover two depths or more.
  virtual TrainingOutcome train(const Training& training, RandomEngine& random) = 0;

  /// What it needs of each of so many receivers.
  [[nodiscard]] virtual std::vector<ComponentSet> components(std::size_t receivers) const = 0;

  /// Always finite. An estimator that is not coherent also takes a part of the training's receivers.
  [[nodiscard]] virtual DepthEstimate estimate(const Observation& observation) const = 0;

  /// Where it is scored at each receiver: how many receivers, up to that one, bear on the estimate.
  [[nodiscard]] virtual std::size_t memory() const { return 1; }

  /// Writes or reads what training has found.
  virtual void persist(ModelArchive& archive, std::size_t receivers) = 0;
};

}  // namespace endorange
