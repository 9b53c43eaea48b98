#pragma once

#include <optional>
#include <string>
#include <vector>

#include "endorange/support/errors.hpp"
#include "input/decaranging.hpp"
#include "input/derived_columns.hpp"

namespace endorange {

/// One table or DecaRanging log, and every column that it offers.
class LinkFile {
 public:
  /// The last two are as for Table::of_log.
  LinkFile(std::string name, std::string text, const RadioSettings& radio, std::vector<std::string> expected,
           std::optional<std::int64_t> lines_left_out = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::int64_t>& lines() const {
    return table_ ? table_->row_lines() : log_.lines;
  }
  [[nodiscard]] std::int64_t header_line() const { return table_ ? table_->header_line() : 0; }
  [[nodiscard]] bool blank() const { return table_ && table_->names().empty(); }

  /// A column with one value for the whole file. The file's own columns come first.
  void describe(std::string column, std::string value);

  [[nodiscard]] bool has(const std::string& column) const;
  /// Without the samples of impulse responses.
  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] std::vector<Fault> missing(const WantedColumns& wanted) const;

  /// Nothing that is wanted may be missing.
  void add_rows(const WantedColumns& wanted, LinkRows& rows) const;

 private:
  struct Description {
    std::string column;
    std::string value;
  };

  [[nodiscard]] std::optional<std::size_t> own(const std::string& column) const;
  [[nodiscard]] std::optional<std::size_t> derived(const std::string& column) const;
  [[nodiscard]] const NumberColumn* logged(const std::string& column) const;
  [[nodiscard]] const Description* described(const std::string& column) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& column) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& column) const;
  [[nodiscard]] SkippedLine without_number(std::size_t row, const std::string& column) const;

  std::string name_;
  std::optional<Table> table_;
  DerivedColumns derived_;
  DecaRangingLog log_;
  std::vector<Description> descriptions_;
};

}  // namespace endorange
