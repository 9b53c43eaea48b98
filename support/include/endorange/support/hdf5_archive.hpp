#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "endorange/support/hdf5.hpp"

namespace endorange {

/// One group or dataset of a file that is being written or read. Each call writes its argument or reads into
/// it, so one list of calls is a format for both. Writing changes no argument. Reading throws
/// std::runtime_error at whatever does not fit.
class Hdf5Archive {
 public:
  /// Passes through a dataset's values in order.
  template <class Stored>
  class Values {
   public:
    Values(std::vector<Stored>& stored, bool reading) : stored_(stored), reading_(reading) {}

    /// A number, or ranges of them to any depth.
    template <class Value>
    void operator()(Value& value) {
      if constexpr (!std::is_arithmetic_v<Value>) {
        for (auto& item : value) (*this)(item);
      } else if (reading_) {
        value = static_cast<Value>(stored_.at(next_++));
      } else {
        stored_.push_back(static_cast<Stored>(value));
      }
    }
    /// A list, which gets `length` items if it is being read.
    template <class Item>
    void operator()(std::vector<Item>& items, std::size_t length) {
      if (reading_) items.resize(length);
      (*this)(items);
    }
    void pad(std::size_t zeros) {
      next_ += zeros;
      if (!reading_) stored_.resize(stored_.size() + zeros);
    }

   private:
    std::vector<Stored>& stored_;
    bool reading_;
    std::size_t next_ = 0;
  };

  Hdf5Archive(Hdf5File& file, Hdf5File::Mode mode) : file_(file), reading_(mode == Hdf5File::Mode::read) {}

  [[nodiscard]] bool reading() const { return reading_; }

  [[nodiscard]] Hdf5Archive at(const std::string& name) const {
    Hdf5Archive inner = *this;
    inner.path_ = path_of(name);
    return inner;
  }

  // These ask the file that is being read, and otherwise return their last argument.
  [[nodiscard]] bool has(const std::string& name, bool written) const {
    return reading_ ? file_.has(path_of(name)) : written;
  }
  [[nodiscard]] bool has_attribute(const std::string& name, bool written) const {
    return reading_ ? file_.has_attribute(path_, name) : written;
  }
  [[nodiscard]] std::size_t length(const std::string& dataset, std::size_t axis, std::size_t written) const {
    return reading_ ? file_.shape_of(path_of(dataset)).at(axis) : written;
  }

  /// `visit` is given the Values, and calls them with all that the dataset holds.
  template <class Stored, class Visit>
  void dataset(const std::string& name, const std::vector<std::size_t>& shape, const std::string& unit,
               const Visit& visit) const {
    Hdf5Array<Stored> array{shape, {}};
    if (reading_) array.values = file_.read_shaped<Stored>(path_of(name), shape);
    Values<Stored> values(array.values, reading_);
    visit(values);
    if (!reading_) file_.write(path_of(name), array, unit);
  }

  /// Of any length, unless `shape` is given.
  template <class Number>
  void list(const std::string& name, std::vector<Number>& values, const std::string& unit,
            std::vector<std::size_t> shape = {}) const {
    if (shape.empty()) shape = {length(name, 0, values.size())};
    if (!reading_) return file_.write<Number>(path_of(name), {shape, values}, unit);
    values = file_.read_shaped<Number>(path_of(name), shape);
  }

  // When writing, a group exists only after a dataset in it.
  void attribute(const std::string& name, std::vector<std::string>& texts) const {
    if (!reading_) return file_.write_texts(path_, name, texts);
    texts = file_.read_texts(path_, name);
  }
  void attribute(const std::string& name, std::string& text) const {
    if (!reading_) return file_.write_texts(path_, name, {&text, 1});
    text = file_.read_texts(path_, name).at(0);
  }
  template <class Number, std::size_t N>
  void attribute(const std::string& name, std::array<Number, N>& numbers) const {
    numbers_attribute<Number>(name, numbers);
  }
  template <class Number>
  void attribute(const std::string& name, Number& number) const {
    numbers_attribute<Number>(name, {&number, 1});
  }

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const {
    return path_ == "/" ? path_ + name : path_ + "/" + name;
  }

  template <class Number>
  void numbers_attribute(const std::string& name, std::span<Number> numbers) const {
    using Stored = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
    std::vector<Stored> stored(numbers.begin(), numbers.end());
    if (!reading_) return file_.write_numbers<Stored>(path_, name, stored);
    file_.read_numbers<Stored>(path_, name, stored);
    std::ranges::transform(stored, numbers.begin(), [](Stored value) { return static_cast<Number>(value); });
  }

  Hdf5File& file_;
  bool reading_;
  std::string path_ = "/";
};

}  // namespace endorange
