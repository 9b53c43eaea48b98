#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "endorange/solver/simulation.hpp"

namespace endorange {

/// An order of the row updates of many steps that reuses each row while it is in cache.
///
/// Step t of row (j, k) must follow step t of rows (j - 1, k) and (j, k - 1), and step t - 1 of rows
/// (j + 1, k) and (j, k + 1). In the skewed coordinates (j + t, k + t) all of those point backwards, so the
/// work can be cut into tiles: a strip of skewed j over a block of steps, swept along skewed k. A tile trails
/// the strip before it and the block before it, and any number of tiles can be under way at once.
class TimeTiles {
 public:
  TimeTiles(int rows, int planes, int steps, const TileShape& tile)
      : rows_(rows),
        planes_(planes),
        steps_(steps),
        tile_(tile),
        strips_((rows + tile.steps - 1 + tile.rows - 1) / tile.rows),
        fronts_(planes + tile.steps - 1),
        progress_(std::size_t{1} * strips_ * ((steps + tile.steps - 1) / tile.steps)) {}

  /// Every thread calls this; together they call update(step, j, k) once for each step of each row.
  /// Tiles are handed out in order, so the oldest one never waits and there is no deadlock.
  template <class Update>
  void work(const Update& update) {
    for (int tile = next_tile_++; tile < std::ssize(progress_); tile = next_tile_++) sweep(tile, update);
  }

 private:
  struct alignas(128) Progress {
    std::atomic<int> fronts_done{0};
  };

  template <class Update>
  void sweep(int tile, const Update& update) {
    const int block = tile / strips_, strip = tile % strips_;
    const int first_step = block * tile_.steps, steps = std::min(tile_.steps, steps_ - first_step);
    // The strip of the block before that did the last step of the row after this strip.
    const int feeding_strip = std::min(strips_ - 1, strip + 1 + (tile_.steps - 1) / tile_.rows);
    for (int front = 0; front < fronts_; ++front) {
      if (strip > 0) wait_for(tile - 1, front + 1);
      if (block > 0)
        wait_for((block - 1) * strips_ + feeding_strip, std::min(fronts_, front + tile_.steps + 1));
      for (int t = std::max(0, front - planes_ + 1); t < std::min(steps, front + 1); ++t) {
        const int first_row = strip * tile_.rows - t, end_row = std::min(rows_, first_row + tile_.rows);
        for (int j = std::max(0, first_row); j < end_row; ++j) update(first_step + t, j, front - t);
      }
      progress_[tile].fronts_done.store(front + 1, std::memory_order_release);
    }
  }

  void wait_for(int tile, int fronts) const {
    while (progress_[tile].fronts_done.load(std::memory_order_acquire) < fronts) std::this_thread::yield();
  }

  int rows_, planes_, steps_;
  TileShape tile_;
  int strips_, fronts_;
  std::vector<Progress> progress_;
  std::atomic<int> next_tile_{0};
};

}  // namespace endorange
