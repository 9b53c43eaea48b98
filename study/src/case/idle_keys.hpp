#pragma once

// A key that the user gave takes effect or is refused, unless it holds its default. KeyTable::idle marks
// those that do nothing, and this judges them.

#include <set>
#include <string>
#include <vector>

#include "case/key_table.hpp"

namespace endorange {

/// The paths of the keys that were given another value than their default, and do nothing at any point of the
/// sweep. Those that `may_be_idle` accepts are left out.
[[nodiscard]] std::set<std::string> idle_keys(const KeyRecord& root, const ParameterSweep& sweep,
                                              const MayBeIdle& may_be_idle);

/// A fault for each of `idle`, in the order of the case.
[[nodiscard]] std::vector<Fault> idle_key_faults(const KeyRecord& root, const std::set<std::string>& idle);

/// Whether the key has one value, which is the file's and no override's.
[[nodiscard]] bool is_fixed_by_file(const KeyRecord& root, const std::string& path);

/// Gives these keys their defaults, so that the filled-in case is valid by itself.
void reset_keys(KeyRecord& root, const std::set<std::string>& paths);

/// The same for the keys of the fields that are known to be idle without opening a file.
void reset_idle_field_keys(KeyRecord& root);

}  // namespace endorange
