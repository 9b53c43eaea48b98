// A channel's ratio to the same channel at a known depth is free of antennas, cables and instrument.
// Multiplied by simulated fields for that depth, it gives what the estimator was trained on.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "endorange/support/parallel.hpp"
#include "endorange/support/random_choice.hpp"
#include "model/model_parts.hpp"
#include "model/pulse_gate.hpp"

namespace endorange {
namespace {

/// At the receiver's frequencies, of which the instrument covered those from `first` to before `end`.
struct ChannelSpectrum {
  std::vector<Complex> values;
  std::size_t first = 0;
  std::size_t end = 0;
};
using ChannelSpectra = std::vector<ChannelSpectrum>;

void check_sweep_covers(const ReceiverModel& model, const std::vector<double>& frequencies_hz,
                        const std::string& place) {
  constexpr double rounding = 1e-6;
  const Band band = model.sent_pulse().band();
  if (frequencies_hz.front() > band.low_hz * (1 + rounding) ||
      frequencies_hz.back() < band.high_hz * (1 - rounding)) {
    throw InputError(place,
                     fmt::format("it sweeps {:g} to {:g} GHz, and the model's band is {:g} to {:g}",
                                 frequencies_hz.front() / gigahertz, frequencies_hz.back() / gigahertz,
                                 band.low_hz / gigahertz, band.high_hz / gigahertz),
                     "sweep the whole band, or train a model with another [pulse]");
  }
  const auto gap = std::ranges::adjacent_find(frequencies_hz, [&](double low_hz, double high_hz) {
    return high_hz > band.low_hz && low_hz < band.high_hz && high_hz - low_hz > model.band().step_hz;
  });
  if (gap == frequencies_hz.end()) return;
  throw InputError(place, fmt::format("its frequencies are {:.3g} MHz apart", (gap[1] - gap[0]) / 1e6),
                   fmt::format("sweep in steps of {:.3g} MHz or less", model.band().step_hz / 1e6));
}

// Magnitude and phase are interpolated apart, since cables turn the phase quickly.
ChannelSpectrum spectrum_of_channel(const ReceiverModel& model, const SweptChannel& channel,
                                    const std::string& place) {
  const std::vector<double>& hz = channel.frequencies_hz;
  check_sweep_covers(model, hz, place);
  ChannelSpectrum spectrum{.values = std::vector<Complex>(model.band().count), .first = model.band().count};
  for (std::size_t k = 0; k < model.band().count; ++k) {
    const double wanted_hz = model.band().at_hz(k);
    if (wanted_hz < hz.front() || wanted_hz >= hz.back()) continue;
    const auto above = static_cast<std::size_t>(std::ranges::upper_bound(hz, wanted_hz) - hz.begin());
    const double share = (wanted_hz - hz[above - 1]) / (hz[above] - hz[above - 1]);
    const Complex low = channel.s21[above - 1], high = channel.s21[above];
    spectrum.values[k] = std::polar(std::lerp(std::abs(low), std::abs(high), share),
                                    std::arg(low) + share * std::arg(high * std::conj(low)));
    spectrum.first = std::min(spectrum.first, k);
    spectrum.end = k + 1;
  }
  return spectrum;
}

ChannelSpectrum spectrum_of_channel(const ReceiverModel& model, const TimedChannel& channel,
                                    const std::string& place) {
  check_sampling(model.sent_pulse(), channel.interval_s, place);
  std::vector<double> samples = channel.samples;
  const double offset =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  for (double& sample : samples) sample -= offset;
  const PulseGate gate(model, channel.interval_s, samples.size());
  ChannelSpectrum spectrum{.values = gate.spectrum(samples, gate.first_sample(samples))};
  shift_spectrum(spectrum.values, model.band(), 1, channel.start_s);
  while (spectrum.end < model.band().count && 2 * model.band().at_hz(spectrum.end) * channel.interval_s < 1)
    ++spectrum.end;
  return spectrum;
}

/// A reference must have a pulse in the model's band, or all ratios to it would be noise.
void check_reference_has_pulse(const ReceiverModel& model, const LabChannel& channel,
                               const ChannelSpectrum& spectrum, const std::string& place) {
  const Band band = model.sent_pulse().band();
  double inside = 0, all = 0;
  for (std::size_t k = 0; k < model.band().count; ++k) {
    all += std::norm(spectrum.values[k]);
    if (model.band().at_hz(k) >= band.low_hz && model.band().at_hz(k) <= band.high_hz)
      inside += std::norm(spectrum.values[k]);
  }
  if (inside > (std::holds_alternative<TimedChannel>(channel) ? all / 2 : 0)) return;
  throw InputError(place,
                   fmt::format("this reference has no pulse in the model's band, {:g} to {:g} GHz",
                               band.low_hz / gigahertz, band.high_hz / gigahertz),
                   "measure it again, or train a model with another [pulse]");
}

/// For the last ranger's receivers.
ChannelSpectra spectra_of_measurement(const RangeModel::Parts& model, const LabMeasurement& measurement) {
  if (measurement.channels.size() != model.places.size()) {
    throw InputError(
        measurement.place,
        fmt::format("it has {} channels, and the model has {} receivers", measurement.channels.size(),
                    model.places.size()),
        "give one for each receiver, in the case's order, or train a model with these [receivers]");
  }
  ChannelSpectra spectra;
  for (const std::size_t receiver : model.rangers.back().receivers()) {
    const std::string place = fmt::format("{}, channel {}", measurement.place, receiver + 1);
    spectra.push_back(
        std::visit([&](const auto& channel) { return spectrum_of_channel(*model.receiver, channel, place); },
                   measurement.channels[receiver]));
  }
  return spectra;
}

/// Beyond what the instrument covered, the ratio goes on at its mean change from bin to bin.
std::vector<Complex> ratio_of_channels(const ChannelSpectrum& measured, const ChannelSpectrum& reference) {
  std::vector<Complex> ratio = tempered_quotient(measured.values, reference.values);
  const std::size_t first = std::max(measured.first, reference.first),
                    end = std::min(measured.end, reference.end);
  Complex overlap;
  double lower = 0, upper = 0;
  for (std::size_t k = first + 1; k < end; ++k) {
    overlap += ratio[k] * std::conj(ratio[k - 1]);
    lower += std::norm(ratio[k - 1]);
    upper += std::norm(ratio[k]);
  }
  const Complex step = lower > 0 && upper > 0 ? std::polar(std::sqrt(upper / lower), std::arg(overlap)) : 1;
  for (std::size_t k = end; k < ratio.size(); ++k) ratio[k] = ratio[k - 1] * step;
  for (std::size_t k = first; k-- > 0;) ratio[k] = ratio[k + 1] / step;
  return ratio;
}

/// `simulated` stands for `reference`.
RangeAnswer answer_through(const Ranger& ranger, Observation simulated, const ChannelSpectra& reference,
                           const ChannelSpectra& measured) {
  for (std::size_t r = 0; r < simulated.size(); ++r) {
    const std::vector<Complex> ratio = ratio_of_channels(measured[r], reference[r]);
    for (std::size_t component = 0; component < FieldSpectra::components; ++component) {
      std::vector<Complex>& spectrum = simulated[r].fields[component];
      for (std::size_t k = 0; k < spectrum.size(); ++k) spectrum[k] *= ratio[k];
    }
  }
  return ranger.answer(simulated);
}

/// The mean, with an interval widened by the disagreement, and the flag of the majority.
RangeAnswer pooled_answer(const std::vector<RangeAnswer>& answers, double further_variance_m2) {
  constexpr double sigmas_in_90_percent = 1.645;
  const auto count = static_cast<double>(answers.size());
  RangeAnswer pooled;
  for (const RangeAnswer& each : answers) pooled.depth_m += each.depth_m / count;
  double reach_m2 = std::pow(sigmas_in_90_percent, 2) * further_variance_m2;
  std::vector<RangeFlag> flags;
  for (const RangeAnswer& each : answers) {
    reach_m2 += (std::pow(each.interval.high_m - each.depth_m, 2) +
                 std::pow(sigmas_in_90_percent * (each.depth_m - pooled.depth_m), 2)) /
                count;
    if (each.flag != RangeFlag::none) flags.push_back(each.flag);
  }
  if (2 * flags.size() >= answers.size()) pooled.flag = std::ranges::min(flags);
  pooled.interval = {pooled.depth_m - std::sqrt(reach_m2), pooled.depth_m + std::sqrt(reach_m2)};
  return pooled;
}

/// How well a training run, standing in for the middle reference, finds the depths of all references.
struct StandIn {
  std::size_t example = 0;
  int flagged = 0;
  double bias_m = 0;
  double variance_m2 = 0;
};

RangeAnswer answer_in_unknown_body(const RangeModel::Parts& model, std::span<const LabReference> references,
                                   const std::vector<ChannelSpectra>& known, const ChannelSpectra& measured) {
  const Ranger& ranger = model.rangers.back();
  std::vector<std::size_t> by_depth = indices_below(references.size()),
                           nearest = indices_below(model.example_depths_m.size());
  std::ranges::stable_sort(by_depth, {}, [&](std::size_t i) { return references[i].depth_m; });
  const std::size_t middle = by_depth[by_depth.size() / 2];
  std::ranges::stable_sort(nearest, {}, [&](std::size_t i) {
    return std::abs(model.example_depths_m[i] - references[middle].depth_m);
  });
  std::vector<StandIn> tried(1 + nearest.size() / 12);
  const auto count = static_cast<double>(references.size());
  parallel_for(tried.size(), [&](std::size_t i) {
    StandIn& stand_in = tried[i];
    stand_in.example = nearest[i];
    for (std::size_t other = 0; other < references.size(); ++other) {
      const RangeAnswer found =
          answer_through(ranger, model.example(stand_in.example), known[middle], known[other]);
      stand_in.flagged += found.flag == RangeFlag::none ? 0 : 1;
      stand_in.bias_m += (found.depth_m - references[other].depth_m) / count;
      stand_in.variance_m2 += std::pow(found.depth_m - references[other].depth_m, 2) / count;
    }
    stand_in.variance_m2 = std::max(stand_in.variance_m2 - stand_in.bias_m * stand_in.bias_m, 0.0);
  });
  // One depth cannot tell the stand-ins apart.
  if (references[by_depth.front()].depth_m < references[by_depth.back()].depth_m) {
    std::ranges::stable_sort(tried, {},
                             [](const StandIn& each) { return std::pair(each.flagged, each.variance_m2); });
    tried.resize(1 + tried.size() / 10);
  }
  std::vector<RangeAnswer> answers;
  for (const StandIn& stand_in : tried) {
    RangeAnswer& answer = answers.emplace_back(
        answer_through(ranger, model.example(stand_in.example), known[middle], measured));
    for (double* depth_m : {&answer.depth_m, &answer.interval.low_m, &answer.interval.high_m})
      *depth_m -= stand_in.bias_m;
  }
  return pooled_answer(answers, tried.back().variance_m2);
}

}  // namespace

RangeAnswer RangeModel::predict(const LabMeasurement& measured,
                                std::span<const LabReference> references) const {
  const Ranger& ranger = parts_->rangers.back();
  const ChannelSpectra spectra = spectra_of_measurement(*parts_, measured);
  const bool simulated =
      std::ranges::all_of(references, [](const LabReference& each) { return each.simulated.has_value(); });
  const double margin_m = (summary().deepest_m - summary().shallowest_m) / 20;
  std::vector<ChannelSpectra> known;
  for (const LabReference& reference : references) {
    const LabMeasurement& own = reference.measured;
    known.push_back(spectra_of_measurement(*parts_, own));
    check_reference_has_pulse(*parts_->receiver, own.channels.front(), known.back().front(), own.place);
    if (own.channels.front().index() != measured.channels.front().index()) {
      throw InputError(own.place, "this is from another kind of instrument than " + measured.place,
                       "calibrate with the instrument that measures");
    }
    if (!simulated && (reference.depth_m < summary().shallowest_m - margin_m ||
                       reference.depth_m > summary().deepest_m + margin_m)) {
      throw InputError(own.place,
                       fmt::format("its depth, {:g} mm, lies outside those that the model was trained on",
                                   reference.depth_m / millimetre),
                       fmt::format("calibrate between {:.3g} and {:.3g} mm",
                                   summary().shallowest_m / millimetre, summary().deepest_m / millimetre));
    }
  }
  if (!simulated) return answer_in_unknown_body(*parts_, references, known, spectra);
  std::vector<RangeAnswer> answers;
  for (std::size_t i = 0; i < references.size(); ++i)
    answers.push_back(answer_through(
        ranger, parts_->observation_of(*references[i].simulated, references[i].simulated_place, ranger),
        known[i], spectra));
  return pooled_answer(answers, 0);
}

}  // namespace endorange
