#include <algorithm>
#include <stdexcept>

#include "cpu/row_storage.hpp"
#include "cpu/time_tiles.hpp"
#include "engine.hpp"
#include "flush_denormals.hpp"

namespace endorange {
namespace {

RowKernels find_row_kernels(const std::string& instruction_set) {
  for (const RowKernels& kernels : available_row_kernels()) {
    if (instruction_set.empty() || kernels.instruction_set == instruction_set) return kernels;
  }
  throw std::invalid_argument("this processor has no " + instruction_set);
}

class TiledEngine final : public Engine {
 public:
  TiledEngine(const Scheme& scheme, std::span<const YeePoint> watched, const EngineOptions& options)
      : shape_(scheme.shape()),
        tile_(options.tile),
        storage_(scheme, find_row_kernels(options.instruction_set)),
        hooks_(std::size_t{1} * shape_[1] * shape_[2]) {
    for (const Injection& injection : storage_.injections()) {
      hooks_for(injection.point)
          .drives.push_back({storage_.address(injection.point), injection.source, injection.gain});
    }
    for (std::size_t slot = 0; slot < watched.size(); ++slot) {
      hooks_for(watched[slot]).taps.push_back({storage_.address(watched[slot]), slot});
    }
  }

  void advance(std::span<const StepIo> steps) override {
    TimeTiles tiles(shape_[1], shape_[2], static_cast<int>(steps.size()), tile_);
#pragma omp parallel
    {
      const FlushDenormals flush;
      tiles.work([&](int step, int j, int k) {
        storage_.advance_row(j, k);
        if (const auto& hooks = hooks_[row_number(j, k)]) hooks->apply(steps[step]);
      });
    }
  }

  [[nodiscard]] float value(const YeePoint& point) const override { return *storage_.address(point); }

 private:
  /// The sources and watched points of one row.
  struct RowHooks {
    struct Drive {
      float* e;
      int source;
      float gain;
    };
    struct Tap {
      const float* value;
      std::size_t slot;
    };

    void apply(const StepIo& step) const {
      for (const Drive& drive : drives) *drive.e += drive.gain * step.drives[drive.source];
      if (step.watched.empty()) return;
      for (const Tap& tap : taps) step.watched[tap.slot] = *tap.value;
    }

    std::vector<Drive> drives;
    std::vector<Tap> taps;
  };

  [[nodiscard]] std::size_t row_number(int j, int k) const { return std::size_t{1} * k * shape_[1] + j; }

  RowHooks& hooks_for(const YeePoint& point) {
    auto& hooks = hooks_[row_number(point.cell[1], point.cell[2])];
    if (!hooks) hooks = std::make_unique<RowHooks>();
    return *hooks;
  }

  Index3 shape_;
  TileShape tile_;
  RowStorage storage_;
  std::vector<std::unique_ptr<RowHooks>> hooks_;  ///< Null for most rows.
};

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const RowKernels& kernels : available_row_kernels()) names.push_back(kernels.instruction_set);
  return names;
}

std::unique_ptr<Engine> make_tiled_engine(const Scheme& scheme, std::span<const YeePoint> watched,
                                          const EngineOptions& options) {
  return std::make_unique<TiledEngine>(scheme, watched, options);
}

}  // namespace endorange
