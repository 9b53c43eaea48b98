#include "endorange/support/fft.hpp"

#include <boost/test/unit_test.hpp>
#include <vector>

#include "endorange/support/constants.hpp"
#include "endorange/support/random.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(fourier_transforms)

std::vector<double> random_samples(std::size_t count) {
  RandomEngine random = random_stream(1, {count});
  std::vector<double> samples(count);
  for (double& sample : samples) sample = std::uniform_real_distribution(-1.0, 1.0)(random);
  return samples;
}

BOOST_AUTO_TEST_CASE(match_the_defining_sum_and_invert) {
  for (const std::size_t count : {1, 2, 7, 64, 90}) {
    const std::vector<double> samples = random_samples(count);
    std::vector<Complex> whole(count), half(count / 2 + 1), back(count);
    std::vector<double> real_back(count);
    fft(std::vector<Complex>(samples.begin(), samples.end()), whole);
    real_fft(samples, half);
    inverse_fft(whole, back);
    inverse_real_fft(half, real_back);
    const auto length = static_cast<double>(count);
    for (std::size_t k = 0; k < count; ++k) {
      Complex sum = 0;
      for (std::size_t n = 0; n < count; ++n) {
        sum += samples[n] * std::polar(1.0, -2 * pi * static_cast<double>(k * n) / length);
      }
      // Rounding, in sums of up to 90 terms of size 1.
      BOOST_TEST(std::abs(whole[k] - sum) < 1e-11);
      if (k < half.size()) BOOST_TEST(std::abs(half[k] - sum) < 1e-11);
      BOOST_TEST(std::abs(back[k] - length * samples[k]) < 1e-11);
      BOOST_TEST(std::abs(real_back[k] - length * samples[k]) < 1e-11);
    }
  }
}

BOOST_AUTO_TEST_CASE(threads_that_plan_at_once_get_the_same_bits) {
  const auto spectrum_of = [](std::size_t job) {
    const std::size_t count = 100 + job / 4;
    std::vector<Complex> spectrum(count / 2 + 1);
    real_fft(random_samples(count), spectrum);
    return spectrum;
  };
  std::vector<std::vector<Complex>> spectra(80);
#pragma omp parallel for num_threads(4) schedule(static, 1)
  for (std::size_t job = 0; job < spectra.size(); ++job) spectra[job] = spectrum_of(job);
  for (std::size_t job = 0; job < spectra.size(); ++job) BOOST_TEST((spectra[job] == spectrum_of(job)));
}

BOOST_AUTO_TEST_CASE(lengths_that_disagree_are_refused) {
  std::vector<Complex> spectrum(8);
  BOOST_CHECK_THROW(real_fft(random_samples(8), spectrum), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
