#include "endorange/support/fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <stdexcept>
#include <utility>

namespace endorange {
namespace {

enum class Transform { forward, inverse, real_forward, real_inverse };

/// FFTW's planner may be used by one thread at a time.
std::mutex planner_mutex;

/// A plan with arrays of its own. Copying through them keeps the alignment fixed, and with it the
/// choice of SIMD code and the rounding.
class FftPlan {
 public:
  FftPlan(Transform transform, std::size_t length) : input_(allocate(length)), output_(allocate(length)) {
    const std::scoped_lock lock(planner_mutex);
    plan_ = make_plan(transform, static_cast<int>(length));
  }
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan() {
    const std::scoped_lock lock(planner_mutex);
    fftw_destroy_plan(plan_);
  }

  template <class In, class Out>
  void run(std::span<const In> input, std::span<Out> output) {
    std::ranges::copy(input, static_cast<In*>(input_.get()));
    fftw_execute(plan_);
    std::copy_n(static_cast<const Out*>(output_.get()), output.size(), output.begin());
  }

 private:
  using Array = std::unique_ptr<void, decltype(&fftw_free)>;

  static Array allocate(std::size_t length) {
    Array array(fftw_alloc_complex(length), fftw_free);
    if (!array) throw std::bad_alloc();
    return array;
  }

  /// FFTW_ESTIMATE, since a plan chosen by timing would round differently from run to run.
  fftw_plan make_plan(Transform transform, int length) {
    auto* const input = static_cast<fftw_complex*>(input_.get());
    auto* const output = static_cast<fftw_complex*>(output_.get());
    if (transform == Transform::real_forward) {
      return fftw_plan_dft_r2c_1d(length, static_cast<double*>(input_.get()), output, FFTW_ESTIMATE);
    }
    if (transform == Transform::real_inverse) {
      return fftw_plan_dft_c2r_1d(length, input, static_cast<double*>(output_.get()), FFTW_ESTIMATE);
    }
    const int sign = transform == Transform::forward ? FFTW_FORWARD : FFTW_BACKWARD;
    return fftw_plan_dft_1d(length, input, output, sign, FFTW_ESTIMATE);
  }

  Array input_;
  Array output_;
  fftw_plan plan_ = nullptr;
};

FftPlan& plan_for(Transform transform, std::size_t samples, std::size_t frequencies) {
  const bool real = transform == Transform::real_forward || transform == Transform::real_inverse;
  if (samples == 0 || frequencies != (real ? samples / 2 + 1 : samples)) {
    throw std::invalid_argument("the lengths of an FFT's samples and spectrum do not agree");
  }
  thread_local std::map<std::pair<Transform, std::size_t>, FftPlan> plans;
  return plans.try_emplace({transform, samples}, transform, samples).first->second;
}

}  // namespace

void fft(std::span<const Complex> samples, std::span<Complex> spectrum) {
  plan_for(Transform::forward, samples.size(), spectrum.size()).run(samples, spectrum);
}

void inverse_fft(std::span<const Complex> spectrum, std::span<Complex> samples) {
  plan_for(Transform::inverse, samples.size(), spectrum.size()).run(spectrum, samples);
}

void real_fft(std::span<const double> samples, std::span<Complex> spectrum) {
  plan_for(Transform::real_forward, samples.size(), spectrum.size()).run(samples, spectrum);
}

void inverse_real_fft(std::span<const Complex> spectrum, std::span<double> samples) {
  plan_for(Transform::real_inverse, samples.size(), spectrum.size()).run(spectrum, samples);
}

}  // namespace endorange
