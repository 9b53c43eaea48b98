#pragma once

#include <cstddef>
#include <vector>

#include "endorange/ranging/ranging_settings.hpp"
#include "samples/measurements.hpp"

namespace endorange {

enum class Role : char { fit, validate, test };

/// One division of a study's rows.
struct Fold {
  Protocol protocol = Protocol::random_split;
  int number = 0;
  int test_draws = 1;
  std::vector<std::vector<Role>> roles;  ///< By run and receiver.
  /// How many bodies validate, or else sites of one body. None if it is depths of the sites that are fitted.
  std::size_t validating_anatomies = 0;

  /// In order of depth. Only for protocols that give all receivers of a run one role.
  [[nodiscard]] std::vector<std::size_t> runs_that(Role role) const;
  [[nodiscard]] std::vector<std::size_t> untested_runs() const;
};

/// Those of the settings or, if they name none, those that suit the numbers of bodies and sites.
[[nodiscard]] std::vector<Protocol> protocols_for(const RangingSettings& settings, const StudySize& size);

/// Tests nothing: for a model that is to be kept.
[[nodiscard]] Fold fold_for_training(const Measurements& measurements);

/// None if the study is too small for the protocol. No field is looked at.
[[nodiscard]] std::vector<Fold> make_folds(Protocol protocol, const Measurements& measurements,
                                           const RangingSettings& settings);

/// What make_folds will give, over all its folds. `size.depths` are those at each site.
struct FoldCounts {
  double folds = 0;
  double runs = 0;     ///< That are tested.
  double heights = 0;  ///< Likewise, of each run at one offset.
  double draws = 0;
  double array_draws = 0;  ///< Where all receivers give one error together.
};
[[nodiscard]] FoldCounts count_folds(Protocol protocol, const StudySize& size,
                                     const RangingSettings& settings);

[[nodiscard]] StudySize size_of(const Measurements& measurements);

}  // namespace endorange
