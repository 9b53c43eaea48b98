#pragma once

// What can be made from the records of a case, once all its keys have been defined.

#include <string>
#include <vector>

#include "case/key_table.hpp"

namespace endorange {

void visit_records(const KeyRecord& record, const std::function<void(const KeyRecord&)>& visit);

/// The case as TOML, with each key's help as a comment.
[[nodiscard]] std::string filled_in_case(const KeyRecord& root);

/// The same, with the keys that were not given behind #.
[[nodiscard]] std::string commented_case(const KeyRecord& root);

/// Every key and table. `file` is the place of those that were left out.
[[nodiscard]] std::vector<CaseKey> list_keys(const KeyRecord& root, const std::string& file);

/// A fault, with the nearest name, for each key or table that was given but never defined.
[[nodiscard]] std::vector<Fault> unknown_keys(const KeyRecord& root);

}  // namespace endorange
