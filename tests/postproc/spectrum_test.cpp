#include "endorange/postproc/spectrum.hpp"

#include <boost/test/unit_test.hpp>

#include "endorange/postproc/poynting.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(spectra)

BOOST_AUTO_TEST_CASE(pulse_spectrum_matches_closed_form_at_any_sampling) {
  const Pulse pulse;
  const double centre_s = 8 * pulse.sigma_s();
  const FrequencyGrid grid{.first_hz = 2.03e9, .step_hz = 37e6, .count = 111};
  const double peak = pulse.sigma_s() * std::sqrt(pi / 2);
  for (const double interval_s : {3e-12, 8.1e-12, 31e-12}) {
    std::vector<double> trace(static_cast<std::size_t>(2 * centre_s / interval_s));
    for (std::size_t n = 0; n < trace.size(); ++n) {
      trace[n] = pulse.value(static_cast<double>(n) * interval_s - centre_s);
    }
    const std::vector<Complex> spectrum = SpectrumSampler(trace.size() + 50, interval_s, grid)(trace);
    for (std::size_t k = 0; k < grid.count; ++k) {
      const double detuning = 2 * pi * pulse.sigma_s() * (grid.at_hz(k) - pulse.center_hz);
      const Complex expected =
          std::polar(peak * std::exp(-detuning * detuning / 2), -2 * pi * grid.at_hz(k) * centre_s - pi / 2);
      // The tails beyond 8 σ are below 1e-13; the rest is rounding of the chirp's phase.
      BOOST_TEST(std::abs(spectrum[k] - expected) < 1e-11 * peak);
    }
  }
}

BOOST_AUTO_TEST_CASE(samples_past_the_limit_are_left_out) {
  const SpectrumSampler sampler(3, 0.5, {.step_hz = 1, .count = 1});
  BOOST_TEST(sampler(std::vector<double>{1, 2, 3, 1000}).front().real() == 3,
             boost::test_tools::tolerance(1e-14));
}

BOOST_AUTO_TEST_CASE(poynting_magnitude_survives_fields_whose_squares_underflow) {
  // |(1, 2, 3) × (4, 5, 6)| = |(-3, 6, -3)|
  const std::vector<float> flux =
      poynting_magnitude(VectorTrace{{1e-14F, 2e-14F, 3e-14F}}, VectorTrace{{4e-16F, 5e-16F, 6e-16F}});
  BOOST_TEST(flux.front() * 1e30 == std::sqrt(54.0), boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
