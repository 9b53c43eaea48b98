#pragma once

// Several values in the place of one: how any key of the fields is swept, or drawn for a population.

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "case/case_value.hpp"

namespace endorange {

struct Variation {
  enum class Kind {
    axis,     ///< Every value, with every value of the other axes.
    uniform,  ///< Each member draws a number, or a point, between the two values.
    whole,    ///< The same, of whole numbers.
    one_of,   ///< Each member draws one of the values.
    each      ///< Member i takes value i.
  };

  Kind kind = Kind::axis;
  std::vector<CaseValue> values;
  std::vector<std::string> texts;  ///< Of `values`, as TOML, the same however they were typed.
  std::string text;                ///< Of the whole, likewise.
  CaseValue typical;               ///< Stands in while the case as a whole is read.
};

/// What a key's own value looks like, and so which of the short forms are free to mean a sweep.
enum class ValueShape { single, tuple, list };

template <class Value>
inline constexpr ValueShape value_shape = std::is_scalar_v<Value> || std::is_same_v<Value, std::string> ||
                                                  std::is_same_v<Value, std::filesystem::path>
                                              ? ValueShape::single
                                              : ValueShape::list;
template <class Item, std::size_t N>
inline constexpr ValueShape value_shape<std::array<Item, N>> = ValueShape::tuple;

/// Reads one value as its key would, and writes it as TOML. Throws format::BadValue.
using RewriteValue = std::function<std::string(const CaseValue&)>;

/// Nothing if `given` is meant as one value. Throws format::BadValue.
[[nodiscard]] std::optional<Variation> read_variation(const CaseValue& given, ValueShape shape,
                                                      const RewriteValue& rewrite);

/// A number that was not typed, in the place of `given`.
[[nodiscard]] CaseValue number_for(const CaseValue& given, double number);

}  // namespace endorange
