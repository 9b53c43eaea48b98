#include "endorange/postproc/channel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "endorange/postproc/poynting.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

/// Of a power over the numbers of its samples, or of its spectrum's.
struct PowerMoments {
  double sum = 0, first = 0, second = 0;

  void add(std::size_t sample, double power) {
    const auto at = static_cast<double>(sample);
    sum += power;
    first += power * at;
    second += power * at * at;
  }
  [[nodiscard]] double mean() const { return first / sum; }
  [[nodiscard]] double variance() const { return second / sum - mean() * mean(); }
};

PowerMoments source_moments(const Traces& traces) {
  PowerMoments moments;
  for (std::size_t n = 0; n < traces.samples(); ++n) moments.add(n, traces.source[n] * traces.source[n]);
  return moments;
}

/// Adds a trace's power spectrum. `padded` is the trace, as long as the transform.
void add_power_spectrum(std::span<const double> padded, PowerMoments& moments) {
  if (std::ranges::all_of(padded, [](double value) { return value == 0; })) return;
  std::vector<Complex> spectrum(padded.size() / 2 + 1);
  real_fft(padded, spectrum);
  for (std::size_t bin = 0; bin < spectrum.size(); ++bin) moments.add(bin, std::norm(spectrum[bin]));
}

/// In samples. With H the channel and S the pulse, it is ∫ |S|² |H' + j delay H|² over ∫ |S H|², which for a
/// Gaussian pulse comes to the growth of the variance in time, plus σ⁴ times that about the carrier in ω.
double spread_of_response(const std::array<PowerMoments, 2>& sent,
                          const std::array<PowerMoments, 2>& received, std::size_t length) {
  const double sigma_squared = 2 * sent[0].variance(), radians_per_bin = 2 * pi / static_cast<double>(length);
  const double wider_bins =
      received[1].variance() + std::pow(received[1].mean() - sent[1].mean(), 2) - sent[1].variance();
  const double variance =
      received[0].variance() - sent[0].variance() + std::pow(sigma_squared * radians_per_bin, 2) * wider_bins;
  return std::sqrt(std::max(variance, 0.0));
}

/// On a dipole's own axis H vanishes, and what is left of E × H is rounding.
double loss_outside_nulls_db(double sent, double flux, double squared_field) {
  constexpr double least_share_of_plane_wave = 1e-4;
  if (flux * vacuum_impedance_ohm <= least_share_of_plane_wave * squared_field)
    return std::numeric_limits<double>::infinity();
  return 10 * std::log10(sent / flux);
}

using VectorSpectrum = std::array<std::vector<Complex>, 3>;

/// With the last `fade_samples` faded out. A cut would leak the frequencies that still ring over all others.
VectorSpectrum faded_spectrum(const VectorTrace& field, const SpectrumSampler& transform,
                              double fade_samples) {
  VectorSpectrum spectra;
  std::vector<double> trace(field.size());
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t n = 0; n < field.size(); ++n) {
      const double left = static_cast<double>(field.size() - n) / fade_samples;
      trace[n] = field[n][axis] * (left < 1 ? std::pow(std::sin(pi * left / 2), 2) : 1);
    }
    spectra[axis] = transform(trace);
  }
  return spectra;
}

double squared_size(const VectorSpectrum& spectrum, std::size_t k) {
  return std::norm(spectrum[0][k]) + std::norm(spectrum[1][k]) + std::norm(spectrum[2][k]);
}

/// The square of the spectrum's error at each frequency: what another length of the fade would change, and
/// the rounding noise, which is all that the trace holds far above the band.
std::vector<double> numerical_floor(const VectorTrace& field, double interval_s,
                                    const FrequencyGrid& frequencies, const VectorSpectrum& spectrum,
                                    double fade_samples) {
  constexpr std::size_t noise_points = 16;
  const double top_hz = frequencies.at_hz(frequencies.count - 1);
  double noise = 0;
  if (4 * top_hz * interval_s < 0.5) {
    const SpectrumSampler above_band(field.size(), interval_s,
                                     {3 * top_hz, top_hz / noise_points, noise_points});
    const VectorSpectrum rest = faded_spectrum(field, above_band, fade_samples);
    for (std::size_t k = 0; k < noise_points; ++k) noise = std::max(noise, squared_size(rest, k));
  }
  std::vector<double> floor(frequencies.count, noise);
  const SpectrumSampler transform(field.size(), interval_s, frequencies);
  for (const double stretch : {0.6, 1.6}) {
    const VectorSpectrum other = faded_spectrum(field, transform, stretch * fade_samples);
    for (std::size_t k = 0; k < floor.size(); ++k) {
      for (int axis = 0; axis < 3; ++axis) floor[k] += std::norm(other[axis][k] - spectrum[axis][k]);
    }
  }
  return floor;
}

LossLine fit_loss_line(std::span<const double> x, std::span<const double> y) {
  const auto count = static_cast<double>(x.size());
  const double mean_x = std::accumulate(x.begin(), x.end(), 0.0) / count;
  const double mean_y = std::accumulate(y.begin(), y.end(), 0.0) / count;
  double xx = 0, xy = 0, residuals = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  LossLine line{mean_y - xy / xx * mean_x, xy / xx, {}};
  for (std::size_t i = 0; i < x.size(); ++i)
    residuals += std::pow(y[i] - line.at_reference_db - line.slope * x[i], 2);
  if (x.size() > 2) line.spread_db = std::sqrt(residuals / (count - 2));
  return line;
}

}  // namespace

std::vector<ChannelFigures> channel_figures(const Traces& traces, double sent_energy_j) {
  const PowerMoments sent = source_moments(traces);
  std::vector<double> padded = traces.source;
  padded.resize(std::bit_ceil(padded.size()));
  PowerMoments sent_spectrum;
  add_power_spectrum(padded, sent_spectrum);
  std::vector<ChannelFigures> figures;
  figures.reserve(traces.receivers.size());
  for (const ReceiverTrace& receiver : traces.receivers) {
    PowerMoments field, spectrum;
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::transform(receiver.e_v_per_m, padded.begin(), [axis](const auto& e) { return e[axis]; });
      add_power_spectrum(padded, spectrum);
    }
    double flux = 0;
    for (std::size_t n = 0; n < receiver.e_v_per_m.size(); ++n) {
      const auto &e = receiver.e_v_per_m[n], &h = receiver.h_a_per_m[n];
      const Vec3 e_v_per_m{e[0], e[1], e[2]};
      flux += poynting_magnitude(e_v_per_m, Vec3{h[0], h[1], h[2]});
      field.add(n, std::inner_product(e_v_per_m.begin(), e_v_per_m.end(), e_v_per_m.begin(), 0.0));
    }
    figures.push_back(
        {.path_loss_db = loss_outside_nulls_db(sent_energy_j / traces.interval_s, flux, field.sum),
         .squared_field = field.sum * traces.interval_s / sent_energy_j,
         .delay_s = (field.mean() - sent.mean()) * traces.interval_s,
         .delay_spread_s = spread_of_response({sent, sent_spectrum}, {field, spectrum}, padded.size()) *
                           traces.interval_s});
  }
  return figures;
}

std::vector<double> path_loss_spectrum_db(const Traces& traces, double sent_energy_j, std::size_t receiver,
                                          const FrequencyGrid& frequencies) {
  constexpr int phases = 32;  // In half a period, after which |E × H| repeats.
  const SpectrumSampler transform(traces.samples(), traces.interval_s, frequencies);
  constexpr double fade_periods = 3, largest_error = 0.04;  // A third of a dB.
  const double fade_samples =
      std::min(fade_periods / (frequencies.at_hz(frequencies.count - 1) * traces.interval_s),
               static_cast<double>(traces.samples()) / 10);
  const ReceiverTrace& at = traces.receivers.at(receiver);
  const auto e = faded_spectrum(at.e_v_per_m, transform, fade_samples),
             h = faded_spectrum(at.h_a_per_m, transform, fade_samples);
  const std::vector<double> floor =
      numerical_floor(at.e_v_per_m, traces.interval_s, frequencies, e, fade_samples);
  const std::vector<Complex> source = transform(traces.source);
  const double watts_per_square = sent_energy_j / (source_moments(traces).sum * traces.interval_s);
  std::array<Complex, phases> turns;
  for (int phase = 0; phase < phases; ++phase) turns[phase] = std::polar(1.0, pi * phase / phases);

  std::vector<double> losses_db(frequencies.count, std::numeric_limits<double>::infinity());
  for (std::size_t k = 0; k < losses_db.size(); ++k) {
    if (floor[k] > largest_error * largest_error * squared_size(e, k)) continue;
    double flux = 0;
    for (const Complex& turn : turns) {
      const auto now = [&](const auto& field) {
        return Vec3{(field[0][k] * turn).real(), (field[1][k] * turn).real(), (field[2][k] * turn).real()};
      };
      flux += poynting_magnitude(now(e), now(h)) / phases;
    }
    losses_db[k] =
        loss_outside_nulls_db(watts_per_square * std::norm(source[k]) / 2, flux, squared_size(e, k) / 2);
  }
  return losses_db;
}

std::optional<PathLossFit> fit_path_loss(std::span<const double> depths_m, std::span<const double> losses_db,
                                         double reference_m) {
  if (std::ranges::adjacent_find(depths_m, std::not_equal_to()) == depths_m.end() ||
      !std::ranges::all_of(losses_db, [](double loss_db) { return std::isfinite(loss_db); }))
    return std::nullopt;
  std::vector<double> logarithms_db, beyond_m;
  for (const double depth_m : depths_m) {
    logarithms_db.push_back(10 * std::log10(depth_m / reference_m));
    beyond_m.push_back(depth_m - reference_m);
  }
  return PathLossFit{fit_loss_line(logarithms_db, losses_db), fit_loss_line(beyond_m, losses_db)};
}

}  // namespace endorange
