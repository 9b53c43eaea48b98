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

#include "cpu/row_walk.inc"

template <RowPass Pass, RowMedia Media, int Poles, bool AbsorbsY, bool AbsorbsZ>
#if __GNUC__ >= 12 && !defined(__clang__)
// Loads and stores set the pace, and with this GCC spills fewer registers.
__attribute__((optimize("schedule-insns", "sched-pressure")))
#endif
void advance_rows(const RowContext& context, const RowRun& run) {
  RowWalk<Pass, Media, Poles, AbsorbsY, AbsorbsZ> walk(context, run);
  for (int row = 0; row < run.rows; ++row) walk.advance_row(row);
}

template <RowPass Pass, RowMedia Media, int Poles = 0>
RowKernel choose_for_media(const RowKind& kind) {
  if constexpr (Media != RowMedia::vacuum && Poles < max_debye_poles) {
    if (kind.poles > Poles) return choose_for_media<Pass, Media, Poles + 1>(kind);
  }
  // In the PML there are no registers to spare for coefficients.
  if constexpr (Media == RowMedia::mixed) {
    if (kind.media == RowMedia::uniform && !kind.absorbs_y && !kind.absorbs_z) {
      return advance_rows<Pass, RowMedia::uniform, Poles, false, false>;
    }
  }
  if (kind.absorbs_y) {
    return kind.absorbs_z ? advance_rows<Pass, Media, Poles, true, true>
                          : advance_rows<Pass, Media, Poles, true, false>;
  }
  return kind.absorbs_z ? advance_rows<Pass, Media, Poles, false, true>
                        : advance_rows<Pass, Media, Poles, false, false>;
}

template <RowPass Pass>
RowKernel choose_for_pass(const RowKind& kind) {
  if (kind.media == RowMedia::vacuum) return choose_for_media<Pass, RowMedia::vacuum>(kind);
  return choose_for_media<Pass, RowMedia::mixed>(kind);
}

RowKernel choose_kernel(RowPass pass, const RowKind& kind) {
  if (pass == RowPass::h) return choose_for_media<RowPass::h, RowMedia::vacuum>(kind);
  return pass == RowPass::e ? choose_for_pass<RowPass::e>(kind) : choose_for_pass<RowPass::yee>(kind);
}

}  // namespace

void describe_kernels(RowKernels& kernels) {
  kernels.lanes = lanes;
  kernels.choose = choose_kernel;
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
