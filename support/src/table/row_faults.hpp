#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "endorange/support/errors.hpp"

namespace endorange {

/// The first few faults of a table, and the number of the others.
class RowFaults {
 public:
  static constexpr std::size_t most_shown = 10;

  explicit RowFaults(std::string file) : file_(std::move(file)) {}

  void add(std::int64_t line, std::string problem, std::string remedy) {
    if (++count_ > most_shown) return;
    faults_.push_back({fmt::format("{}:{}", file_, line), std::move(problem), std::move(remedy)});
  }
  void throw_if_found() {
    if (count_ > most_shown) {
      faults_.push_back({file_, fmt::format("{} more rows have faults", count_ - most_shown), "as above"});
    }
    throw_if_any(std::move(faults_));
  }

 private:
  std::string file_;
  std::vector<Fault> faults_;
  std::size_t count_ = 0;
};

}  // namespace endorange
