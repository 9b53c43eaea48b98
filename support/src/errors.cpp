#include "endorange/support/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace endorange {
namespace {

std::string describe_faults(const std::vector<Fault>& faults) {
  std::string text;
  for (const Fault& fault : faults) {
    text += fmt::format("{}{}: {}\n  fix: {}", text.empty() ? "" : "\n", fault.place, fault.problem,
                        fault.remedy);
  }
  return text;
}

/// Edits that turn `typed` into `name`. Adding to the end is cheap: "skin" means "skin_dry", not "spleen".
double edit_distance(std::string_view typed, std::string_view name) {
  constexpr double completion_cost = 0.2;
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<double> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0.0);
  for (const char letter : typed) {
    double diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const double replaced = diagonal + (lower(letter) == lower(name[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  for (std::size_t j = 1; j < row.size(); ++j) row[j] = std::min(row[j], row[j - 1] + completion_cost);
  return row.back();
}

}  // namespace

InputError::InputError(std::vector<Fault> faults)
    : std::runtime_error(describe_faults(faults)), faults_(std::move(faults)) {}

InputError::InputError(std::string place, std::string problem, std::string remedy)
    : InputError(std::vector<Fault>{{std::move(place), std::move(problem), std::move(remedy)}}) {}

void throw_if_any(std::vector<Fault> faults) {
  if (!faults.empty()) throw InputError(std::move(faults));
}

std::string nearest_name(std::string_view typed, std::span<const std::string> known) {
  return *std::ranges::min_element(known, {},
                                   [typed](const std::string& name) { return edit_distance(typed, name); });
}

}  // namespace endorange
