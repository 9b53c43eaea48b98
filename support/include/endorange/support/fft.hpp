#pragma once

#include <complex>
#include <span>

namespace endorange {

using Complex = std::complex<double>;

// Any thread may call these, and equal input always gives equal bits. None of them scales its result,
// so a round trip multiplies by the length. Input and output must not overlap.

/// spectrum[k] = Σ samples[n] exp(-2πi k n / N). Both have N values.
void fft(std::span<const Complex> samples, std::span<Complex> spectrum);
void inverse_fft(std::span<const Complex> spectrum, std::span<Complex> samples);

/// For N real samples, of which the spectrum's first N / 2 + 1 values say everything.
void real_fft(std::span<const double> samples, std::span<Complex> spectrum);
void inverse_real_fft(std::span<const Complex> spectrum, std::span<double> samples);

}  // namespace endorange
