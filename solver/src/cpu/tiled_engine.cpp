#include <omp.h>

#include <algorithm>
#include <stdexcept>

#include "cpu/cache_size.hpp"
#include "cpu/row_hooks.hpp"
#include "cpu/row_storage.hpp"
#include "cpu/slab.hpp"
#include "cpu/time_tiles.hpp"
#include "engine.hpp"
#include "flush_denormals.hpp"

namespace endorange {
namespace {

/// Ranks swap their planes as they lie in memory, so on unlike machines they settle on one instruction set.
RowKernels find_row_kernels(const EngineOptions& options) {
  std::string own_names;
  for (const std::string& name : instruction_sets()) own_names += name + "\n";
  const std::vector<std::string> all_names = options.ranks.gather(own_names);
  for (const RowKernels& kernels : available_row_kernels()) {
    const std::string& name = kernels.instruction_set;
    const auto has_it = [&](const std::string& names) {
      return names.find(name + "\n") != std::string::npos;
    };
    const bool is_wanted = options.instruction_set.empty() || name == options.instruction_set;
    if (is_wanted && std::ranges::all_of(all_names, has_it)) return kernels;
  }
  throw std::invalid_argument("this processor has no " + options.instruction_set);
}

/// More would only take turns, and each would need its part of the cache and of the work.
int threads_with_a_core() { return std::min(omp_get_max_threads(), omp_get_num_procs()); }

class TiledEngine final : public Engine {
 public:
  TiledEngine(const Scheme& scheme, std::span<const YeePoint> watched, const EngineOptions& options)
      : rows_(scheme.shape()[1]),
        reach_(scheme.reach()),
        options_(options),
        slab_(choose_slab(scheme, options.ranks)),
        storage_(scheme, find_row_kernels(options), slab_.held),
        cache_(cache_share(threads_with_a_core() * Ranks::on_this_machine())),
        drives_(scheme.shape()[2]),
        taps_(scheme.shape()[2]),
        faces_(scheme.shape()[2]),
        branches_(scheme.shape()[2]) {
    for (const Injection& injection : storage_.injections()) {
      const YeePoint& point = injection.point;
      drives_.add(point.cell[2], {storage_.address(point), point.cell[1], injection.source, injection.gain});
    }
    for (int slot = 0; slot < std::ssize(watched); ++slot) {
      const YeePoint& point = watched[slot];
      if (slab_.own.contains(point.cell[2])) {
        taps_.add(point.cell[2], {storage_.address(point), point.cell[1], slot});
      }
    }
    drives_.sort();
    taps_.sort();
    add_sub_cell_hooks(scheme);
  }

  void advance(std::span<const StepIo> steps) override {
    if (slab_.halo_planes == 0) return advance_alone(steps);
    const int most_steps = slab_.halo_planes / reach_;
    for (auto rounds = (steps.size() + most_steps - 1) / most_steps; rounds > 0; --rounds) {
      const std::size_t count = steps.size() / rounds;
      renew_halos();
      advance_alone(steps.first(count));
      steps = steps.subspan(count);
    }
  }

  [[nodiscard]] float value(const YeePoint& point) const override { return *storage_.address(point); }
  void read_row(YeePoint first, std::span<float> values) const override { storage_.read_row(first, values); }
  [[nodiscard]] PlaneRange own_planes() const override { return slab_.own; }

  void visit_state(int k, const StateVisit& visit) override { storage_.visit_state(k, visit); }

 private:
  struct Drive {
    float* e;
    int row;
    int source;
    float gain;
  };
  struct Tap {
    const float* value;
    int row;
    int slot;
  };

  struct Face {
    float* h;
    int row;
    FaceCorrection correction;
  };
  struct Branch {
    float* e;
    int row;
    float* state;
    SeriesBranch branch;
  };

  void add_sub_cell_hooks(const Scheme& scheme) {
    const auto place = [this](const YeePoint& point) { return storage_.address(point); };
    for (const FaceTerms& face : scheme.faces()) {
      const auto [i, j, k] = face.h.cell;
      if (slab_.held.contains(k))
        faces_.add(k, {place(face.h), j, face.laid_out(place, slab_.held.first, slab_.held.end)});
    }
    for (int k = slab_.held.first; k < slab_.held.end; ++k) {
      float* state = storage_.branch_states(k);
      for (const auto& [point, branch] : storage_.branches(k)) {
        branches_.add(k, {place(point), point.cell[1], state, branch});
        state += SeriesBranch::state_floats;
      }
    }
    faces_.sort();
    branches_.sort();
  }

  void renew_halos() const {
    const auto border = [this](PlaneRange outgoing, PlaneRange incoming) -> Ranks::Border {
      return {std::as_bytes(storage_.state_of(outgoing)),
              std::as_writable_bytes(storage_.state_of(incoming))};
    };
    const PlaneRange own = slab_.own, below{slab_.held.first, own.first}, above{own.end, slab_.held.end};
    options_.ranks.swap_borders(border({own.first, own.first + below.count()}, below),
                                border({own.end - above.count(), own.end}, above));
  }

  [[nodiscard]] TileShape tile_shape(int steps) const {
    if (options_.tile) return *options_.tile;
    // The rest is for the rows on their way in and out, and for whatever else the machine is doing.
    constexpr double usable_share = 0.52;
    const double row_bytes = static_cast<double>(storage_.bytes()) / rows_ / slab_.held.count();
    const double rows_per_byte = usable_share / (row_bytes * reach_ * reach_);
    return choose_tile_shape({groups_of(rows_), groups_of(slab_.held.count()), steps, threads_with_a_core(),
                              rows_per_byte * cache_.bytes, rows_per_byte * cache_.own_bytes});
  }

  /// The tiles' rows and planes are groups of as many as a step reaches. With four-point differences E trails
  /// H by a row and a plane, which makes one more of each.
  [[nodiscard]] int groups_of(int count) const { return reach_ == 1 ? count : count / reach_ + 1; }

  void advance_alone(std::span<const StepIo> steps) const {
    if (slab_.own.count() == 0) return;
    const int count = static_cast<int>(steps.size());
    TimeTiles tiles(groups_of(rows_), groups_of(slab_.held.count()), count, tile_shape(count));
#pragma omp parallel num_threads(options_.tile ? omp_get_max_threads() : threads_with_a_core())
    {
      const FlushDenormals flush;
      tiles.work([&](int step, int plane_group, int first_group, int end_group) {
        // What can no longer reach this rank's own planes is left out.
        const int ahead = (count - step) * reach_;
        const PlaneRange needed{std::max(slab_.held.first, slab_.own.first - ahead),
                                std::min(slab_.held.end, slab_.own.end + ahead - 1)};
        const auto advance_rows = [&](RowPass pass, int k, int trail) {
          const int first_row = std::max(0, first_group * reach_ - trail),
                    end_row = std::min(rows_, end_group * reach_ - trail);
          if (!needed.contains(k - trail) || first_row >= end_row) return;
          if (pass != RowPass::e) correct_faces(k - trail, first_row, end_row);
          storage_.advance_rows(pass, k - trail, first_row, end_row);
          if (pass != RowPass::h) apply_hooks(steps[step], k - trail, first_row, end_row);
        };
        const int first_plane = slab_.held.first + plane_group * reach_;
        if (reach_ == 1) return advance_rows(RowPass::yee, first_plane, 0);
        for (int k = first_plane; k < first_plane + reach_; ++k) {
          advance_rows(RowPass::h, k, 0);
          advance_rows(RowPass::e, k, 1);
        }
      });
    }
  }

  void correct_faces(int k, int first_row, int end_row) const {
    for (const Face& face : faces_.of_rows(k, first_row, end_row)) face.correction.apply(face.h);
  }

  void apply_hooks(const StepIo& step, int k, int first_row, int end_row) const {
    for (const Drive& drive : drives_.of_rows(k, first_row, end_row)) {
      *drive.e += drive.gain * step.drives[drive.source];
    }
    for (const Branch& each : branches_.of_rows(k, first_row, end_row)) each.branch.apply(each.e, each.state);
    if (step.watched.empty()) return;
    for (const Tap& tap : taps_.of_rows(k, first_row, end_row)) step.watched[tap.slot] = *tap.value;
  }

  int rows_;
  int reach_;
  EngineOptions options_;
  RankSlab slab_;
  RowStorage storage_;
  CacheShare cache_;
  RowHooks<Drive> drives_;
  RowHooks<Tap> taps_;
  RowHooks<Face> faces_;
  RowHooks<Branch> branches_;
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
