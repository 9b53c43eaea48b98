#include "recorder.hpp"

#include <map>

namespace endorange {

Recorder::Recorder(const Model& model) : model_(model) {
  std::map<YeePoint, std::size_t> slots;
  const auto add_channel = [&](const Stencil& stencil) {
    Channel& channel = channels_.emplace_back();
    for (const WeightedPoint& term : stencil) {
      const auto [found, is_new] = slots.try_emplace(term.point, watched_.size());
      if (is_new) watched_.push_back(term.point);
      channel.push_back({found->second, term.weight});
    }
  };
  for (const Probe& probe : model.probes) {
    for (const Field field : {Field::e, Field::h}) {
      for (int axis = 0; axis < 3; ++axis) add_channel(interpolation_stencil(model.grid, field, axis, probe));
    }
    traces_.receivers.emplace_back().position_m = probe.position_m;
  }
  for (const LumpedPort& port : model.ports) {
    add_channel(port_stencil(model.grid, port));
    traces_.ports.emplace_back().resistance_ohm = port.resistance_ohm;
  }
  at_sample_.resize(channels_.size());
  traces_.interval_s = model.steps_per_sample * model.time_step_s;
}

void Recorder::record(std::int64_t step, std::span<const float> values) {
  std::vector<double> sums(channels_.size());
  for (std::size_t channel = 0; channel < sums.size(); ++channel) {
    for (const Term& term : channels_[channel]) sums[channel] += term.weight * values[term.slot];
  }
  if (ends_at_sample(step - 1)) append_sample(sums);
  if (ends_at_sample(step)) at_sample_ = std::move(sums);
}

void Recorder::append_sample(std::span<const double> step_after) {
  const double time_s = static_cast<double>(traces_.samples()) * traces_.interval_s;
  traces_.source.push_back(model_.ports.empty() ? model_.dipoles.at(0).moment_a_m(time_s)
                                                : model_.ports[0].source_v(time_s));
  std::size_t channel = 0;
  for (ReceiverTrace& receiver : traces_.receivers) {
    for (float& e : receiver.e_v_per_m.emplace_back()) e = static_cast<float>(at_sample_[channel++]);
    for (float& h : receiver.h_a_per_m.emplace_back()) {
      h = static_cast<float>((at_sample_[channel] + step_after[channel]) / (2 * vacuum_impedance_ohm));
      ++channel;
    }
  }
  for (std::size_t index = 0; index < traces_.ports.size(); ++index) {
    PortTrace& port = traces_.ports[index];
    const double voltage_v = -at_sample_[channel++];
    port.voltage_v.push_back(voltage_v);
    port.current_a.push_back((model_.ports[index].source_v(time_s) - voltage_v) / port.resistance_ohm);
  }
}

}  // namespace endorange
