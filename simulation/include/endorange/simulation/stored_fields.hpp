#pragma once

// What run files and the blocks of a population have in common.

#include <filesystem>
#include <functional>
#include <string>

#include "endorange/support/errors.hpp"
#include "endorange/support/hdf5_archive.hpp"

namespace endorange {

/// A file of runs is missing, or its bytes are not as they were written. One that is of a later format, or
/// that the system cannot read just now, is not damaged.
class DamagedRun : public InputError {
 public:
  using InputError::InputError;
};

/// Writes atomically what `write` does, the versions, and `case_text`.
/// If there is a file `begun`, that is added to and becomes `file`.
void write_stored_fields(const std::filesystem::path& file, const std::string& case_text,
                         const std::function<void(const Hdf5Archive&)>& write,
                         const std::filesystem::path& begun = {});

/// Turns any failure of `read` into an InputError, and refuses other versions.
void read_stored_fields(const std::filesystem::path& file,
                        const std::function<void(const Hdf5Archive&)>& read);

}  // namespace endorange
