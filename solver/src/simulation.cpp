#include "endorange/solver/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "divergence.hpp"
#include "engine.hpp"
#include "recorder.hpp"

namespace endorange {
namespace {

/// Bounds the buffers, and the time for which a divergence can go unseen.
constexpr std::int64_t longest_batch = 96;

}  // namespace

struct Simulation::Parts {
  Parts(Model given, const EngineOptions& options)
      : model(std::move(given)),
        scheme(model),
        recorder(model),
        engine(options.reference ? make_reference_engine(scheme, recorder.watched())
                                 : make_tiled_engine(scheme, recorder.watched(), options)) {}

  void advance_batch(std::int64_t count) {
    std::vector<std::vector<float>> drives(count), watched(count);
    std::vector<StepIo> batch;
    for (std::int64_t index = 0; index < count; ++index) {
      const double mid_step_s = (static_cast<double>(steps + index) + 0.5) * model.time_step_s;
      for (const Waveform& source : scheme.sources())
        drives[index].push_back(static_cast<float>(source(mid_step_s)));
      if (recorder.needs(steps + index)) watched[index].resize(recorder.watched().size());
      batch.push_back({drives[index], watched[index]});
    }
    engine->advance(batch);
    for (const StepIo& step : batch) {
      if (recorder.needs(steps)) recorder.record(steps, step.watched);
      ++steps;
    }
  }

  Model model;
  Scheme scheme;
  Recorder recorder;
  std::unique_ptr<Engine> engine;
  std::int64_t steps = 0;
};

Simulation::Simulation(Model model, const EngineOptions& options)
    : parts_(std::make_unique<Parts>(std::move(model), options)) {}

Simulation::~Simulation() = default;

void Simulation::advance(std::int64_t steps) {
  for (std::int64_t left = steps; left > 0; left -= longest_batch) {
    parts_->advance_batch(std::min(left, longest_batch));
    if (has_diverged(*parts_->engine, parts_->scheme.shape())) {
      throw std::runtime_error(fmt::format("the fields diverged by step {} ({:.3g} ns), {}", parts_->steps,
                                           time_s() / nanosecond, strongest_field_place()));
    }
  }
}

std::int64_t Simulation::steps() const { return parts_->steps; }
double Simulation::time_s() const { return static_cast<double>(steps()) * parts_->model.time_step_s; }
const Traces& Simulation::traces() const { return parts_->recorder.traces(); }

std::string Simulation::strongest_field_place() const {
  const Index3 cell = strongest_cell(*parts_->engine, parts_->scheme.shape());
  const Vec3 place_m = parts_->model.grid.node_m(cell);
  return fmt::format("near ({:.1f}, {:.1f}, {:.1f}) mm, in cell ({})", place_m[0] / millimetre,
                     place_m[1] / millimetre, place_m[2] / millimetre, fmt::join(cell, ", "));
}

double simulation_memory_bytes(const ModelSize& size) {
  constexpr double widest_vector = 16;
  constexpr double row_record_floats = 24;
  constexpr double points_per_probe = 6 * 64;
  constexpr double floats_per_watched_point = 48;  // Its bookkeeping, and its values in a batch.
  const double row_length = size.cells[0] + widest_vector;
  const double pml_share = 2.0 * size.pml_cells * (1 / size.cells[1] + 1 / size.cells[2]);
  const double x_pml_length = 2 * (size.pml_cells + widest_vector / 2);
  const double floats_per_cell = 6 + 4 * pml_share + size.material_fraction * (3 * size.debye_poles + 1);
  const double floats_per_row = row_length * floats_per_cell + 4 * x_pml_length + row_record_floats;
  const double floats_per_probe = points_per_probe * floats_per_watched_point + 3 * 6 * size.samples;
  return sizeof(float) * (floats_per_row * size.cells[1] * size.cells[2] + floats_per_probe * size.probes);
}

}  // namespace endorange
