#include <boost/test/unit_test.hpp>
#include <cmath>
#include <vector>

#include "statistics/model.hpp"

using namespace endorange;

BOOST_AUTO_TEST_CASE(the_quick_a2_of_resamples_is_that_of_boosts_functions) {
  RandomEngine engine = random_stream(1, {});
  for (const Distribution& truth : std::vector<Distribution>{{Family::gev, {5, 2, 0.8}},
                                                             {Family::gev, {5, 2, -0.9}},
                                                             {Family::gev, {5, 2, 1e-9}},
                                                             {Family::gamma, {0.05, 2}},
                                                             {Family::gamma, {3, 1e-3}},
                                                             {Family::gamma, {150, 1}},
                                                             {Family::nakagami, {0.3, 9}},
                                                             {Family::rician, {0, 2}},
                                                             {Family::rician, {3, 1}},
                                                             {Family::rician, {19, 2}}}) {
    for (const std::size_t size : {5, 16, 203}) {
      std::vector<double> values(size);
      for (double& value : values) value = model_of(truth.family).draw(truth.parameters, engine);
      const Sample sample = make_sample(values);
      // A tail of e^-14 that is off by 1e-13 moves its logarithm by 1e-7.
      BOOST_TEST(std::abs(quick_anderson_darling(truth, sample) - anderson_darling(truth, sample)) < 1e-7,
                 info(truth.family).name << " " << truth.parameters[0] << ", " << size << " values");
    }
  }
}
