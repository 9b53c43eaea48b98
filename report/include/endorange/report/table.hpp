#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace endorange {

struct ReportCell {
  std::string text;
  std::optional<double> value;  ///< With all its digits, for CSV.
  std::optional<double> margin;
  std::string margin_text;

  ReportCell(std::string words) : text(std::move(words)) {}
  ReportCell(std::string shown, double number) : text(std::move(shown)), value(number) {}
};

/// A table of plain cells, whatever it is then shown as.
struct ReportTable {
  struct Column {
    std::string heading;
    bool numeric = true;
    std::string margin{};  ///< What the number after ± is, if the cells can have one.
  };
  std::vector<Column> columns;
  std::vector<std::vector<ReportCell>> rows{};
  std::vector<std::string> notes{};  ///< Sentences below it.
};

[[nodiscard]] ReportCell count_cell(std::size_t count);
/// With at most `digits` significant digits, and none beyond the first digit of the margin, or its second
/// after a 1.
[[nodiscard]] ReportCell number_cell(std::optional<double> value, std::optional<double> margin = {},
                                     int digits = 3);

/// In aligned columns, without margins.
[[nodiscard]] std::string table_text(const ReportTable& table);
/// Margins get columns of their own.
[[nodiscard]] std::string table_csv(const ReportTable& table);
/// A tabular that needs the package booktabs, with the notes as comments.
[[nodiscard]] std::string table_latex(const ReportTable& table);

}  // namespace endorange
