#pragma once

// What each command prints on standard output.

#include <span>
#include <string>

#include "endorange/study/benchmark.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/study/tissue_stage.hpp"

namespace endorange {

/// Both end with a line break.
struct Printout {
  std::string text;
  std::string json;
};

[[nodiscard]] inline Printout printout(const ReportOutcome& outcome) { return {outcome.text, outcome.json}; }
[[nodiscard]] Printout printout(const CheckOutcome& outcome);
[[nodiscard]] Printout printout(const std::vector<RunOutcome>& runs);
[[nodiscard]] Printout printout(const BenchmarkResult& result);
[[nodiscard]] Printout printout(const TissueOutcome& outcome);
[[nodiscard]] Printout printout(std::span<const Tissue> tissues);

}  // namespace endorange
