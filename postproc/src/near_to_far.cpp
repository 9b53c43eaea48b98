#include "endorange/postproc/near_to_far.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "endorange/support/constants.hpp"
#include "endorange/support/fft.hpp"
#include "endorange/support/parallel.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

using Eigen::Vector3cd;
using Eigen::Vector3d;

/// Eigen's own conjugates a complex product.
Vector3cd real_cross(const Vector3d& a, const Vector3cd& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The current moments of a patch, both in volt metres: the electric one is times the impedance of vacuum.
struct PatchCurrents {
  Vector3cd electric, magnetic;
};

PatchCurrents patch_currents(const SurfacePatch& patch, bool is_closed, const Vector3cd& e,
                             const Vector3cd& h) {
  const Vector3d area_m2 = as_vector(patch.area_m2);
  return {(is_closed ? vacuum_impedance_ohm : 0.0) * real_cross(area_m2, h),
          (is_closed ? -1.0 : -2.0) * real_cross(area_m2, e)};
}

/// The first `bins` of the FFT of each component.
std::vector<Vector3cd> vector_spectrum(const VectorTrace& trace, std::size_t length, std::size_t bins) {
  std::vector<Vector3cd> spectra(bins);
  std::vector<double> samples(length);
  std::vector<Complex> spectrum(length / 2 + 1);
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(trace, samples.begin(), [axis](const auto& sample) { return sample[axis]; });
    real_fft(samples, spectrum);
    for (std::size_t bin = 0; bin < bins; ++bin) spectra[bin][axis] = spectrum[bin];
  }
  return spectra;
}

/// Puts the signal of these first bins into `trace`, from `first` on, as far as that goes.
void put_signal(const std::vector<Vector3cd>& spectra, std::size_t length, std::size_t first,
                VectorTrace& trace) {
  std::vector<double> samples(length);
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Complex> spectrum(length / 2 + 1);
    std::ranges::transform(spectra, spectrum.begin(),
                           [&](const Vector3cd& bin) { return bin[axis] / static_cast<double>(length); });
    inverse_real_fft(spectrum, samples);
    for (std::size_t n = 0; n < length && first + n < trace.size(); ++n)
      trace[first + n][axis] = static_cast<float>(samples[n]);
  }
}

/// Adds the fields of a patch at `apart_m` from it, without the delay over `lead_m`. Bin n has the wavenumber
/// n `step_per_m`.
void add_patch_fields(std::span<const PatchCurrents> currents, const Vector3d& apart_m, double lead_m,
                      double step_per_m, std::vector<Vector3cd>& e, std::vector<Vector3cd>& h) {
  const double distance_m = apart_m.norm();
  const Vector3d out = apart_m / distance_m;
  const Complex turn = std::polar(1.0, -step_per_m * (distance_m - lead_m));
  Complex green = 1 / (4 * pi * distance_m);
  for (std::size_t bin = 1; bin < currents.size(); ++bin) {
    green *= turn;
    const double k = step_per_m * static_cast<double>(bin), near = 1 / (k * distance_m);
    const Complex factor = Complex(0, k) * green, curl = factor * Complex(1, -near),
                  across = factor * Complex(1 - near * near, -near),
                  along = factor * Complex(1 - 3 * near * near, -3 * near);
    const auto own_field = [&](const Vector3cd& moment) -> Vector3cd {
      return along * (out.cast<Complex>().dot(moment)) * out - across * moment;
    };
    const auto& [electric, magnetic] = currents[bin];
    e[bin] += own_field(electric) + curl * real_cross(out, magnetic);
    h[bin] += (own_field(magnetic) - curl * real_cross(out, electric)) / vacuum_impedance_ohm;
  }
}

Vector3d direction_at(double theta_rad, double phi_rad) {
  return {std::sin(theta_rad) * std::cos(phi_rad), std::sin(theta_rad) * std::sin(phi_rad),
          std::cos(theta_rad)};
}

/// The far field of a surface at one frequency.
class Radiator {
 public:
  /// `surface` must outlive it.
  Radiator(const HuygensSurface& surface, std::span<const ReceiverTrace> traces, double interval_s,
           double frequency_hz)
      : patches_(surface.patches),
        k_(2 * pi * frequency_hz / speed_of_light_m_per_s),
        currents_(traces.size()),
        flows_(traces.size()) {
    parallel_for(traces.size(), [&](std::size_t i) {
      const Vector3cd e(vector_phasor(traces[i].e_v_per_m, interval_s, frequency_hz).data()),
          h(vector_phasor(traces[i].h_a_per_m, interval_s, frequency_hz).data());
      currents_[i] = patch_currents(patches_[i], true, e, h);
      flows_[i] = h.dot(real_cross(as_vector(patches_[i].area_m2), e)).real() / 2;
    });
  }

  /// By the Poynting vector on the surface itself.
  [[nodiscard]] double outflow() const { return std::accumulate(flows_.begin(), flows_.end(), 0.0); }

  /// The θ and φ parts of a vector whose square is the power for each steradian.
  [[nodiscard]] std::array<Complex, 2> amplitude(double theta_rad, double phi_rad) const {
    const Vector3d out = direction_at(theta_rad, phi_rad);
    Vector3cd electric = Vector3cd::Zero(), magnetic = Vector3cd::Zero();
    for (std::size_t i = 0; i < currents_.size(); ++i) {
      const Complex phase = std::polar(1.0, k_ * out.dot(as_vector(patches_[i].position_m)));
      electric += phase * currents_[i].electric;
      magnetic += phase * currents_[i].magnetic;
    }
    const Vector3cd field = Complex(0, k_ / (4 * pi * std::sqrt(2 * vacuum_impedance_ohm))) *
                            (real_cross(out, magnetic) - electric);
    return {direction_at(theta_rad + pi / 2, phi_rad).cast<Complex>().dot(field),
            direction_at(pi / 2, phi_rad + pi / 2).cast<Complex>().dot(field)};
  }

  /// Climbs from a direction of the pattern to the top of its lobe, and returns the power for each steradian
  /// there.
  double climb(double& theta_rad, double& phi_rad) const {
    const auto intensity = [this](double theta, double phi) {
      const auto [first, second] = amplitude(theta, phi);
      return std::norm(first) + std::norm(second);
    };
    double best = intensity(theta_rad, phi_rad);
    for (int halving = 1; halving <= 4; ++halving) {
      const double step_rad = std::ldexp(Radiation::step_deg * degree, -halving);
      for (const auto& [down, round] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const double other = intensity(theta_rad + down * step_rad, phi_rad + round * step_rad);
        if (other <= best) continue;
        best = other;
        theta_rad += down * step_rad;
        phi_rad += round * step_rad;
      }
    }
    return best;
  }

 private:
  const std::vector<SurfacePatch>& patches_;
  double k_;
  std::vector<PatchCurrents> currents_;
  std::vector<double> flows_;
};

}  // namespace

std::array<Complex, 3> vector_phasor(const VectorTrace& trace, double interval_s, double frequency_hz) {
  const Complex turn = std::polar(1.0, -2 * pi * frequency_hz * interval_s);
  Complex weight = interval_s;
  std::array<Complex, 3> phasor{};
  for (const std::array<float, 3>& sample : trace) {
    for (int axis = 0; axis < 3; ++axis) phasor[axis] += weight * static_cast<double>(sample[axis]);
    weight *= turn;
  }
  // The little charge that a pulse leaves behind has a static field, which goes on after the record.
  for (int axis = 0; axis < 3; ++axis)
    phasor[axis] += weight / (1.0 - turn) * static_cast<double>(trace.back()[axis]);
  return phasor;
}

std::vector<ReceiverTrace> radiated_traces(const HuygensSurface& surface,
                                           std::span<const ReceiverTrace> on_surface, double interval_s,
                                           double top_hz, std::span<const Vec3> points_m) {
  // The way from the nearest patch only delays, so the FFT need not be as long as that.
  const double sample_m = speed_of_light_m_per_s * interval_s;
  std::vector<std::size_t> leads;
  std::size_t spread = 0, latest = 0;
  for (const Vec3& point_m : points_m) {
    const auto samples_from = [&](const SurfacePatch& patch) {
      return static_cast<std::size_t>((as_vector(point_m) - as_vector(patch.position_m)).norm() / sample_m);
    };
    const auto [nearest, farthest] = std::ranges::minmax(surface.patches, {}, samples_from);
    spread = std::max(spread, samples_from(farthest) + 1 - leads.emplace_back(samples_from(nearest)));
    latest = std::max(latest, samples_from(farthest) + 1);
  }
  const std::size_t samples = on_surface.front().e_v_per_m.size(), length = std::bit_ceil(samples + spread);
  const double step_hz = 1 / (static_cast<double>(length) * interval_s);
  const std::size_t bins = std::min(length / 2, static_cast<std::size_t>(top_hz / step_hz) + 1);
  std::vector<PatchCurrents> currents(points_m.empty() ? 0 : on_surface.size() * bins);
  parallel_for(currents.size() / bins, [&](std::size_t patch) {
    const auto e = vector_spectrum(on_surface[patch].e_v_per_m, length, bins),
               h = vector_spectrum(on_surface[patch].h_a_per_m, length, bins);
    for (std::size_t bin = 0; bin < bins; ++bin)
      currents[patch * bins + bin] =
          patch_currents(surface.patches[patch], surface.is_closed, e[bin], h[bin]);
  });
  std::vector<ReceiverTrace> traces(points_m.size());
  parallel_for(traces.size(), [&](std::size_t point) {
    std::vector<Vector3cd> e(bins, Vector3cd::Zero()), h = e;
    for (std::size_t patch = 0; patch < on_surface.size(); ++patch) {
      add_patch_fields(std::span(currents).subspan(patch * bins, bins),
                       as_vector(points_m[point]) - as_vector(surface.patches[patch].position_m),
                       static_cast<double>(leads[point]) * sample_m,
                       2 * pi * step_hz / speed_of_light_m_per_s, e, h);
    }
    traces[point] = {points_m[point], VectorTrace(samples + latest), VectorTrace(samples + latest)};
    put_signal(e, length, leads[point], traces[point].e_v_per_m);
    put_signal(h, length, leads[point], traces[point].h_a_per_m);
  });
  return traces;
}

Radiation far_field(const HuygensSurface& surface, std::span<const ReceiverTrace> on_surface,
                    double interval_s, double frequency_hz, double accepted_power) {
  constexpr double step_rad = Radiation::step_deg * degree;
  // Where the near field or rounding swamps what radiates, the two measures of its power disagree.
  constexpr double resolved_db = 1;
  const Radiator radiator(surface, on_surface, interval_s, frequency_hz);
  Radiation radiation{.frequency_hz = frequency_hz};
  radiation.pattern.resize(std::size_t{Radiation::thetas} * Radiation::phis);
  const auto angles_rad = [](std::size_t at) {
    const auto [theta, phi] = std::div(static_cast<int>(at), Radiation::phis);
    return std::pair(theta * step_rad, phi * step_rad);
  };
  std::vector<double> intensities(radiation.pattern.size());
  parallel_for(intensities.size(), [&](std::size_t at) {
    const auto [first, second] = radiation.pattern[at] =
        radiator.amplitude(angles_rad(at).first, angles_rad(at).second);
    intensities[at] = std::norm(first) + std::norm(second);
  });
  double radiated = 0;
  for (std::size_t at = 0; at < intensities.size(); ++at)
    radiated += intensities[at] * std::sin(angles_rad(at).first) * step_rad * step_rad;
  if (!(std::abs(10 * std::log10(radiator.outflow() / radiated)) < resolved_db))
    return {.frequency_hz = frequency_hz};

  for (auto& parts : radiation.pattern) {
    for (Complex& part : parts) part *= std::sqrt(4 * pi / radiated);
  }
  auto [theta_rad, phi_rad] = angles_rad(std::ranges::max_element(intensities) - intensities.begin());
  radiation.peak_directivity = 4 * pi * radiator.climb(theta_rad, phi_rad) / radiated;
  radiation.peak_direction = as_vec3(direction_at(theta_rad, phi_rad));
  if (accepted_power > 0 && 10 * std::log10(radiated / accepted_power) < resolved_db)
    radiation.efficiency = radiated / accepted_power;
  return radiation;
}

}  // namespace endorange
