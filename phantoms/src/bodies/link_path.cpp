#include "endorange/phantoms/link_path.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace endorange {
namespace {

std::optional<std::size_t> obstacle_named(const std::string& tissue) {
  std::string words = " ";
  for (const unsigned char letter : tissue)
    words += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
  words += ' ';
  constexpr std::array<std::pair<const char*, std::size_t>, 8> obstacle_words{{{" bone ", 0},
                                                                               {" bones ", 0},
                                                                               {" marrow ", 0},
                                                                               {" tooth ", 0},
                                                                               {" lung ", 1},
                                                                               {" lungs ", 1},
                                                                               {" air ", 2},
                                                                               {" gas ", 2}}};
  for (const auto& [word, obstacle] : obstacle_words) {
    if (words.find(word) != std::string::npos) return obstacle;
  }
  return std::nullopt;
}

}  // namespace

ObstacleLengths obstacle_lengths_m(const Body& body, const Vec3& from_m, const Vec3& to_m, double step_m) {
  const Vec3 way_m{to_m[0] - from_m[0], to_m[1] - from_m[1], to_m[2] - from_m[2]};
  const int steps = std::max(1, static_cast<int>(std::ceil(std::hypot(way_m[0], way_m[1]) / step_m)));
  const double half_rise_m = std::abs(way_m[2]) / steps / 2;
  std::vector<double> steps_in_tissue(body.tissues().size());
  for (int step = 0; step < steps; ++step) {
    const auto middle_m = [&](std::size_t axis) { return from_m[axis] + way_m[axis] * (step + 0.5) / steps; };
    const Column column = body.column(middle_m(0), middle_m(1));
    constexpr double level_m = 1e-9;
    if (half_rise_m < level_m) {
      ++steps_in_tissue[tissue_at(column, middle_m(2))];
      continue;
    }
    double top_m = middle_m(2) + half_rise_m;
    for (const Slab& slab : column) {
      const double bottom_m = std::clamp(slab.bottom_m, middle_m(2) - half_rise_m, top_m);
      steps_in_tissue[slab.tissue] += (top_m - bottom_m) / (2 * half_rise_m);
      top_m = bottom_m;
    }
  }
  constexpr double rounding_m = 1e-9;  // A feed that rests on a bone does not send through it.
  ObstacleLengths lengths_m{};
  for (std::size_t tissue = outside_air + 1; tissue < steps_in_tissue.size(); ++tissue) {
    const double length_m = steps_in_tissue[tissue] * std::hypot(way_m[0], way_m[1], way_m[2]) / steps;
    if (length_m < rounding_m) continue;
    if (const auto obstacle = obstacle_named(body.tissues()[tissue].name))
      lengths_m.at(*obstacle) += length_m;
  }
  return lengths_m;
}

}  // namespace endorange
