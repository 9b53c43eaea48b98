#pragma once

#include <string>
#include <vector>

#include "endorange/report/report.hpp"

namespace endorange {

/// A table as plain text cells, whatever it is then shown as.
struct ReportTable {
  struct Column {
    std::string heading;
    bool numeric = true;
  };
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};  ///< Sentences below it.
};

[[nodiscard]] ReportTable scores_table(const StudyReport& report);

/// Parameters and AIC from all errors; A² and p-value from the independent ones.
[[nodiscard]] ReportTable error_fits_table(const ErrorStatistics& statistics);

/// Every column from the one sample.
[[nodiscard]] ReportTable sample_fits_table(const SampleFits& fits);

/// In aligned columns.
[[nodiscard]] std::string table_text(const ReportTable& table);

}  // namespace endorange
