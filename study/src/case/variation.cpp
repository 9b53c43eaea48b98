#include "case/variation.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "case/formats.hpp"

namespace endorange {
namespace {

constexpr std::size_t max_variation_values = 10'000;
constexpr format::Number any_number{.low = -1e15, .high = 1e15};

Variation variation_of(Variation::Kind kind, std::vector<CaseValue> values, const RewriteValue& rewrite) {
  format::check_count(static_cast<double>(values.size()), 1, max_variation_values);
  Variation variation;
  variation.kind = kind;
  for (const CaseValue& value : values) variation.texts.push_back(rewrite(value));
  if (kind == Variation::Kind::axis) format::check_distinct(variation.texts);
  variation.text = fmt::format("[{}]", fmt::join(variation.texts, ", "));
  variation.typical = values.front();
  variation.values = std::move(values);
  return variation;
}

Variation stepped_variation(const CaseValue& range, const RewriteValue& rewrite) {
  std::vector<CaseValue> values;
  for (const double number : format::Sweep{any_number, max_variation_values}.read(range)) {
    values.push_back(number_for(range, number));
  }
  Variation variation = variation_of(Variation::Kind::axis, std::move(values), rewrite);
  variation.text =
      fmt::format("{{ from = {:.15g}, to = {:.15g}, step = {:.15g} }}", range.find("from")->number,
                  range.find("to")->number, range.find("step")->number);
  return variation;
}

Variation drawn_variation(const CaseValue& from, const CaseValue& to, const RewriteValue& rewrite) {
  Variation variation = variation_of(Variation::Kind::uniform, {from, to}, rewrite);
  if (any_number.read(from) > any_number.read(to)) {
    throw format::BadValue("the range runs backwards", "swap from and to");
  }
  variation.text = fmt::format("{{ from = {:.15g}, to = {:.15g} }}", from.number, to.number);
  const double middle = (from.number + to.number) / 2;
  variation.typical = number_for(from, middle);
  try {
    rewrite(number_for(from, std::min(from.number + 0.5, middle)));
  } catch (const format::BadValue&) {  // The key takes both ends, but not what lies between.
    variation.kind = Variation::Kind::whole;
    variation.typical = number_for(from, std::floor(middle));
  }
  return variation;
}

/// Between two corners.
Variation drawn_in_box(const CaseValue& from, const CaseValue& to, const RewriteValue& rewrite) {
  Variation variation = variation_of(Variation::Kind::uniform, {from, to}, rewrite);
  for (std::size_t axis = 0; axis < from.items.size(); ++axis) {
    if (from.items[axis].number > to.items[axis].number)
      throw format::BadValue("the range runs backwards", "give the lower of each coordinate in from");
  }
  variation.text = fmt::format("{{ from = {}, to = {} }}", toml_text(from), toml_text(to));
  return variation;
}

std::optional<Variation> tabled_variation(const CaseValue& given, ValueShape shape,
                                          const RewriteValue& rewrite) {
  using Kind = Variation::Kind;
  for (const auto& [name, kind] :
       {std::pair{"sweep", Kind::axis}, std::pair{"one_of", Kind::one_of}, std::pair{"each", Kind::each}}) {
    const CaseValue* list = given.find(name);
    if (list == nullptr || list->type != CaseValue::Type::list || given.items.size() != 1) continue;
    Variation variation = variation_of(kind, list->items, rewrite);
    variation.text = fmt::format("{{ {} = {} }}", name, variation.text);
    return variation;
  }
  const CaseValue* from = given.find("from");
  const CaseValue* to = given.find("to");
  if (from != nullptr && from->type == CaseValue::Type::number) {
    if (to != nullptr && given.items.size() == 2) return drawn_variation(*from, *to, rewrite);
    if (shape != ValueShape::list) return stepped_variation(given, rewrite);
  }
  const auto is_point = [](const CaseValue* end) {
    return end != nullptr && end->type == CaseValue::Type::list;
  };
  if (shape == ValueShape::tuple && is_point(from) && is_point(to) && given.items.size() == 2)
    return drawn_in_box(*from, *to, rewrite);
  if (shape == ValueShape::list) return std::nullopt;
  throw format::BadValue("this is neither a value, a sweep nor a draw",
                         "write { from = A, to = B, step = C } or { sweep = [...] } for a sweep, and "
                         "{ from = A, to = B }, { one_of = [...] } or { each = [...] } for a population");
}

}  // namespace

CaseValue number_for(const CaseValue& given, double number) {
  CaseValue value;
  value.type = CaseValue::Type::number;
  value.number = number;
  value.origin = given.origin;
  return value;
}

std::optional<Variation> read_variation(const CaseValue& given, ValueShape shape,
                                        const RewriteValue& rewrite) {
  if (given.type == CaseValue::Type::table) return tabled_variation(given, shape, rewrite);
  if (given.type != CaseValue::Type::list || shape == ValueShape::list) return std::nullopt;
  const auto is_list = [](const CaseValue& item) { return item.type == CaseValue::Type::list; };
  if (shape == ValueShape::tuple && std::ranges::none_of(given.items, is_list)) return std::nullopt;
  Variation variation = variation_of(Variation::Kind::axis, given.items, rewrite);
  // [[1, 1, 1], [2, 2, 2]] is written [1, 2], which would read as one value.
  if (shape == ValueShape::tuple) variation.text = fmt::format("{{ sweep = {} }}", variation.text);
  return variation;
}

}  // namespace endorange
