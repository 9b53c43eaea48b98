#pragma once

// Where the keys of [body] and [tissues] bear on those of other tables.

#include "case/key_table.hpp"

namespace endorange {

/// Marks as idle the tissues that the body is not made of, and the keys for another kind of file than its
/// own.
void mark_keys_that_body_lacks(KeyTable& root, const FieldSettings& fields);

/// Refuses a pulse whose band reaches beyond a measured table.
void check_measured_bands(KeyTable& root, const FieldSettings& fields);

}  // namespace endorange
