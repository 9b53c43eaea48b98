#pragma once

// Where the keys of [body] and [tissues] bear on those of other tables.

#include "case/key_table.hpp"

namespace endorange {

/// For a case that gives no depth: an implant placed by a point or an organ gets the depth of that place.
/// This opens the body's file. The filled-in case states the depth, so the later stages do without it.
void default_to_site_depth(KeyTable& implant, FieldSettings& fields);

/// Marks as idle the tissues that the body is not made of, and the keys for another kind of file than its
/// own.
void mark_keys_that_body_lacks(KeyTable& root, const FieldSettings& fields);

/// Refuses a pulse whose band reaches beyond a measured table.
void check_measured_bands(KeyTable& root, const FieldSettings& fields);

}  // namespace endorange
