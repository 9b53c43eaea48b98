#include "endorange/phantoms/link_path.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "endorange/support/vectors.hpp"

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

std::vector<double> path_lengths_m(const Body& body, const Vec3& from_m, const Vec3& to_m) {
  const Eigen::Vector3d way_m = as_vector(to_m) - as_vector(from_m);
  std::vector<double> lengths_m(body.tissues().size());
  double top_m = way_m.norm();
  if (top_m == 0) return lengths_m;
  for (const Slab& slab : body.line(from_m, as_vec3(way_m / top_m), 0, top_m)) {
    const double bottom_m = std::max(slab.bottom_m, 0.0);
    lengths_m[slab.tissue] += std::exchange(top_m, bottom_m) - bottom_m;
  }
  return lengths_m;
}

ObstacleLengths obstacle_lengths_m(const Body& body, const Vec3& from_m, const Vec3& to_m) {
  constexpr double rounding_m = 1e-9;  // A feed that rests on a bone does not send through it.
  const std::vector<double> in_tissue_m = path_lengths_m(body, from_m, to_m);
  ObstacleLengths lengths_m{};
  for (std::size_t tissue = outside_air + 1; tissue < in_tissue_m.size(); ++tissue) {
    if (in_tissue_m[tissue] < rounding_m) continue;
    if (const auto obstacle = obstacle_named(body.tissues()[tissue].name))
      lengths_m.at(*obstacle) += in_tissue_m[tissue];
  }
  return lengths_m;
}

}  // namespace endorange
