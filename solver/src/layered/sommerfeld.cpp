#include "layered/sommerfeld.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <map>

#include "endorange/support/errors.hpp"
#include "layered/bessel.hpp"

namespace endorange {
namespace {

constexpr std::size_t nodes_per_panel = 10;
/// Poles and branch points lie on or below the real axis, so the path runs above it, where the Bessel
/// functions have grown by this many nepers. Panels twice as wide as that lift are then good to 1e-7.
constexpr double bessel_growth = 4;
constexpr double negligible_nepers = 29;
constexpr std::size_t max_bessel_nodes = 10'000'000;  // 480 MB

/// The nine integrands of one plane wave without their Bessel functions, by the order of those; or the
/// nine integrals.
struct RingTerms {
  // The sum and the difference of the TM and TE parts of the horizontal moment's field.
  Complex e_sum, h_sum, e_z_of_vertical;                  // J₀
  Complex e_z, h_z, e_radial_of_vertical, h_of_vertical;  // J₁
  Complex e_difference, h_difference;                     // J₂

  void add(const RingTerms& wave, const std::array<Complex, 3>& bessel, Complex factor) {
    const Complex j0 = factor * bessel[0], j1 = factor * bessel[1], j2 = factor * bessel[2];
    e_sum += j0 * wave.e_sum;
    h_sum += j0 * wave.h_sum;
    e_z_of_vertical += j0 * wave.e_z_of_vertical;
    e_z += j1 * wave.e_z;
    h_z += j1 * wave.h_z;
    e_radial_of_vertical += j1 * wave.e_radial_of_vertical;
    h_of_vertical += j1 * wave.h_of_vertical;
    e_difference += j2 * wave.e_difference;
    h_difference += j2 * wave.h_difference;
  }
};

RingTerms ring_terms(const SurfaceWave& wave, Complex radial_per_m, double frequency_hz) {
  const double k0 = 2 * pi * frequency_hz / speed_of_light_m_per_s;
  const Complex e_z_per_h = -radial_per_m * (vacuum_impedance_ohm / k0), minus_j{0, -1};
  const Complex h_tm = wave.tm_admittance * wave.tm_along, h_te = wave.te_admittance * wave.te_across;
  const Complex h_vertical = wave.tm_admittance * wave.tm_upwards;
  return {.e_sum = (wave.tm_along + wave.te_across) / 2.0,
          .h_sum = (h_tm + h_te) / 2.0,
          .e_z_of_vertical = e_z_per_h * h_vertical,
          .e_z = minus_j * e_z_per_h * h_tm,
          .h_z = minus_j * radial_per_m * wave.te_across / (k0 * vacuum_impedance_ohm),
          .e_radial_of_vertical = minus_j * wave.tm_upwards,
          .h_of_vertical = minus_j * h_vertical,
          .e_difference = (wave.tm_along - wave.te_across) / 2.0,
          .h_difference = (h_tm - h_te) / 2.0};
}

FieldPhasors fields_on_ring(const RingTerms& ring, const Vec3& moment, const Vec3& position_m) {
  const double distance_m = std::sqrt(position_m[0] * position_m[0] + position_m[1] * position_m[1]);
  const double cosine = distance_m > 0 ? position_m[0] / distance_m : 1;
  const double sine = distance_m > 0 ? position_m[1] / distance_m : 0;
  const double radial = cosine * moment[0] + sine * moment[1], around = cosine * moment[1] - sine * moment[0];
  const auto cartesian = [&](Complex along, Complex across, Complex up) {
    return std::array{cosine * along - sine * across, sine * along + cosine * across, up};
  };
  return {.e_v_per_m =
              cartesian(radial * (ring.e_sum - ring.e_difference) + moment[2] * ring.e_radial_of_vertical,
                        around * (ring.e_sum + ring.e_difference),
                        radial * ring.e_z + moment[2] * ring.e_z_of_vertical),
          .h_a_per_m = cartesian(-around * (ring.h_sum + ring.h_difference),
                                 radial * (ring.h_sum - ring.h_difference) + moment[2] * ring.h_of_vertical,
                                 around * ring.h_z)};
}

}  // namespace

SommerfeldIntegrals::SommerfeldIntegrals(const LayeredModel& model, const Band& band) : model_(model) {
  group_receivers();
  lay_path(band);
  for (const double distance_m : distances_m_) {
    auto& values = bessel_.emplace_back();
    for (const Node& node : nodes_) values.push_back(bessel_j012(node.radial_per_m * distance_m));
  }
}

void SommerfeldIntegrals::group_receivers() {
  std::map<double, std::map<double, std::vector<std::size_t>>> by_height;
  for (std::size_t receiver = 0; receiver < model_.receivers_m.size(); ++receiver) {
    const Vec3& at_m = model_.receivers_m[receiver];
    by_height[at_m[2]][distances_m_.emplace_back(std::hypot(at_m[0], at_m[1]))].push_back(receiver);
  }
  std::ranges::sort(distances_m_);
  distances_m_.erase(std::unique(distances_m_.begin(), distances_m_.end()), distances_m_.end());
  for (auto& [height_m, by_distance] : by_height) {
    levels_.push_back({height_m, {}});
    for (auto& [distance_m, receivers] : by_distance) {
      const auto distance = std::ranges::lower_bound(distances_m_, distance_m) - distances_m_.begin();
      levels_.back().rings.push_back({static_cast<std::size_t>(distance), std::move(receivers)});
    }
  }
}

bool SommerfeldIntegrals::has_died_out(const StackAtFrequency& stack, Complex radial_per_m) const {
  const double lowest_m = levels_.front().height_m;
  return stack.loss(radial_per_m, lowest_m) > stack.loss(0, lowest_m) + negligible_nepers;
}

// Up the diagonal in panels that double, from below the finest feature of the integrands; then level.
void SommerfeldIntegrals::lay_path(const Band& band) {
  using Rule = boost::math::quadrature::gauss<double, nodes_per_panel>;
  const double k0 = 2 * pi * band.low_hz / speed_of_light_m_per_s;
  double extent_m = levels_.back().height_m + model_.depth_m;
  for (std::size_t i = 0; i + 1 < model_.layers.size(); ++i) extent_m += 2 * model_.layers[i].thickness_m;
  const double lift = bessel_growth / std::max(distances_m_.back(), model_.depth_m / 10);
  const StackAtFrequency slowest(model_, band.low_hz), fastest(model_, band.high_hz);
  Complex start = 0, end = Complex{1, 1} * std::min({k0 / 2, 2 * std::sqrt(k0 / extent_m), lift});
  while (!has_died_out(slowest, start) || !has_died_out(fastest, start)) {
    if (nodes_.size() * distances_m_.size() > max_bessel_nodes) {
      throw InputError("receivers.offsets_mm",
                       fmt::format("the exact fields would need over {} Bessel functions", max_bessel_nodes),
                       "use fewer or nearer offsets, higher receivers or a deeper implant");
    }
    const Complex middle = (start + end) / 2.0, half = (end - start) / 2.0;
    for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
      for (const double side : {-1.0, 1.0}) {
        const Complex radial_per_m = middle + side * Rule::abscissa()[i] * half;
        nodes_.push_back({radial_per_m, Rule::weights()[i] * half * radial_per_m / (2 * pi)});
      }
    }
    start = end;
    end = start.imag() < lift ? Complex{1, 1} * std::min(2.5 * start.imag(), lift) : start + 2 * lift;
  }
}

std::vector<FieldPhasors> SommerfeldIntegrals::fields(double frequency_hz) const {
  const StackAtFrequency stack(model_, frequency_hz);
  std::vector<RingTerms> waves;
  std::vector<Complex> air_rates_per_m;
  for (const Node& node : nodes_) {
    // A panel's last node is its farthest.
    if (waves.size() % nodes_per_panel == 0 && !waves.empty() &&
        has_died_out(stack, nodes_[waves.size() - 1].radial_per_m)) {
      break;
    }
    const SurfaceWave wave = stack.wave(node.radial_per_m);
    waves.push_back(ring_terms(wave, node.radial_per_m, frequency_hz));
    air_rates_per_m.push_back(wave.air_rate_per_m);
  }
  std::vector<FieldPhasors> result(model_.receivers_m.size());
  std::vector<Complex> factors(waves.size());
  for (const Level& level : levels_) {
    for (std::size_t n = 0; n < waves.size(); ++n) {
      const Complex exponent = -air_rates_per_m[n] * level.height_m;
      factors[n] = nodes_[n].weight * std::polar(std::exp(exponent.real()), exponent.imag());
    }
    for (const Ring& ring : level.rings) {
      RingTerms integrals;
      for (std::size_t n = 0; n < waves.size(); ++n)
        integrals.add(waves[n], bessel_[ring.distance][n], factors[n]);
      for (const std::size_t receiver : ring.receivers)
        result[receiver] = fields_on_ring(integrals, model_.direction, model_.receivers_m[receiver]);
    }
  }
  return result;
}

std::vector<std::vector<FieldPhasors>> layered_phasors(const LayeredModel& model,
                                                       std::span<const double> frequencies_hz) {
  std::vector<std::vector<FieldPhasors>> phasors;
  if (frequencies_hz.empty()) return phasors;
  const SommerfeldIntegrals integrals(model, {frequencies_hz.front(), frequencies_hz.back()});
  for (const double frequency_hz : frequencies_hz) phasors.push_back(integrals.fields(frequency_hz));
  return phasors;
}

}  // namespace endorange
