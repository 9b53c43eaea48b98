// Highway compiles this file once for each instruction set.

#include <utility>

#include "cpu/row.hpp"

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace endorange::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::ptrdiff_t lanes = hn::MaxLanes(d);

}  // namespace

namespace update {
#define ENDORANGE_INLINE HWY_INLINE
#include "cell_update.inc"
#undef ENDORANGE_INLINE
}  // namespace update

namespace {

using Slope = update::Slope<Vector>;

/// The vector that starts `Skip` lanes into `low` and runs on into `high`.
template <int Skip>
HWY_INLINE Vector window(Vector low, Vector high) {
#if HWY_TARGET == HWY_SCALAR
  return Skip == 0 ? low : high;
#elif HWY_TARGET == HWY_AVX3
  constexpr __mmask16 all_lanes = 0xffff;
  return Vector{_mm512_castsi512_ps(_mm512_maskz_alignr_epi32(all_lanes, _mm512_castps_si512(high.raw),
                                                              _mm512_castps_si512(low.raw), Skip))};
#elif HWY_TARGET == HWY_AVX2
  // Byte shifts stay within 128-bit halves.
  const Vector middle = hn::ConcatLowerUpper(d, high, low);
  return hn::CombineShiftRightBytes<Skip % 4 * 4>(d, Skip < 4 ? middle : high, Skip < 4 ? low : middle);
#else
  return hn::CombineShiftRightBytes<Skip * 4>(d, high, low);
#endif
}

HWY_INLINE Vector load(const float* block, int slot) { return hn::Load(d, block + slot * lanes); }
HWY_INLINE void store(Vector value, float* block, int slot) { hn::Store(value, d, block + slot * lanes); }

HWY_INLINE void absorb_across_row(Slope& slope, const Stretch& stretch, float* memory) {
  update::absorb(d, slope, hn::Set(d, stretch.pml_decay), hn::Set(d, stretch.pml_gain), memory);
}

/// Walks along a row, taking each block's H and then its E one step on while they are in registers.
template <int Poles, bool AbsorbsY, bool AbsorbsZ>
class RowWalk {
 public:
  HWY_INLINE RowWalk(const RowContext& context, const Row* row, int j, int k)
      : fields_(row->fields),
        y_low_(row[-1].fields),
        y_high_(row[1].fields),
        z_low_(row[-context.rows_per_plane].fields),
        z_high_(row[context.rows_per_plane].fields),
        media_(row->media),
        media_table_(context.media_table),
        x_stretch_(context.x_stretch),
        poles_(row->memory),
        y_memory_(poles_ + context.blocks * pole_floats),
        z_memory_(y_memory_ + (AbsorbsY ? context.blocks * pml_floats : 0)),
        x_memory_(z_memory_ + (AbsorbsZ ? context.blocks * pml_floats : 0)),
        y_for_h_(context.y->for_h[j]),
        y_for_e_(context.y->for_e[j]),
        z_for_h_(context.z->for_h[k]),
        z_for_e_(context.z->for_e[k]),
        last_hy_(hn::Zero(d)),
        last_hz_(hn::Zero(d)) {
    for (int pole = 0; pole < Poles; ++pole) pole_decay_[pole] = hn::Set(d, context.pole_decay[pole]);
  }

  template <bool AbsorbsX>
  HWY_INLINE void advance(int blocks) {
    for (const std::ptrdiff_t end = at_ + blocks * field_floats; at_ < end; at_ += field_floats) {
      advance_block<AbsorbsX>();
      if constexpr (Poles != vacuum_row) media_ += 3;
      poles_ += pole_floats;
      if constexpr (AbsorbsX) x_memory_ += pml_floats;
      if constexpr (AbsorbsY) y_memory_ += pml_floats;
      if constexpr (AbsorbsZ) z_memory_ += pml_floats;
    }
  }

 private:
  static constexpr std::ptrdiff_t field_floats = field_slots * lanes;
  static constexpr std::ptrdiff_t pml_floats = pml_slots * lanes;
  static constexpr std::ptrdiff_t pole_floats = Poles > 0 ? 3 * lanes* Poles : 0;
  static_assert(stretch_slots == field_slots, "one offset serves both");

  template <bool AbsorbsX>
  HWY_INLINE void advance_block() {
    float* const here = fields_ + at_;
    const float* const x_high = here + field_floats;
    const float* const stretch = x_stretch_ + at_;
    const Vector ex = load(here, e_slot[0]), ey = load(here, e_slot[1]), ez = load(here, e_slot[2]);

    Slope x{window<1>(ey, load(x_high, e_slot[1])) - ey, window<1>(ez, load(x_high, e_slot[2])) - ez,
            load(stretch, 0)};
    Slope y{load(y_high_ + at_, e_slot[2]) - ez, load(y_high_ + at_, e_slot[0]) - ex,
            hn::Set(d, y_for_h_.scale)};
    Slope z{load(z_high_ + at_, e_slot[0]) - ex, load(z_high_ + at_, e_slot[1]) - ey,
            hn::Set(d, z_for_h_.scale)};
    if constexpr (AbsorbsX) update::absorb(d, x, load(stretch, 1), load(stretch, 2), x_memory_);
    if constexpr (AbsorbsY) absorb_across_row(y, y_for_h_, y_memory_);
    if constexpr (AbsorbsZ) absorb_across_row(z, z_for_h_, z_memory_);
    const Vector hx = update::advance_h(load(here, h_slot[0]), y, z);
    const Vector hy = update::advance_h(load(here, h_slot[1]), z, x);
    const Vector hz = update::advance_h(load(here, h_slot[2]), x, y);
    store(hx, here, h_slot[0]);
    store(hy, here, h_slot[1]);
    store(hz, here, h_slot[2]);

    x = {hy - window<lanes - 1>(last_hy_, hy), hz - window<lanes - 1>(last_hz_, hz), load(stretch, 3)};
    y = {hz - load(y_low_ + at_, h_slot[2]), hx - load(y_low_ + at_, h_slot[0]), hn::Set(d, y_for_e_.scale)};
    z = {hx - load(z_low_ + at_, h_slot[0]), hy - load(z_low_ + at_, h_slot[1]), hn::Set(d, z_for_e_.scale)};
    last_hy_ = hy;
    last_hz_ = hz;
    if constexpr (AbsorbsX) update::absorb(d, x, load(stretch, 4), load(stretch, 5), x_memory_ + 2 * lanes);
    if constexpr (AbsorbsY) absorb_across_row(y, y_for_e_, y_memory_ + 2 * lanes);
    if constexpr (AbsorbsZ) absorb_across_row(z, z_for_e_, z_memory_ + 2 * lanes);
    store(next_e(0, ex, update::curl(y, z)), here, e_slot[0]);
    store(next_e(1, ey, update::curl(z, x)), here, e_slot[1]);
    store(next_e(2, ez, update::curl(x, y)), here, e_slot[2]);
  }

  HWY_INLINE Vector next_e(int axis, Vector e, Vector curl_h) {
    if constexpr (Poles == vacuum_row) {
      return e + curl_h;
    } else {
      return update::advance_e<Poles>(d, e, curl_h, media_table_ + media_[axis] * lanes,
                                      poles_ + axis * lanes * Poles, pole_decay_);
    }
  }

  std::ptrdiff_t at_ = 0;
  float* fields_;
  const float *y_low_, *y_high_, *z_low_, *z_high_;
  const std::uint32_t* media_;
  const float *media_table_, *x_stretch_;
  float *poles_, *y_memory_, *z_memory_, *x_memory_;
  Stretch y_for_h_, y_for_e_, z_for_h_, z_for_e_;
  Vector last_hy_, last_hz_;
  Vector pole_decay_[max_debye_poles];  // NOLINT(modernize-avoid-c-arrays): std::array has another target.
};

template <int Poles, bool AbsorbsY, bool AbsorbsZ>
void advance_row(const RowContext& context, const Row* row, int j, int k) {
  RowWalk<Poles, AbsorbsY, AbsorbsZ> walk(context, row, j, k);
  walk.template advance<true>(context.first_plain_block);
  walk.template advance<false>(context.end_plain_block - context.first_plain_block);
  walk.template advance<true>(context.blocks - context.end_plain_block);
}

template <int Poles = vacuum_row>
RowKernel choose_kernel(int poles, bool absorbs_y, bool absorbs_z) {
  if constexpr (Poles < max_debye_poles) {
    if (poles > Poles) return choose_kernel<Poles + 1>(poles, absorbs_y, absorbs_z);
  }
  if (absorbs_y) return absorbs_z ? advance_row<Poles, true, true> : advance_row<Poles, true, false>;
  return absorbs_z ? advance_row<Poles, false, true> : advance_row<Poles, false, false>;
}

}  // namespace

void describe_kernels(RowKernels& kernels) {
  kernels.lanes = lanes;
  kernels.choose = choose_kernel<>;
}

}  // namespace endorange::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace endorange {

std::vector<RowKernels> available_row_kernels() {
  std::vector<RowKernels> available;
  const auto offer = [&](bool supported, const char* name, void (*describe)(RowKernels&)) {
    if (supported && describe != nullptr) describe(available.emplace_back(RowKernels{name}));
  };
  const std::int64_t targets = hwy::SupportedTargets();
  offer((targets & HWY_AVX3) != 0, "AVX-512", HWY_CHOOSE_AVX3(describe_kernels));
  offer((targets & HWY_AVX2) != 0, "AVX2", HWY_CHOOSE_AVX2(describe_kernels));
  offer((targets & HWY_SSE4) != 0, "SSE4", HWY_CHOOSE_SSE4(describe_kernels));
  offer((targets & HWY_NEON) != 0, "NEON", HWY_CHOOSE_NEON(describe_kernels));
  offer(true, "portable", HWY_CHOOSE_FALLBACK(describe_kernels));
  return available;
}

}  // namespace endorange
#endif
