#include <boost/test/unit_test.hpp>
#include <numeric>
#include <queue>

#include "cpu/slab.hpp"
#include "cpu/time_tiles.hpp"
#include "endorange/support/random.hpp"

BOOST_AUTO_TEST_SUITE(schedule)

using namespace endorange;

namespace {

/// Runs the real schedule on imaginary threads, and returns the share of their time in which they work.
/// `cost` gives the time of a row. A thread that finds no work looks again after `nap`, and a front that a
/// thread has not done the last one of takes twice as long, for its rows are not in cache.
template <class Cost, class Update>
double simulated_efficiency(const TilingTask& task, const TileShape& shape, const Cost& cost,
                            const Update& update) {
  constexpr double nap = 200;  // About 40 µs, in rows of 100 cells of air.
  TimeTiles tiles(task.rows, task.planes, task.steps, shape);
  struct Thread {
    double free_at = 0;
    int tile = TimeTiles::no_tile;
    bool is_working = false;

    bool operator<(const Thread& other) const { return free_at > other.free_at; }
  };
  std::priority_queue<Thread> threads({}, std::vector<Thread>(task.threads));
  double work = 0, end = 0;
  auto rows_left = std::int64_t{task.rows} * task.planes * task.steps;
  while (rows_left > 0) {
    const Thread thread = threads.top();
    threads.pop();
    if (thread.is_working) {
      tiles.visit_front(thread.tile, [&](int step, int k, int first_row, int end_row) {
        for (int j = first_row; j < end_row; ++j, --rows_left) update(step, j, k);
      });
      tiles.finish_front(thread.tile);
      end = thread.free_at;
    }
    const int tile = tiles.choose(thread.tile);
    if (tile == TimeTiles::no_tile) {
      if (!thread.is_working) tiles.release(thread.tile);
      threads.push({thread.free_at + nap, thread.is_working ? thread.tile : TimeTiles::no_tile});
      continue;
    }
    double time = 0;
    tiles.visit_front(tile, [&](int /*step*/, int k, int first_row, int end_row) {
      for (int j = first_row; j < end_row; ++j) time += cost(j, k);
    });
    work += time;
    threads.push({thread.free_at + (tile == thread.tile ? time : 2 * time), tile, true});
  }
  return work / (end * task.threads);
}

}  // namespace

BOOST_AUTO_TEST_CASE(each_row_gets_each_step_once_and_in_order) {
  RandomEngine random = random_stream(1, {});
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int trial = 0; trial < 300; ++trial) {
    const TilingTask task{up_to(20), up_to(20), up_to(30), up_to(40)};
    std::vector<std::vector<int>> done(task.rows, std::vector<int>(task.planes));
    int faults = 0;
    simulated_efficiency(
        task, {up_to(9), up_to(9), up_to(9), up_to(4)}, [&](int /*j*/, int /*k*/) { return up_to(100); },
        [&](int step, int j, int k) {
          const bool lower_are_ahead =
              (j == 0 || done[j - 1][k] == step + 1) && (k == 0 || done[j][k - 1] == step + 1);
          const bool higher_are_level = (j + 1 == task.rows || done[j + 1][k] == step) &&
                                        (k + 1 == task.planes || done[j][k + 1] == step);
          if (done[j][k]++ != step || !lower_are_ahead || !higher_are_level) ++faults;
        });
    BOOST_TEST_REQUIRE(faults == 0, "trial " << trial);
  }
}

// The figures of docs/performance.md are this test's messages.
BOOST_AUTO_TEST_CASE(many_threads_find_work) {
  for (const Index3& shape : {Index3{100, 100, 200}, Index3{256, 256, 256}, Index3{512, 512, 512}}) {
    // As in the `tissue` workload, on cores with 2 MB of cache each to spare, a quarter of it their own.
    const auto cost = [&](int j, int k) {
      const auto absorbs = [](int cell, int cells) { return cell < 8 || cell >= cells - 8 ? 0.6 : 0; };
      return shape[0] / 100.0 * ((k < shape[2] / 2 ? 1.8 : 1) + absorbs(j, shape[1]) + absorbs(k, shape[2]));
    };
    for (const int threads : {16, 64, 128}) {
      const TilingTask task{shape[1], shape[2], 96, threads, 2e6 / (40 * shape[0]), 5e5 / (40 * shape[0])};
      const TileShape tile = choose_tile_shape(task);
      const double efficiency =
          simulated_efficiency(task, tile, cost, [](int /*step*/, int /*j*/, int /*k*/) {});
      BOOST_TEST_MESSAGE(shape[0] << " x " << shape[1] << " x " << shape[2] << ", " << threads
                                  << " threads, tiles of " << tile.rows << " x " << tile.steps << ": "
                                  << efficiency);
      if (threads <= 64) BOOST_TEST(efficiency > 0.75);
    }
  }
}

BOOST_AUTO_TEST_CASE(slabs_cover_the_grid_and_reach_only_their_neighbours) {
  RandomEngine random = random_stream(2, {});
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<double> costs(1 + random() % 90);
    for (double& cost : costs) cost = static_cast<double>(1 + random() % (random() % 9 == 0 ? 300 : 3));
    const int ranks = 1 + static_cast<int>(random() % 12);
    RankSlab below = cut_slab(costs, 0, ranks);
    BOOST_TEST_REQUIRE(below.own.first == 0);
    for (int rank = 1; rank < ranks; ++rank) {
      const RankSlab slab = cut_slab(costs, rank, ranks);
      BOOST_TEST_REQUIRE(slab.halo_planes == below.halo_planes);
      if (slab.own.count() == 0) continue;
      BOOST_TEST_REQUIRE(slab.own.first == below.own.end);
      BOOST_TEST_REQUIRE((slab.held.first >= below.own.first && below.held.end <= slab.own.end));
      BOOST_TEST_REQUIRE(slab.own.first - slab.held.first == slab.halo_planes);
      BOOST_TEST_REQUIRE(below.held.end - below.own.end == slab.halo_planes);
      below = slab;
    }
    BOOST_TEST_REQUIRE(below.own.end == std::ssize(costs));
  }
}

BOOST_AUTO_TEST_CASE(slabs_are_balanced_by_cost) {
  std::vector<double> costs(300, 1);
  std::fill_n(costs.begin(), 100, 2);
  for (int rank = 0; rank < 4; ++rank) {
    const PlaneRange own = cut_slab(costs, rank, 4).own;
    BOOST_TEST(std::accumulate(costs.begin() + own.first, costs.begin() + own.end, 0.0) == 100);
  }
}

BOOST_AUTO_TEST_CASE(no_rank_holds_more_than_its_stated_share) {
  // Tissue with two poles below air.
  std::vector<double> costs(300, 6), floats(300, 6);
  std::fill_n(costs.begin(), 150, 11);
  std::fill_n(floats.begin(), 150, 12);
  for (const int ranks : {1, 2, 3, 8, 30, 200}) {
    for (int rank = 0; rank < ranks; ++rank) {
      const PlaneRange held = cut_slab(costs, rank, ranks).held;
      const double share =
          std::accumulate(floats.begin() + held.first, floats.begin() + held.end, 0.0) / (150 * 18);
      BOOST_TEST(share <= rank_memory_share(300, ranks));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
