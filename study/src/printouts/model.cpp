#include <fmt/format.h>

#include "endorange/report/json_lines.hpp"
#include "endorange/study/model_stage.hpp"
#include "endorange/study/printouts.hpp"

namespace endorange {

Printout printout(const ModelSummary& model, const std::filesystem::path& file) {
  return {
      fmt::format("{}: {} for {} receivers, trained on {} runs in {} {}, {:.3g} to {:.3g} mm deep\n",
                  file.string(), name_of(model.estimator), model.receivers, model.runs, model.bodies,
                  model.bodies == 1 ? "body" : "bodies", in_mm(model.shallowest_m), in_mm(model.deepest_m)),
      json_line({{"model", file.string()},
                 {"estimator", name_of(model.estimator)},
                 {"receivers", model.receivers},
                 {"runs", model.runs},
                 {"bodies", model.bodies},
                 {"shallowest_mm", in_mm(model.shallowest_m)},
                 {"deepest_mm", in_mm(model.deepest_m)}})};
}

Printout printout(const RangeAnswer& answer) {
  if (answer.flag != RangeFlag::none) {
    return {answer.flag == RangeFlag::no_signal
                ? "no depth: there is no signal\n"
                : "no depth: the signal is unlike those that the model was trained on\n",
            json_line({{"depth_mm", nullptr},
                       {"low_mm", nullptr},
                       {"high_mm", nullptr},
                       {"flag", name_of(answer.flag)}})};
  }
  const auto shown_mm = [](double length_m) { return rounded(length_m / millimetre, 4); };
  const double depth_mm = shown_mm(answer.depth_m), low_mm = shown_mm(answer.interval.low_m),
               high_mm = shown_mm(answer.interval.high_m);
  return {fmt::format("{:.2f} mm deep; 90 % interval {:.2f} to {:.2f} mm\n", depth_mm, low_mm, high_mm),
          json_line({{"depth_mm", depth_mm}, {"low_mm", low_mm}, {"high_mm", high_mm}, {"flag", nullptr}})};
}

}  // namespace endorange
