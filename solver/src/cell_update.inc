// The update of a Yee cell, or of a vector of cells: the one copy that every engine uses.
//
// It has no include guard and no namespace because it is compiled once for each instruction set. Whoever
// includes it supplies a tag D and Highway's Vec, Lanes, Load, Store, MulAdd and NegMulAdd for it.
// H is stored times the impedance of vacuum, so both curls have the same scale, c Δt / Δ.

/// How a field changes along one axis.
template <class V>
struct Slope {
  V of_next;  ///< Difference of the component that cyclically follows the axis: y for x, and so on.
  V of_last;  ///< Difference of the remaining transverse component.
  V scale;
};

/// What a Slope holds in place of Yee's difference, which would be `third` - `second`.
template <class V>
ENDORANGE_INLINE V four_point_difference(const Taps<V>& taps, V first, V second, V third, V fourth) {
  return MulAdd(taps.fourth, fourth, MulAdd(taps.first, first, MulAdd(taps.second, second, third)));
}

/// Stretches the axis as a CFS-PML does, by recursive convolution. `memory` holds two vectors, in units of
/// `gain`.
template <class D, class V>
ENDORANGE_INLINE void absorb(D d, Slope<V>& slope, V decay, V gain, float* memory) {
  const V next = MulAdd(decay, Load(d, memory), slope.of_next);
  const V last = MulAdd(decay, Load(d, memory + Lanes(d)), slope.of_last);
  Store(next, d, memory);
  Store(last, d, memory + Lanes(d));
  slope.of_next = MulAdd(gain, next, slope.of_next);
  slope.of_last = MulAdd(gain, last, slope.of_last);
}

/// Faraday's law for one component. `a` and `b` are along the two axes that cyclically follow it.
template <class V>
ENDORANGE_INLINE V advance_h(V h, const Slope<V>& a, const Slope<V>& b) {
  return MulAdd(b.scale, b.of_last, NegMulAdd(a.scale, a.of_next, h));
}

template <class V>
ENDORANGE_INLINE V curl(const Slope<V>& a, const Slope<V>& b) {
  return NegMulAdd(b.scale, b.of_last, a.scale * a.of_next);
}

/// Ampère's law in a Debye medium. `coefficients` are in the order of EdgeCoefficients, and
/// `poles` holds one vector for each pole. In vacuum this is e + curl_h, to the bit.
template <int Poles, class D, class V>
ENDORANGE_INLINE V advance_e(D d, V e, V curl_h, const V* coefficients, float* poles, const V* pole_decay) {
  V next = coefficients[0] * e;
  for (int pole = 0; pole < Poles; ++pole) {
    const V history = Load(d, poles + pole * Lanes(d));
    next = MulAdd(coefficients[2 + pole], history, next);
    Store(MulAdd(pole_decay[pole], history, e), d, poles + pole * Lanes(d));
  }
  return MulAdd(coefficients[1], curl_h, next);
}
