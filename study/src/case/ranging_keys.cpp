#include "case/keys.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

/// A list of enumerators, by their names.
template <class Enum>
format::List<format::Choice<Enum>> list_of_named(std::span<const std::string_view> names,
                                                 std::size_t fewest = 1) {
  format::Choice<Enum> choice{};
  for (std::size_t i = 0; i < names.size(); ++i) choice.add(names[i], static_cast<Enum>(i));
  return {.each = choice, .fewest = fewest};
}

void define_protocol_keys(KeyTable table, RangingSettings& ranging) {
  table.key("estimators", ranging.estimators, list_of_named<EstimatorKind>(estimator_names),
            "each is trained and tested under every protocol");
  table.key(
      "protocols", ranging.protocols, list_of_named<Protocol>(protocol_names, 0),
      "if empty, held_out_bodies for several bodies, held_out_sites for several sites, else the others");
  table.key("test_fraction", ranging.test_fraction, format::Number{.high = 0.45, .above_low = true},
            "of each depth's receivers in random_split; as many again validate");
  table.key("matched_filter", ranging.matched_filter, format::Flag{},
            "filter E and H with the pulse's own spectrum; otherwise the receiver is flat over its band");
  table.key("curves", ranging.curves, format::Flag{},
            "also find the accuracy against signal-to-noise ratio and number of receivers");
  table.key("seed", ranging.seed, format::Whole{}, "of the noise, the split and the networks' first weights");
}

void define_noise_keys(KeyTable table, NoiseSettings& noise) {
  constexpr double nanojoule = 1e-9;
  table.key("enabled", noise.enabled, format::Flag{}, "add the errors below to the stored fields");
  table.key("thermal", noise.thermal, format::Flag{}, "the noise of the link budget");
  table.key("sent_energy_nj", noise.sent_energy_j, format::Number{nanojoule, 1e-6, 1e9},
            "pulses are summed coherently up to this; 1 nJ is 1 mW for 1 microsecond");
  table.key("noise_figure_db", noise.noise_figure_db, format::Number{.low = 0, .high = 100},
            "of a 0 dBi receiver at 290 K");
  table.key("jitter_ps", noise.jitter_s, format::Number{picosecond, 0, 1000},
            "standard deviation of each receiver's clock");
  table.key("gain_error_db", noise.gain_error_db, format::Number{.low = 0, .high = 20},
            "standard deviation of each receiver's gain; left out, 0.5 across bodies and in train, else 0");
  table.key("clock_offset_ps", noise.clock_offset_s, format::Number{picosecond, 0, 1e9},
            "the same of the implant's clock; left out, 1000 there, but 0 for clean");
  table.key("misplacement_mm", noise.misplacement_m, format::Number{millimetre, 0, 5},
            "the same of the array's place along x and y; left out, 1 there");
  table.key("transmit_gain_error_db", noise.transmit_gain_error_db, format::Number{.low = 0, .high = 20},
            "the same of the implant's strength");
  table.key("draws", noise.draws, format::Whole{1, 100'000},
            "for each test receiver; left out, enough for 200 independent errors at each depth");
  // The link budget has the energy and the noise figure in any case.
  if (!noise.enabled) {
    table.idle_except({"enabled", "sent_energy_nj", "noise_figure_db"},
                      {"no noise is added", "set noise.enabled to true"});
  }
}

void define_clean_keys(KeyTable table, CleanSettings& clean) {
  table.key("template", clean.shape,
            format::Choice<CleanTemplate>{{"envelope_squared", CleanTemplate::envelope_squared},
                                          {"pulse_squared", CleanTemplate::pulse_squared},
                                          {"pulse", CleanTemplate::pulse}},
            "what CLEAN correlates with; pulse_squared, and pulse as in the paper, slip whole cycles");
  table.key("path", clean.path,
            format::Choice<CleanPath>{{"strongest", CleanPath::strongest}, {"first", CleanPath::first}},
            "strongest or first: the path whose delay is the arrival time");
  table.key("stop_fraction", clean.stop_fraction, format::Number{.low = 0.001, .high = 1},
            "CLEAN ends at a peak this far below its first");
  table.key("calibrate_heights", clean.calibrate_heights, format::Flag{},
            "fit each height's own excess delay; otherwise a height only adds its time in air");
  table.key("curve", clean.curve,
            format::Choice<CalibrationCurve>{{"sum_of_sines", CalibrationCurve::sum_of_sines},
                                             {"straight_line", CalibrationCurve::straight_line}},
            "sum_of_sines, fitted to the permittivity; or straight_line, from delay to depth");
  table.key("max_sine_terms", clean.max_sine_terms, format::Whole{1, 8}, "cross-validation chooses how many");
}

void define_feature_keys(KeyTable table, FeatureSettings& features) {
  table.key("frequencies", features.frequencies, format::Whole{2, 4001},
            "the networks' inputs: spectrum magnitudes of |E x H|, from 0 Hz up");
  table.key("max_frequency_ghz", features.max_frequency_hz, format::Number{gigahertz, 0.001, 1000},
            "left out, 1.5 for each 1.4 of the pulse's bandwidth");
  table.key("scale", features.scale,
            format::Choice<FeatureScale>{{"db", FeatureScale::decibel}, {"linear", FeatureScale::linear}},
            "of those magnitudes: db, or linear as in the paper");
  table.key("floor_db", features.floor_db, format::Number{.low = -200, .high = 0},
            "against the value at 0 Hz");
}

void define_network_keys(KeyTable table, NetworkSettings& network) {
  table.key("hidden_units", network.hidden_units, format::Whole{1, 500}, "tanh units, in one layer");
  table.key("max_iterations", network.max_iterations, format::Whole{1, 10'000}, "of Levenberg-Marquardt");
  table.key("patience", network.patience, format::Whole{1, 10'000},
            "iterations without a better validation error before training stops");
  table.key("max_training_rows", network.max_training_rows, format::Whole{10, 5000},
            "filled with noise draws, or thinned at random; time grows as its cube");
}

void define_gp_keys(KeyTable table, GpSettings& gp) {
  table.key("polarizations", gp.polarizations,
            format::Choice<Polarizations>{{"all", Polarizations::all}, {"one", Polarizations::one}},
            "all, or one: only the component of E that is strongest at the first receiver");
  table.key("max_training_rows", gp.max_training_rows, format::Whole{1000, 2'000'000},
            "noise draws over all runs; time grows in proportion");
  table.key("layered_bodies", gp.layered_bodies, format::Whole{0, 20'000},
            "exact fields of variations on the layers above the training implants, to learn from too");
  table.key("field_error", gp.field_error, format::Number{.low = 0, .high = 1},
            "the share by which the fields that it will meet may differ from those of its training");
}

void mark_idle_ranging_keys(KeyTable& root, const RangingSettings& ranging) {
  using enum EstimatorKind;
  const auto uses = [&](EstimatorKind kind) { return std::ranges::count(ranging.estimators, kind) > 0; };
  // The other keys of [clean] shape the report's example of a trace.
  if (!uses(clean)) {
    root.idle({"clean.calibrate_heights", "clean.curve", "clean.max_sine_terms"},
              {"clean is not among the estimators", "add it to ranging.estimators"});
  }
  if (!uses(mlp) && !uses(cmlp) && !uses(elman)) {
    root.idle({"features.*", "network.*"},
              {"no network is among the estimators", "add mlp, cmlp or elman to ranging.estimators"});
  }
  if (!uses(gp)) root.idle({"gp.*"}, {"gp is not among the estimators", "add it to ranging.estimators"});
  if (!ranging.protocols.empty() && std::ranges::count(ranging.protocols, Protocol::random_split) == 0)
    root.idle({"ranging.test_fraction"},
              {"there is no random split", "add random_split to ranging.protocols"});
}

}  // namespace

void define_ranging_keys(KeyTable& root, RangingSettings& ranging) {
  define_protocol_keys(root.table("ranging", Stage::estimate), ranging);
  define_noise_keys(root.table("noise", Stage::estimate), ranging.noise);
  define_clean_keys(root.table("clean", Stage::estimate), ranging.clean);
  define_feature_keys(root.table("features", Stage::estimate), ranging.features);
  define_network_keys(root.table("network", Stage::estimate), ranging.network);
  define_gp_keys(root.table("gp", Stage::estimate), ranging.gp);
  mark_idle_ranging_keys(root, ranging);
}

}  // namespace endorange
