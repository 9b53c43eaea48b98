#include "machine/gpu_deal.hpp"

#include <boost/test/unit_test.hpp>

namespace endorange {
namespace {

/// For each rank, each of its GPUs and the count of that GPU's users.
std::string gpus_as_dealt(const std::vector<std::vector<std::string>>& seen) {
  std::string text;
  for (int rank = 0; rank < std::ssize(seen); ++rank) {
    if (rank > 0) text += " ";
    for (const DealtGpu& gpu : deal_gpus(seen, rank))
      text += seen[rank][gpu.number] + std::to_string(gpu.sharing);
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gpu_deal)

BOOST_AUTO_TEST_CASE(ranks_that_see_the_same_gpus_divide_them) {
  BOOST_TEST(gpus_as_dealt({{"a", "b", "c"}}) == "a1b1c1");
  BOOST_TEST(gpus_as_dealt({{"a", "b", "c"}, {"a", "b", "c"}}) == "a1c1 b1");
  BOOST_TEST(gpus_as_dealt({{"a", "b"}, {"a", "b"}, {"a", "b"}}) == "a2 b1 a2");
  BOOST_TEST(gpus_as_dealt({{"a", "b"}, {"c", "d"}, {"a", "b"}, {"c", "d"}}) == "a1 c1 b1 d1");
}

BOOST_AUTO_TEST_CASE(ranks_that_were_given_their_own_keep_them) {
  BOOST_TEST(gpus_as_dealt({{"a"}, {"b"}}) == "a1 b1");
  BOOST_TEST(gpus_as_dealt({{"a", "b"}, {"c", "d"}}) == "a1b1 c1d1");
  BOOST_TEST(gpus_as_dealt({{"a"}, {"a"}, {"b"}}) == "a2 a2 b1");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
