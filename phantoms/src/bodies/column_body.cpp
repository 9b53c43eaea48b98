#include "bodies/column_body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "endorange/support/digest.hpp"

namespace endorange {
namespace {

// Together they keep a body below about 1 GB. The whole of AustinMan at 1 mm has 1.3 million columns.
constexpr std::size_t max_body_columns = 4'000'000;
constexpr std::size_t max_body_slabs = 30'000'000;

[[noreturn]] void throw_body_too_large(const std::string& problem) {
  throw InputError("body", problem, "use larger voxels, or move the receivers closer to the implant");
}

void add_tissue_to_digest(const Tissue& tissue, Digest& digest) {
  digest.add(tissue.name).add(tissue.eps_inf).add(tissue.conductivity_s_per_m).add(tissue.terms.size());
  for (const ColeColeTerm& term : tissue.terms) digest.add(term.delta_eps).add(term.tau_s).add(term.alpha);
  if (tissue.permittivity_scale != 1 || tissue.conductivity_scale != 1) {
    digest.add(tissue.permittivity_scale).add(tissue.conductivity_scale);
  }
}

class ColumnBody final : public Body {
 public:
  explicit ColumnBody(const ColumnSource& source)
      : name_(source.name), axes_(source.axes), tissues_{source.palette.front()} {
    std::vector<std::optional<TissueIndex>> stored_as(source.palette.size());
    stored_as[outside_air] = outside_air;
    for (int j = axes_[1].voxels.first; j <= axes_[1].voxels.last; ++j) {
      for (int i = axes_[0].voxels.first; i <= axes_[0].voxels.last; ++i) {
        for (const Slab& slab : source.column(i, j)) {
          auto& tissue = stored_as[slab.tissue];
          if (!tissue) tissue = index_of(source.palette[slab.tissue]);
          append({*tissue, slab.bottom_m});
          if (slab.bottom_m < source.floor_m) break;
        }
        finish_column();
      }
    }
    digest_ = compute_digest();
  }

  [[nodiscard]] const std::vector<Tissue>& tissues() const override { return tissues_; }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::string digest() const override { return digest_; }

  [[nodiscard]] Column column(double x_m, double y_m) const override {
    const std::span<const Slab> slabs = slabs_at({axes_[0].voxel_at(x_m), axes_[1].voxel_at(y_m)});
    return {slabs.begin(), slabs.end()};
  }

  [[nodiscard]] TissueIndex tissue(const Vec3& point_m) const override {
    return slab_at(slabs_at({axes_[0].voxel_at(point_m[0]), axes_[1].voxel_at(point_m[1])}), point_m[2])
        ->tissue;
  }

  /// Walks from one stored column to the next, so every interface is exact.
  [[nodiscard]] Column line(const Vec3& point_m, const Vec3& up, double low_m, double high_m) const override {
    std::array<int, 2> voxel{};
    for (const int axis : {0, 1}) voxel[axis] = axes_[axis].voxel_at(point_m[axis] + high_m * up[axis]);
    const auto leaves_at_m = [&](int axis) {
      const VoxelAxis& along = axes_[axis];
      if (up[axis] == 0 || voxel[axis] == (up[axis] > 0 ? along.voxels.first : along.voxels.last))
        return bottomless_m;
      return (along.centre_m(voxel[axis]) - std::copysign(along.spacing_m / 2, up[axis]) - point_m[axis]) /
             up[axis];
    };
    Column slabs;
    for (double top_m = high_m;;) {
      const std::array exits_m{leaves_at_m(0), leaves_at_m(1)};
      const int axis = exits_m[1] > exits_m[0] ? 1 : 0;
      const double bottom_m = std::clamp(exits_m[axis], low_m, top_m);
      if (top_m - bottom_m > sliver_m || (slabs.empty() && bottom_m == low_m)) {
        add_stretch(slabs_at(voxel), point_m[2], up[2], bottom_m, top_m, slabs);
      }
      if (bottom_m == low_m) return slabs;
      top_m = bottom_m;
      voxel[axis] += up[axis] > 0 ? -1 : 1;
    }
  }

 private:
  /// What rounding leaves between faces that coincide.
  static constexpr double sliver_m = 1e-12;

  [[nodiscard]] std::span<const Slab> slabs_at(const std::array<int, 2>& voxel) const {
    const int index =
        (voxel[1] - axes_[1].voxels.first) * axes_[0].voxels.size() + voxel[0] - axes_[0].voxels.first;
    return {slabs_.begin() + starts_[index], slabs_.begin() + starts_[index + 1]};
  }

  static const Slab* slab_at(std::span<const Slab> slabs, double z_m) {
    return &*std::ranges::partition_point(slabs, [z_m](const Slab& slab) { return slab.bottom_m > z_m; });
  }

  /// Adds to `line` its stretch within one stored column. At height h the line is at z = `z_m` + h `rise`.
  static void add_stretch(std::span<const Slab> slabs, double z_m, double rise, double bottom_m, double top_m,
                          Column& line) {
    const Slab* slab = slab_at(slabs, z_m + (top_m - sliver_m) * rise);
    while (true) {
      extend_column(line, slab->tissue, top_m);
      if (rise == 0 || (rise < 0 && slab == slabs.data())) return;
      top_m = ((rise > 0 ? slab : slab - 1)->bottom_m - z_m) / rise;
      if (top_m <= bottom_m + sliver_m) return;
      slab += rise > 0 ? 1 : -1;
    }
  }

  TissueIndex index_of(Tissue tissue) {
    if (tissue.name == tissues_[outside_air].name) tissue.name = "internal_air";
    const auto [entry, is_new] = by_name_.try_emplace(tissue.name, static_cast<TissueIndex>(tissues_.size()));
    if (is_new) tissues_.push_back(std::move(tissue));
    return entry->second;
  }

  void append(const Slab& slab) {
    if (slabs_.size() > starts_.back() && slabs_.back().tissue == slab.tissue) slabs_.pop_back();
    slabs_.push_back(slab);
  }

  void finish_column() {
    if (slabs_.size() > max_body_slabs) {
      throw_body_too_large(fmt::format("the region has more than {} interfaces", max_body_slabs));
    }
    slabs_.back().bottom_m = bottomless_m;
    starts_.push_back(slabs_.size());
  }

  [[nodiscard]] std::string compute_digest() const {
    Digest digest;
    for (const VoxelAxis& axis : axes_) {
      digest.add(axis.spacing_m).add(axis.centre_m(axis.voxels.first)).add(axis.voxels.size());
    }
    for (const Tissue& tissue : tissues_) add_tissue_to_digest(tissue, digest);
    for (const Slab& slab : slabs_) digest.add(slab.tissue).add(slab.bottom_m);
    return digest.hex();
  }

  std::string name_;
  std::array<VoxelAxis, 2> axes_;
  std::vector<Tissue> tissues_;
  std::map<std::string, TissueIndex> by_name_;
  std::vector<Slab> slabs_;               ///< Column after column, x running fastest.
  std::vector<std::uint32_t> starts_{0};  ///< Where each column begins in `slabs_`, and where the last ends.
  std::string digest_;
};

}  // namespace

int VoxelAxis::voxel_at(double position_m) const {
  constexpr double rounding_in_voxels = 1e-9;
  const double voxel = std::floor((position_m - first_face_m) / spacing_m + rounding_in_voxels);
  return static_cast<int>(std::clamp<double>(voxel, voxels.first, voxels.last));
}

void check_column_count(std::size_t columns) {
  if (columns > max_body_columns) {
    throw_body_too_large(
        fmt::format("the region has {} columns of voxels, and the limit is {}", columns, max_body_columns));
  }
}

std::unique_ptr<Body> store_columns(const ColumnSource& source) {
  check_column_count(static_cast<std::size_t>(source.axes[0].voxels.size()) * source.axes[1].voxels.size());
  return std::make_unique<ColumnBody>(source);
}

Tissue find_tissue_or_report(std::string_view name, std::span<const Tissue> own, std::string_view place,
                             std::vector<Fault>& faults) {
  try {
    return find_tissue(name, own, place);
  } catch (const InputError& error) {
    faults.push_back(error.faults().front());
    return {};
  }
}

}  // namespace endorange
