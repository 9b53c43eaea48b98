#pragma once

// The outcomes of the stages as text and as JSON, for every front.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "endorange/report/printout.hpp"

namespace endorange {

struct BenchmarkResult;
struct CheckOutcome;
struct ConvergenceOutcome;
struct MeasuredModelSummary;
struct ModelSummary;
struct PhantomOutcome;
struct PredictionReport;
struct RunOutcome;
struct StudyStatus;
struct SubmitOutcome;
struct SubmitRequest;
struct Tissue;
struct TissueOutcome;

[[nodiscard]] Printout printout(const CheckOutcome& outcome);
[[nodiscard]] Printout printout(const ConvergenceOutcome& outcome);
[[nodiscard]] Printout printout(const std::vector<RunOutcome>& runs);
[[nodiscard]] Printout printout(const StudyStatus& status);
[[nodiscard]] Printout printout(const SubmitOutcome& outcome, const SubmitRequest& request);
[[nodiscard]] Printout printout(const ModelSummary& model, const std::filesystem::path& file);
[[nodiscard]] Printout printout(const MeasuredModelSummary& model, const std::filesystem::path& file);
/// Without `as_list`, a single measurement is given alone.
[[nodiscard]] Printout printout(const PredictionReport& report, bool as_list);
[[nodiscard]] Printout printout(const PhantomOutcome& outcome);
[[nodiscard]] Printout printout(const TissueOutcome& outcome);
[[nodiscard]] Printout printout(std::span<const Tissue> tissues);
[[nodiscard]] Printout printout(const BenchmarkResult& result);

}  // namespace endorange
