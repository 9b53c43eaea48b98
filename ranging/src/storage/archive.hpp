#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "endorange/support/hdf5_archive.hpp"

namespace endorange {

/// The datasets of a model file: flat lists, whose numbers are checked as they are read.
class ModelArchive {
 public:
  ModelArchive(Hdf5File& file, Hdf5File::Mode mode) : group_(file, mode) {}

  [[nodiscard]] bool reading() const { return group_.reading(); }
  /// Of a file that is being read.
  [[nodiscard]] bool has(const std::string& name) const { return group_.has(name, false); }

  static void require(bool holds, const std::string& name) {
    if (!holds) throw std::runtime_error(name + " does not fit the rest");
  }

  static void require_below(const std::vector<double>& numbers, std::size_t limit, const std::string& name) {
    require(std::ranges::all_of(numbers,
                                [&](double each) { return each >= 0 && each < static_cast<double>(limit); }),
            name);
  }

  [[nodiscard]] ModelArchive group(const std::string& name) const { return ModelArchive(group_.at(name)); }

  template <class Number>
  void list(const std::string& name, std::vector<Number>& values) {
    group_.list(name, values, "");
    if (!reading()) return;
    require(std::ranges::all_of(values, [](Number value) { return std::isfinite(value); }), name);
  }

  /// Doubles, counts, flags and enumerators.
  template <class... Values>
  void numbers(const std::string& name, Values&... values) {
    std::vector<double> stored{static_cast<double>(values)...};
    list(name, stored);
    require(stored.size() == sizeof...(values), name);
    auto next = stored.begin();
    (assign(values, *next++, name), ...);
  }

  /// `members_of(row)` gives an array of pointers to the row's doubles.
  template <class Row, class Members>
  void rows(const std::string& name, std::vector<Row>& table, const Members& members_of) {
    constexpr std::size_t width = std::tuple_size_v<std::invoke_result_t<Members, Row&>>;
    std::vector<double> stored;
    for (Row& row : table) {
      for (const double* member : members_of(row)) stored.push_back(*member);
    }
    list(name, stored);
    table.resize(stored.size() / width);
    auto next = stored.begin();
    for (Row& row : table) {
      for (double* member : members_of(row)) *member = *next++;
    }
  }

  /// One of Eigen's, column after column.
  template <class Matrix>
  void matrix(const std::string& name, Matrix& values, std::ptrdiff_t height, std::ptrdiff_t width) {
    std::vector<typename Matrix::Scalar> stored(values.data(), values.data() + values.size());
    list(name, stored);
    require(std::ssize(stored) == height * width, name);
    values.resize(height, width);
    std::ranges::copy(stored, values.data());
  }

 private:
  explicit ModelArchive(Hdf5Archive group) : group_(std::move(group)) {}

  template <class Value>
  static void assign(Value& value, double number, const std::string& name) {
    if constexpr (std::is_floating_point_v<Value>) {
      value = static_cast<Value>(number);
    } else {
      constexpr double largest_count = 1e6;
      require(number >= 0 && number <= largest_count, name);
      value = static_cast<Value>(static_cast<int>(number));
    }
  }

  Hdf5Archive group_;
};

}  // namespace endorange
