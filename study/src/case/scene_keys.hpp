#pragma once

// Where the implant and the receivers are.

#include "case/key_table.hpp"

namespace endorange {

/// Depth or position, and the pose.
void define_implant_place_keys(KeyTable& root, KeyTable& implant, FieldSettings& fields);

void define_receiver_keys(KeyTable table, ReceiverSettings& receivers);

}  // namespace endorange
