#include "wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

struct Titled {
  std::string_view name;
  std::string_view title;
  std::string_view meaning{};
};

constexpr std::array<Titled, 4> estimator_titles{
    {{"clean", "CLEAN"}, {"mlp", "MLP"}, {"cmlp", "C-MLP"}, {"elman", "Elman"}}};

/// The strictest first.
constexpr std::array<Titled, 2> protocol_titles{{
    {"held_out_depths", "held-out depths",
     "Each interior depth is estimated in turn, by an estimator that was trained on the other depths."},
    {"random_split", "random split",
     "Some receivers of every depth are kept for the test. The estimator has seen each depth, which flatters "
     "it."},
}};

Titled titled(std::span<const Titled> known, std::string_view name) {
  const auto found = std::ranges::find(known, name, &Titled::name);
  return found == known.end() ? Titled{name, name} : *found;
}

std::string constant_guess_sentence(const ErrorStatistics& best, double guess_m) {
  const double guess_mm = guess_m / millimetre;
  const std::string rmse = three_digits(best.constant_guess_mm.rmse);
  if (best.score_mm.rmse < best.constant_guess_mm.rmse) {
    return fmt::format("Always answering {:g} mm would have an RMSE of {} mm.", guess_mm, rmse);
  }
  return fmt::format("That is no better than always answering {:g} mm, which has an RMSE of {} mm.", guess_mm,
                     rmse);
}

std::string distribution_sentence(const ErrorStatistics& best) {
  if (best.all.fits.empty()) {
    return fmt::format("No distribution could be fitted to its errors: {}.",
                       best.all.not_applicable.front().reason);
  }
  const Family family = best.all.fits.front().distribution.family;
  const std::string opening =
      fmt::format("The {} distribution describes its absolute error best", info(family).title);
  const Fit* test = best.test_of(family);
  if (!best.tested || test == nullptr || !test->p_value) return opening + "; that fit is not tested.";
  return fmt::format("{}, {} test on {} independent errors {} it at the {:g} % level (p = {:.3g}).", opening,
                     *test->p_value > significance_level ? "and a" : "but a", best.tested->n,
                     *test->p_value > significance_level ? "does not reject" : "rejects",
                     100 * significance_level, *test->p_value);
}

}  // namespace

std::string estimator_title(std::string_view name) {
  return std::string(titled(estimator_titles, name).title);
}
std::string protocol_title(std::string_view name) { return std::string(titled(protocol_titles, name).title); }
std::string protocol_meaning(std::string_view name) {
  return std::string(titled(protocol_titles, name).meaning);
}

std::vector<std::string> protocols_of(const StudyReport& report) {
  std::vector<std::string> protocols;
  for (const ErrorStatistics& each : report.statistics) {
    if (std::ranges::count(protocols, each.protocol) == 0) protocols.push_back(each.protocol);
  }
  std::ranges::stable_sort(protocols, {}, [](std::string_view name) {
    return std::ranges::find(protocol_titles, name, &Titled::name);
  });
  return protocols;
}

std::vector<const ErrorStatistics*> statistics_under(const StudyReport& report, std::string_view protocol) {
  std::vector<const ErrorStatistics*> found;
  for (const ErrorStatistics& each : report.statistics) {
    if (each.protocol == protocol) found.push_back(&each);
  }
  return found;
}

std::string three_digits(double value) {
  constexpr int most_decimals = 6;
  constexpr double rounding_up = 1.0005;  // 9.996 is shown as 10.0.
  const int magnitude =
      std::isnormal(value) ? static_cast<int>(std::floor(std::log10(std::abs(value) * rounding_up))) : 0;
  return fmt::format("{:.{}f}", value, std::clamp(2 - magnitude, 0, most_decimals));
}

std::vector<std::string> answer_sentences(const StudyReport& report) {
  const ErrorStatistics* best = best_estimator(report.statistics);
  if (best == nullptr) return {"The fields were simulated, but no range was estimated."};
  const bool alone = statistics_under(report, best->protocol).size() == 1;
  return {fmt::format("{} {}: its RMSE is {} mm, and 90 % of its errors are within {} mm.",
                      estimator_title(best->estimator),
                      alone ? "is the one estimator tried" : "is the best estimator",
                      three_digits(best->score_mm.rmse), three_digits(best->score_mm.p90)),
          constant_guess_sentence(*best, report.constant_guess_m),
          fmt::format("The protocol is {}, {} receiver noise, on this one body.",
                      protocol_title(best->protocol), report.noise ? "with" : "without"),
          distribution_sentence(*best)};
}

std::vector<std::string> notice_sentences(const StudyReport& report) {
  std::vector<std::string> notices;
  if (report.coarse_cells) {
    notices.emplace_back(
        "The cells are too coarse for the pulse, and the case allows that. The simulated waves have the "
        "wrong "
        "speed and strength, so these results describe the grid as much as the body.");
  }
  for (const SkippedProtocol& skipped : report.skipped) {
    notices.push_back(
        fmt::format("The protocol {} was skipped: {}.", protocol_title(skipped.protocol), skipped.reason));
  }
  return notices;
}

}  // namespace endorange
