#include "endorange/postproc/spectrum.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>

#include "endorange/support/constants.hpp"

namespace endorange {

// With k n = (k² + n² - (k - n)²) / 2 the Fourier sum becomes a convolution with a chirp.
SpectrumSampler::SpectrumSampler(std::size_t max_samples, double interval_s, const FrequencyGrid& frequencies)
    : before_(max_samples),
      chirp_spectrum_(std::bit_ceil(max_samples + frequencies.count)),
      after_(frequencies.count) {
  const std::size_t length = chirp_spectrum_.size();
  const auto chirp_at = [&](std::size_t n) {
    return std::polar(1.0, pi * frequencies.step_hz * interval_s * static_cast<double>(n * n));
  };
  std::vector<Complex> chirp(length);
  for (std::size_t n = 0; n < max_samples; ++n) {
    const double time_s = static_cast<double>(n) * interval_s;
    before_[n] = std::conj(chirp_at(n)) * std::polar(1.0, -2 * pi * frequencies.first_hz * time_s);
    chirp[(length - n) % length] = chirp_at(n);
  }
  for (std::size_t k = 0; k < frequencies.count; ++k) {
    chirp[k] = chirp_at(k);
    after_[k] = std::conj(chirp[k]) * interval_s / static_cast<double>(length);
  }
  fft(chirp, chirp_spectrum_);
}

std::vector<Complex> SpectrumSampler::operator()(std::span<const double> trace) const {
  // Eigen's complex products are vectorised, and the standard library's are not.
  const auto as_array = [](auto& values) { return Eigen::ArrayXcd::Map(values.data(), std::ssize(values)); };
  thread_local std::vector<Complex> values, product;
  values.assign(chirp_spectrum_.size(), 0);
  product.resize(values.size());
  for (std::size_t n = 0; n < std::min(trace.size(), before_.size()); ++n) values[n] = trace[n] * before_[n];
  fft(values, product);
  as_array(product) *= as_array(chirp_spectrum_);
  inverse_fft(product, values);
  std::vector<Complex> spectrum = after_;
  as_array(spectrum) *= as_array(values).head(std::ssize(spectrum));
  return spectrum;
}

}  // namespace endorange
