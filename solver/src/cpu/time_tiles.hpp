#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "endorange/solver/simulation.hpp"

namespace endorange {

/// An order of the row updates of many steps that reuses each row while it is in cache.
///
/// Step t of row (j, k) must follow step t of rows (j - 1, k) and (j, k - 1), and step t - 1 of rows
/// (j + 1, k) and (j, k + 1). In the skewed coordinates (j + t, k + t) all of those point backwards, so the
/// work can be cut into tiles: a strip of skewed j over a block of steps, swept along skewed k, one front at
/// a time. A tile trails the strip before it and the block before it, and any number can be under way.
///
/// A front may be several planes thick, and is then cut into bricks that fit in the core's own cache.
///
/// A thread keeps its tile until that catches up with another, and then turns to one that can go on.
class TimeTiles {
 public:
  static constexpr int no_tile = -1;

  TimeTiles(int rows, int planes, int steps, const TileShape& tile);

  /// Every thread calls this; together they call update(step, k, first_row, end_row) so that each step of
  /// each row comes once.
  template <class Update>
  void work(const Update& update) {
    for (int tile = wait_for_front(no_tile); tile != no_tile; tile = wait_for_front(tile)) {
      visit_front(tile, update);
      finish_front(tile);
    }
  }

  // The parts of work(), with which the schedule can be simulated.

  /// `held` if it can go on, or else another tile that can, which then replaces it. `no_tile` if there is
  /// none yet.
  [[nodiscard]] int choose(int held);
  void release(int tile);
  void finish_front(int tile);

  template <class Update>
  void visit_front(int tile, const Update& update) const {
    const int first_step = tile / strips_ * tile_.steps, steps = std::min(tile_.steps, steps_ - first_step);
    const int front_plane = fronts_done(tile) * tile_.brick_planes, strip_row = tile % strips_ * tile_.rows;
    for (int row = strip_row; row < strip_row + tile_.rows; row += tile_.brick_rows) {
      const int brick_end = std::min(row + tile_.brick_rows, strip_row + tile_.rows);
      for (int t = 0; t < steps; ++t) {
        const int first_row = std::max(0, row - t), end_row = std::min(rows_, brick_end - t);
        const int end_plane = std::min(planes_, front_plane - t + tile_.brick_planes);
        for (int k = std::max(0, front_plane - t); k < end_plane && first_row < end_row; ++k)
          update(first_step + t, k, first_row, end_row);
      }
    }
  }

 private:
  struct alignas(128) Progress {
    std::atomic<int> fronts_done = 0;
    std::atomic<bool> is_held = false;
  };

  [[nodiscard]] int fronts_done(int tile) const {
    return progress_[tile].fronts_done.load(std::memory_order_acquire);
  }
  [[nodiscard]] int fronts_allowed(int tile) const;
  [[nodiscard]] int claim(int least_fronts);
  /// `no_tile` when all is done.
  [[nodiscard]] int wait_for_front(int held);

  int rows_, planes_, steps_;
  TileShape tile_;
  int strips_, fronts_;
  std::vector<Progress> progress_;
  std::atomic<int> finished_before_ = 0;  ///< All older tiles are done.
};

/// What a tile's shape is chosen from.
struct TilingTask {
  int rows = 0;
  int planes = 0;
  int steps = 0;
  int threads = 1;
  double rows_in_cache = 0;      ///< In one thread's share of all levels.
  double rows_in_own_cache = 0;  ///< In its share of the first two levels.
};

/// The largest tile whose front stays in cache, and that leaves enough work for all threads at once.
[[nodiscard]] TileShape choose_tile_shape(const TilingTask& task);

}  // namespace endorange
