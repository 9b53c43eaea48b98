#include "endorange/ranging/clean.hpp"

#include <boost/test/unit_test.hpp>

#include "endorange/ranging/features.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(clean_and_features)

using boost::test_tools::tolerance;

ReceiverModel flat_receiver() { return {Pulse{}, receiver_window(Pulse{}, 0.06, 0.08), {}, false}; }

/// Copies of a template, written out here so that the oracle shares no code with CLEAN.
std::vector<double> trace_with(CleanTemplate shape, const std::vector<ChannelPath>& paths) {
  const Pulse pulse;
  const ReceiverWindow window = flat_receiver().window();
  std::vector<double> trace(window.samples);
  for (std::size_t n = 0; n < trace.size(); ++n) {
    for (const ChannelPath& path : paths) {
      const double time_s = static_cast<double>(n) * window.interval_s - pulse.delay_s() - path.delay_s;
      const double base =
          shape == CleanTemplate::envelope_squared ? pulse.envelope(time_s) : pulse.value(time_s);
      trace[n] += path.amplitude * (shape == CleanTemplate::pulse ? base : base * base);
    }
  }
  return trace;
}

BOOST_AUTO_TEST_CASE(every_template_finds_delays_between_samples) {
  RandomEngine random = random_stream(1, {});
  for (const auto shape :
       {CleanTemplate::envelope_squared, CleanTemplate::pulse_squared, CleanTemplate::pulse}) {
    const Clean clean({.shape = shape}, flat_receiver());
    for (int trial = 0; trial < 50; ++trial) {
      const double delay_s = std::uniform_real_distribution(0.5e-9, 4e-9)(random);
      const std::vector<ChannelPath> found = clean.profile(trace_with(shape, {{delay_s, 3e-7}}));
      BOOST_REQUIRE_EQUAL(found.size(), 1U);
      // The coarsest case is the squared pulse, whose ripple has 5.5 samples a cycle and a third of the
      // peak. A parabola misses such a cosine by up to 0.023 of a 22 ps sample, and 3.7 % of its height.
      BOOST_TEST(std::abs(found.front().delay_s - delay_s) < 0.023 * 22.2e-12);
      BOOST_TEST(found.front().amplitude == 3e-7, tolerance(0.037 / 3));
    }
  }
}

BOOST_AUTO_TEST_CASE(paths_are_kept_down_to_a_tenth_and_the_option_picks_among_them) {
  const std::vector<double> trace =
      trace_with(CleanTemplate::envelope_squared, {{0.3e-9, 0.3}, {2.3e-9, 1}, {4.3e-9, 0.09}});
  const Clean strongest({}, flat_receiver()), first({.path = CleanPath::first}, flat_receiver());
  BOOST_TEST(strongest.profile(trace).size() == 2U);
  // Paths 5.8 σ apart overlap by 5e-8, so the parabola's error of 0.01 ps is all there is.
  BOOST_TEST(std::abs(strongest.arrival_s(trace) - 2.3e-9) < 0.05e-12);
  BOOST_TEST(std::abs(first.arrival_s(trace) - 0.3e-9) < 0.05e-12);
  BOOST_TEST(Clean({.stop_fraction = 0.05}, flat_receiver()).profile(trace).size() == 3U);
}

BOOST_AUTO_TEST_CASE(silence_gives_finite_answers) {
  const std::vector<double> silence = trace_with(CleanTemplate::pulse, {});
  BOOST_TEST(std::isfinite(Clean({}, flat_receiver()).arrival_s(silence)));
  for (const double feature : SpectralFeatures({}, flat_receiver())(silence))
    BOOST_TEST(std::isfinite(feature));
}

BOOST_AUTO_TEST_CASE(features_match_the_closed_form_wherever_the_pulse_lies) {
  const double sigma_s = Pulse{}.sigma_s(), energy = sigma_s * std::sqrt(pi) / 2;
  for (const double delay_s : {1e-9, 2.71e-9}) {
    const std::vector<double> trace = trace_with(CleanTemplate::pulse_squared, {{delay_s, 1}});
    const std::vector<double> decibels = SpectralFeatures({}, flat_receiver())(trace);
    const std::vector<double> linear =
        SpectralFeatures({.max_frequency_hz = {}, .scale = FeatureScale::linear}, flat_receiver())(trace);
    BOOST_REQUIRE_EQUAL(decibels.size(), 401U);
    for (std::size_t k = 0; k < decibels.size(); ++k) {
      const double shape = std::exp(-std::pow(pi * sigma_s * 3.75e6 * static_cast<double>(k), 2));
      // The lobe at twice the carrier is below 1e-20 here, which leaves rounding.
      BOOST_TEST(linear[k] == energy * shape, tolerance(1e-9));
      BOOST_TEST(decibels[k] == 10 * std::log10(energy * energy * (shape * shape + 1e-4)), tolerance(1e-9));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
