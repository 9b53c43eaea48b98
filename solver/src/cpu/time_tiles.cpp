#include "cpu/time_tiles.hpp"

#include <array>
#include <optional>
#include <utility>

#include "endorange/support/backoff.hpp"

namespace endorange {
namespace {

/// Turning to another tile costs about a front, for bringing its rows into cache.
constexpr int fronts_worth_a_change = 4;

int pieces_of(int whole, int piece) { return (whole + piece - 1) / piece; }

/// All the work, over the longest chain of fronts that must follow each other.
double mean_parallel_fronts(const TilingTask& task, const TileShape& tile) {
  const double blocks = pieces_of(task.steps, tile.steps), strips = 1.0 * task.rows / tile.rows;
  const double fronts = 1.0 * task.planes / tile.brick_planes;
  const double chain =
      fronts + strips +
      blocks * (pieces_of(tile.steps, tile.brick_planes) + 1 + pieces_of(tile.steps, tile.rows));
  return blocks * strips * fronts / chain;
}

/// The tile cut into bricks, if the core's own cache holds ones large enough to pay for their rims.
std::optional<TileShape> in_bricks(TileShape tile, const TilingTask& task) {
  constexpr int planes = 4, fewest_rows = 8;
  const int most_rows = static_cast<int>(task.rows_in_own_cache / (planes + 2)) - 2;
  if (std::min(most_rows, tile.rows) < fewest_rows) return std::nullopt;
  tile.brick_rows = pieces_of(tile.rows, pieces_of(tile.rows, most_rows));
  tile.brick_planes = planes;
  return tile;
}

}  // namespace

TimeTiles::TimeTiles(int rows, int planes, int steps, const TileShape& tile)
    : rows_(rows),
      planes_(planes),
      steps_(steps),
      tile_{tile.rows, std::min(tile.steps, steps), tile.brick_rows, tile.brick_planes},
      strips_(pieces_of(rows + tile_.steps - 1, tile_.rows)),
      fronts_(pieces_of(planes + tile_.steps - 1, tile_.brick_planes)),
      progress_(std::size_t{1} * strips_ * pieces_of(steps, tile_.steps)) {}

int TimeTiles::fronts_allowed(int tile) const {
  const int strip = tile % strips_;
  const int after_strip = strip > 0 ? fronts_done(tile - 1) : fronts_;
  if (tile < strips_) return after_strip;
  // The strip of the block before that did the last step of the row after this strip.
  const int feeding_strip = std::min(strips_ - 1, strip + pieces_of(tile_.steps, tile_.rows));
  const int fed = fronts_done(tile - strip - strips_ + feeding_strip);
  return std::min(after_strip, fed == fronts_ ? fronts_ : fed - pieces_of(tile_.steps, tile_.brick_planes));
}

// The oldest tile that is not done waits for nothing, so there is no deadlock.
int TimeTiles::claim(int least_fronts) {
  const int oldest = finished_before_;
  for (int tile = oldest; tile < std::ssize(progress_); ++tile) {
    const int done = fronts_done(tile);
    if (done == fronts_) continue;
    std::atomic<bool>& is_held = progress_[tile].is_held;
    if (!is_held && fronts_allowed(tile) >= std::min(fronts_, done + least_fronts) &&
        !is_held.exchange(true)) {
      // Another thread may have had it in the meantime.
      if (fronts_done(tile) < fronts_allowed(tile)) return tile;
      release(tile);
    }
    if (done == 0) tile += strips_ - 1 - tile % strips_;  // Nor can the rest of its block start.
  }
  return no_tile;
}

int TimeTiles::choose(int held) {
  const bool is_free = held == no_tile || fronts_done(held) == fronts_;
  if (!is_free && fronts_done(held) < fronts_allowed(held)) return held;
  const int other = claim(is_free ? 1 : fronts_worth_a_change);
  if (other != no_tile) release(held);
  return other;
}

void TimeTiles::release(int tile) {
  if (tile != no_tile) progress_[tile].is_held = false;
}

void TimeTiles::finish_front(int tile) {
  const int done = fronts_done(tile) + 1;
  progress_[tile].fronts_done.store(done, std::memory_order_release);
  if (done < fronts_) return;
  // Threads may race here, but each writes something true.
  int oldest = finished_before_;
  while (oldest < std::ssize(progress_) && fronts_done(oldest) == fronts_) ++oldest;
  finished_before_ = oldest;
}

int TimeTiles::wait_for_front(int held) {
  if (const int tile = choose(held); tile != no_tile) return tile;
  // The last tile trails all others.
  for (const Backoff backoff; fronts_done(static_cast<int>(progress_.size()) - 1) < fronts_;
       backoff.pause()) {
    if (const int tile = choose(held); tile != no_tile) return tile;
    if (!backoff.is_spinning()) release(std::exchange(held, no_tile));
  }
  return no_tile;
}

TileShape choose_tile_shape(const TilingTask& task) {
  constexpr std::array<TileShape, 11> shapes{{{48, 32},
                                              {32, 32},
                                              {24, 24},
                                              {24, 16},
                                              {16, 16},
                                              {12, 16},
                                              {12, 12},
                                              {8, 12},
                                              {8, 8},
                                              {6, 8},
                                              {4, 6}}};
  constexpr double spare_work = 2;
  // Bricks go to the shared cache far less often, so it may be fuller.
  constexpr double fuller_for_bricks = 1.25;
  const auto suits = [&task](const TileShape& tile, double rows_in_cache) {
    return (tile.rows + 2) * (tile.steps + 2) <= rows_in_cache &&
           mean_parallel_fronts(task, tile) >= spare_work * (task.threads - 1);
  };
  TileShape tile;
  for (const TileShape& shape : shapes) {
    tile = {shape.rows, pieces_of(task.steps, pieces_of(task.steps, shape.steps))};
    const std::optional<TileShape> bricked = in_bricks(tile, task);
    if (bricked && suits(*bricked, fuller_for_bricks * task.rows_in_cache)) return *bricked;
    if (suits(tile, task.rows_in_cache)) break;
  }
  return tile;
}

}  // namespace endorange
