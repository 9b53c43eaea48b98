#pragma once

// Both throw InputError at `place` if the gate does not suit the channel.

#include <string>
#include <vector>

#include "endorange/ranging/prediction.hpp"
#include "endorange/ranging/receiver.hpp"

namespace endorange {

/// The gated S21 at the receiver's frequencies, of which only those within the sweep mean anything.
[[nodiscard]] std::vector<Complex> gated_sweep(const ReceiverModel& model, const TimeGate& gate,
                                               const SweptChannel& channel, const std::string& place);

void apply_gate(const ReceiverModel& model, const TimeGate& gate, TimedChannel& channel,
                const std::string& place);

}  // namespace endorange
