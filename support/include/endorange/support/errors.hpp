#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

/// One thing that is wrong with the user's input.
struct Fault {
  /// A file and line, or a case key such as "implant.depth_mm", to which study/ adds file, line and value.
  std::string place;
  std::string problem;
  std::string remedy;
};

/// Bad input, as opposed to a failure of the program or the machine: exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Fault> faults);
  InputError(std::string place, std::string problem, std::string remedy);

  [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }

 private:
  std::vector<Fault> faults_;
};

/// Lets a check collect every fault first, so that the user sees them all at once.
void throw_if_any(std::vector<Fault> faults);

/// The known name that is fewest edits from `typed`, ignoring case. `known` must not be empty.
[[nodiscard]] std::string nearest_name(std::string_view typed, std::span<const std::string> known);

}  // namespace endorange
