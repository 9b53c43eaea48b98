#pragma once

// What `train` and `predict` do with [localization].

#include <optional>

#include "endorange/report/printout.hpp"
#include "endorange/study/model_stage.hpp"

namespace endorange {

/// Nothing if the case or study has no [localization].
[[nodiscard]] std::optional<Printout> train_position_model(const TrainRequest& request,
                                                           const Observer& observer);

/// Nothing if the model is one of depth. Without `as_list`, a single fix is given alone.
[[nodiscard]] std::optional<Printout> predict_positions(const PredictRequest& request, bool as_list = false);

}  // namespace endorange
