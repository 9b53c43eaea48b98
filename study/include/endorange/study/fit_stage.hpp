#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/fits.hpp"
#include "endorange/report/printout.hpp"
#include "endorange/support/observer.hpp"

namespace endorange {

/// `endorange fit TABLE --column NAME`.
struct FitRequest {
  std::filesystem::path table;
  std::string column;
  bool absolute = false;                    ///< --absolute: fit the values' magnitudes.
  std::vector<std::string> families{};      ///< --family, by name; none means all nine.
  int resamples = FitSettings{}.resamples;  ///< --resamples; 0 gives no p-values.
  std::uint64_t seed = FitSettings{}.seed;  ///< --seed.
  std::string group_column{};               ///< --group: each of its values is fitted by itself.
  std::string unit_column{};                ///< --unit: rows that share its value depend on each other.
  bool dependent = false;                   ///< --dependent: so do all rows, in an unknown way.
  bool independent = false;                 ///< --independent: they do not, whatever their order suggests.
  std::filesystem::path dir{};              ///< -o: where a report goes, if one is wanted.
};

/// Throws InputError, with the table's line or the command's option as the place. The observer is told of
/// skipped lines and of groups without a fit.
[[nodiscard]] Printout run_fit_stage(const FitRequest& request, const Observer& observer = {});

/// A table's columns in memory. The last two count only if the request names them.
struct FitRows {
  std::vector<double> values;
  std::vector<std::string> groups{};
  std::vector<std::string> units{};
};

/// The same on `rows`. The request's table and columns are then only names, for messages and the report.
[[nodiscard]] Printout run_fit_stage(const FitRequest& request, const FitRows& rows,
                                     const Observer& observer = {});

}  // namespace endorange
