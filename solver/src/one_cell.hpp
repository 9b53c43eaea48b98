#pragma once

// The cell update on plain floats, for the host and for a GPU.

#include <cmath>
#include <cstddef>

#include "stretch.hpp"

#ifdef __CUDACC__
#define ENDORANGE_ANYWHERE __host__ __device__ __forceinline__
#else
#define ENDORANGE_ANYWHERE inline
#endif

namespace endorange::one_cell {

// NOLINTBEGIN(readability-identifier-naming): Highway's names, which the cell update is written in.
struct Tag {};
ENDORANGE_ANYWHERE std::size_t Lanes(Tag /*tag*/) { return 1; }
ENDORANGE_ANYWHERE float Load(Tag /*tag*/, const float* from) { return *from; }
ENDORANGE_ANYWHERE void Store(float value, Tag /*tag*/, float* to) { *to = value; }
ENDORANGE_ANYWHERE float MulAdd(float a, float b, float c) { return fmaf(a, b, c); }
ENDORANGE_ANYWHERE float NegMulAdd(float a, float b, float c) { return fmaf(-a, b, c); }
// NOLINTEND(readability-identifier-naming)

#define ENDORANGE_INLINE ENDORANGE_ANYWHERE
#include "cell_update.inc"
#undef ENDORANGE_INLINE

}  // namespace endorange::one_cell
