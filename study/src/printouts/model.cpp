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

Printout printout(const MeasuredModelSummary& model, const std::filesystem::path& file) {
  const std::array band_ghz{model.band.low_hz / gigahertz, model.band.high_hz / gigahertz};
  return {
      fmt::format("{}: for {} {} at {:g} to {:g} GHz, trained on {} measurements, {:.3g} to {:.3g} mm deep\n"
                  "RMSE {:.2g} mm, with each depth held out in turn\n",
                  file.string(), model.channels, model.channels == 1 ? "channel" : "channels", band_ghz[0],
                  band_ghz[1], model.measurements, in_mm(model.shallowest_m), in_mm(model.deepest_m),
                  in_mm(model.held_out_rmse_m)),
      json_line({{"model", file.string()},
                 {"estimator", "measured"},
                 {"receivers", model.channels},
                 {"runs", model.measurements},
                 {"bodies", 1},
                 {"shallowest_mm", in_mm(model.shallowest_m)},
                 {"deepest_mm", in_mm(model.deepest_m)},
                 {"band_ghz", band_ghz},
                 {"held_out_rmse_mm", in_mm(model.held_out_rmse_m)}})};
}

Printout printout(const PredictionReport& report, bool as_list) {
  if (as_list || report.rows.size() > 1) return {report_text(report), json_line(report_json(report))};
  return {prediction_text(report.rows.front().prediction),
          json_line(prediction_json(report.rows.front().prediction))};
}

}  // namespace endorange
