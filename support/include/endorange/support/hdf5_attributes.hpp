#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <string>
#include <vector>

#include "endorange/support/hdf5.hpp"

namespace endorange {

/// Attributes of one object, by the type of the member that they hold.
struct AttributeWriter {
  Hdf5File& file;
  std::string object;

  void operator()(const std::string& name, const std::string& text) const {
    file.write_texts(object, name, {&text, 1});
  }
  void operator()(const std::string& name, const std::vector<std::string>& texts) const {
    file.write_texts(object, name, texts);
  }
  void operator()(const std::string& name, double number) const { (*this)(name, std::array{number}); }
  void operator()(const std::string& name, std::integral auto whole) const {
    (*this)(name, std::array{whole});
  }
  template <class Number, std::size_t N>
  void operator()(const std::string& name, const std::array<Number, N>& numbers) const {
    std::array<std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>, N> stored{};
    std::ranges::copy(numbers, stored.begin());
    file.write_numbers<typename decltype(stored)::value_type>(object, name, stored);
  }
};

struct AttributeReader {
  const Hdf5File& file;
  std::string object;

  void operator()(const std::string& name, std::string& text) const {
    text = file.read_texts(object, name).at(0);
  }
  void operator()(const std::string& name, std::vector<std::string>& texts) const {
    texts = file.read_texts(object, name);
  }
  template <class Number>
  void operator()(const std::string& name, Number& number) const {
    std::array<Number, 1> one{};
    (*this)(name, one);
    number = one[0];
  }
  template <class Number, std::size_t N>
  void operator()(const std::string& name, std::array<Number, N>& numbers) const {
    std::array<std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>, N> stored{};
    file.read_numbers<typename decltype(stored)::value_type>(object, name, stored);
    std::ranges::transform(stored, numbers.begin(), [](auto value) { return static_cast<Number>(value); });
  }
};

}  // namespace endorange
