#include "sampling/sharpened_media.hpp"

#include <omp.h>

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "endorange/phantoms/flat_layers.hpp"
#include "endorange/support/parallel.hpp"
#include "sampling/edge_means.hpp"

namespace endorange {
namespace {

/// The middle value to so many binary places, and the slope against log f to about as many of it. The slope
/// sets the group delay, so in a narrow band the values at its ends must be rounded far less.
std::array<float, 3> rounded_in_band(const Eigen::Array3f& values, int bits, float log_band) {
  const int dropped = std::numeric_limits<float>::digits - 1 - bits;
  const auto middle = std::bit_cast<float>(
      (std::bit_cast<std::uint32_t>(values[1]) + (1U << (dropped - 1))) >> dropped << dropped);
  const float unit = std::clamp(log_band, 1e-4F, 1.0F) * middle / static_cast<float>(1 << bits);
  const auto beside = [&](float value) {
    return middle + unit * std::floor((value - values[1]) / unit + 0.5F);
  };
  return {beside(values[0]), middle, beside(values[2])};
}

/// Mixtures are rounded to about 1 %, so that they are few. In level layers they are few anyway, and an error
/// would be the same over a whole interface.
int mixture_bits(const Grid& grid, const ColumnAt& column_at) {
  constexpr int usual = 6, in_level_layers = 10;
  const GridAxis &x = grid.axes[0], &y = grid.axes[1];
  const Column first = column_at(x.centre_m(0), y.centre_m(0));
  for (int j = 0; j < y.cells(); ++j) {
    for (int i = 0; i < x.cells(); ++i) {
      if (!are_alike(first, column_at(x.centre_m(i), y.centre_m(j)))) return usual;
    }
  }
  return in_level_layers;
}

/// Numbers media: first the tissues, and then rounded mixtures.
class RoundedPalette {
 public:
  RoundedPalette(std::vector<Medium>& palette, const DebyeBasis& basis, int bits)
      : palette_(palette),
        basis_(basis),
        bits_(bits),
        log_band_(static_cast<float>(std::log(basis.frequencies_hz.back() / basis.frequencies_hz.front()))) {}

  std::uint32_t entry(const BandValues& eps) {
    constexpr float least_loss = 1e-9F;
    const Key key{rounded_in_band(eps.real().max(1.0F), bits_, log_band_),
                  rounded_in_band((-eps.imag()).max(least_loss), bits_ - 1, log_band_)};
    const auto [found, is_new] = entries_.try_emplace(key, static_cast<std::uint32_t>(palette_.size()));
    if (is_new) {
      PermittivitySpectrum target(3);
      for (int n = 0; n < 3; ++n) target[n] = {key[0][n], key[1][n] > 2 * least_loss ? -key[1][n] : 0};
      const bool is_air = std::ranges::count(target, 1.0) == 3;
      palette_.push_back(is_air ? Medium{} : fit_debye(target, basis_).medium);
    }
    return found->second;
  }

 private:
  using Key = std::array<std::array<float, 3>, 2>;  ///< The real parts, and the losses.

  std::vector<Medium>& palette_;
  const DebyeBasis& basis_;
  int bits_;
  float log_band_;
  std::unordered_map<Key, std::uint32_t, boost::hash<Key>> entries_;
};

}  // namespace

SharpenedMedia::SharpenedMedia(const Grid& grid, const ColumnAt& column_at, std::span<const Tissue> tissues,
                               const DebyeBasis& basis)
    : shape_(grid.shape()) {
  const std::vector<double>& all_hz = basis.frequencies_hz;
  const DebyeBasis thinned{basis.relaxation_times_s,
                           {all_hz.front(), all_hz[all_hz.size() / 2], all_hz.back()}};
  std::vector<Blend> blends(tissues.size());
  std::vector<Medium> pure(tissues.size());
  for (std::size_t tissue = 0; tissue < tissues.size(); ++tissue) {
    std::ranges::copy(permittivity_spectrum(tissues[tissue], thinned.frequencies_hz, 0),
                      blends[tissue].direct.begin());
    blends[tissue].inverse = blends[tissue].direct.inverse();
    if (tissue != outside_air)
      pure[tissue] = fit_debye(permittivity_spectrum(tissues[tissue], all_hz, 0), basis).medium;
  }

  const int bits = mixture_bits(grid, column_at);
  constexpr int fewest_sheets = 12;  // Each block samples five more than its own.
  const int blocks = std::clamp(shape_[1] / fewest_sheets, 1, omp_get_max_threads());
  blocks_.assign(blocks, {pure, std::vector<std::array<std::vector<Run>, 3>>(shape_[2])});
  parallel_for(blocks_.size(), [&](std::size_t number) {
    Block& block = blocks_[number];
    EdgeMeans means(grid, column_at, blends);
    RoundedPalette palette(block.palette, thinned, bits);
    const auto first_sheet = [&](std::size_t of_block) {
      return static_cast<int>(of_block * shape_[1] / blocks);
    };
    for (int j = first_sheet(number); j < first_sheet(number + 1); ++j) {
      throw_if_cancelled();
      for (int axis = 0; axis < 3; ++axis) {
        const std::vector<std::uint32_t> entries =
            means.entries(axis, j, [&palette](const BandValues& eps) { return palette.entry(eps); });
        for (std::size_t k = 0; k < block.planes.size(); ++k) {
          std::vector<Run>& runs = block.planes[k][axis];
          for (std::size_t at = k; at < entries.size(); at += shape_[2]) {
            if (runs.empty() || runs.back().medium != entries[at]) runs.push_back({0, entries[at]});
            ++runs.back().edges;
          }
        }
      }
    }
  });
}

PlaneMedia SharpenedMedia::plane(int k) const {
  PlaneMedia media;
  for (auto& entries : media.edges) entries.reserve(std::size_t{1} * shape_[0] * shape_[1]);
  for (const Block& block : blocks_) {
    std::vector<std::uint32_t> entry_of(block.palette.size(), PlaneMedia::metal);
    for (int axis = 0; axis < 3; ++axis) {
      for (const Run& run : block.planes[k][axis]) {
        if (entry_of[run.medium] == PlaneMedia::metal) {
          entry_of[run.medium] = static_cast<std::uint32_t>(media.palette.size());
          media.palette.push_back(block.palette[run.medium]);
        }
        media.edges[axis].insert(media.edges[axis].end(), run.edges, entry_of[run.medium]);
      }
    }
  }
  return media;
}

}  // namespace endorange
