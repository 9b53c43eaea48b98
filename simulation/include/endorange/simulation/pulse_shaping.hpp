#pragma once

#include "endorange/support/pulse.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

// A run lasts as long as its pulse plus its echoes. The body is linear, so a shorter pulse is simulated, and
// the traces are filtered into those of the wanted one.

/// Has the same centre, and is no longer.
[[nodiscard]] Pulse simulated_pulse(const Pulse& wanted);

// The filter that makes `wanted` of it: a Gaussian about the centre, with this gain, length and delay.
[[nodiscard]] double shaping_gain(const Pulse& wanted, double frequency_hz);
[[nodiscard]] double shaping_sigma_s(const Pulse& wanted);
[[nodiscard]] double shaping_delay_s(const Pulse& wanted);

/// Turns the response to simulated_pulse(wanted) into that to `wanted`, on a longer time axis.
void shape_traces(const Pulse& wanted, Traces& traces);

}  // namespace endorange
