#pragma once

// The keys of a case, one function and one file for each topic.

#include "case/key_table.hpp"
#include "endorange/study/case.hpp"

namespace endorange {

void define_body_keys(KeyTable& root, FieldSettings& fields);

/// [implant], [pulse], [receivers] and [solver].
void define_field_keys(KeyTable& root, FieldSettings& fields);

/// [ranging], [noise], [clean], [features] and [network].
void define_ranging_keys(KeyTable& root, RangingSettings& ranging);

inline void define_case_keys(KeyTable& root, Case& settings) {
  define_body_keys(root, settings.fields);
  define_field_keys(root, settings.fields);
  define_ranging_keys(root, settings.ranging);
}

}  // namespace endorange
