#pragma once

#include <array>

#include "axis_coefficients.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/solver/stencil.hpp"
#include "sub_cell_update.hpp"

namespace endorange {

/// A FaceCorrection for any layout of the fields.
struct FaceTerms {
  YeePoint h;
  double own_weight = 0;
  Stencil terms{};

  /// `place` gives a point's address or index. The planes outside those from `first` to before `end` are
  /// zero.
  template <class Place>
  [[nodiscard]] FaceCorrection laid_out(const Place& place, int first, int end) const {
    FaceCorrection correction{.own_weight = static_cast<float>(own_weight)};
    for (const WeightedPoint& term : terms) {
      const int slot = correction.terms++;
      if (term.weight == 0 || term.point.cell[2] < first || term.point.cell[2] >= end) continue;
      correction.offsets[slot] = static_cast<int>(place(term.point) - place(h));
      correction.weights[slot] = static_cast<float>(term.weight);
    }
    return correction;
  }
};

[[nodiscard]] FaceTerms face_terms(const LoadedFace& face, const Model& model,
                                   const std::array<AxisCoefficients, 3>& axes);

}  // namespace endorange
