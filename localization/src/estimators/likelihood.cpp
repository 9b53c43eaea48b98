#include "estimators/likelihood.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

/// To first order, any change of a channel's signal is a real combination of the first nine of these. The
/// last is the residual.
enum Change : int {
  by_x,
  by_y,
  by_z,
  by_turn_1,
  by_turn_2,
  by_gain,
  by_phase,
  by_tilt,
  by_envelope,
  residual,
  changes
};
/// What all channels share: the same changes but the tilt, in whose place is the loss, and then the index.
constexpr int shared_loss = by_tilt, shared_index = residual, shared_count = changes;

using Gram = Eigen::Matrix<double, changes, changes>;
using SharedVector = Eigen::Vector<double, shared_count>;
using SharedMatrix = Eigen::Matrix<double, shared_count, shared_count>;

constexpr double typical_distance_m = 60 * millimetre, wet_index = 7;
/// The spreads of the priors that stand for ignorance. They also damp the steps.
constexpr double any_position_m = 10 * millimetre, any_turn_rad = 0.7, any_gain = 1, any_phase_rad = 2,
                 any_clock_s = 1 * nanosecond;

std::array<Eigen::Vector3d, 2> turns_of(const Eigen::Vector3d& direction) {
  const Eigen::Vector3d first = direction.unitOrthogonal();
  return {first, direction.cross(first)};
}

/// Without the checks for infinities that the standard product makes.
Complex times_conjugate(Complex a, Complex b) {
  return {a.real() * b.real() + a.imag() * b.imag(), a.imag() * b.real() - a.real() * b.imag()};
}

/// Rows of seven changes and the measurement.
using WhitenedRow = std::array<Complex, 8>;

/// Divides `rows` by the Cholesky factor of the covariance, which is given for column ≤ row. Returns the
/// logarithm of its determinant. At this size it takes a third of the time of Eigen's LLT and solve.
template <class Covariance>
double whiten(std::span<WhitenedRow> rows, const Covariance& covariance) {
  thread_local std::vector<Complex> factor;
  const std::size_t count = rows.size();
  factor.resize(count * count);
  double log_determinant = 0;
  for (std::size_t k = 0; k < count; ++k) {
    Complex* const own = &factor[k * count];
    for (std::size_t l = 0; l <= k; ++l) {
      Complex sum = covariance(k, l);
      for (std::size_t i = 0; i < l; ++i) sum -= times_conjugate(own[i], factor[l * count + i]);
      if (l < k) {
        own[l] = sum * factor[l * count + l].real();
        for (std::size_t column = 0; column < rows[k].size(); ++column)
          rows[k][column] -= times_conjugate(rows[l][column], std::conj(own[l]));
      } else {
        log_determinant += std::log(sum.real());
        own[k] = 1 / std::sqrt(sum.real());
      }
    }
    for (Complex& value : rows[k]) value *= own[k].real();
  }
  return log_determinant;
}

/// Of the changes and the residual, for real numbers of variance 1.
Gram gram_of(std::span<const WhitenedRow> rows) {
  constexpr int signal = 5, tilted = 6, measured = 7;
  Complex match;
  double power = 0;
  for (const WhitenedRow& row : rows) {
    match += times_conjugate(row[measured], row[signal]);
    power += std::norm(row[signal]);
  }
  // A phase error may be too large to be linear. So it is taken out, as far as it is known, and put back as a
  // term.
  const double phase_rad = std::arg(match) * power / (power + 1);
  const Complex turn = std::polar(1.0, phase_rad), with_phase{-1, -phase_rad};
  const auto times_j = [](Complex value) { return Complex{-value.imag(), value.real()}; };
  Gram gram = Gram::Zero();
  for (const WhitenedRow& row : rows) {
    const Eigen::Vector<Complex, changes> all{
        row[0],
        row[1],
        row[2],
        row[3],
        row[4],
        row[signal],
        times_j(row[signal]),
        row[tilted],
        times_j(row[tilted]),
        times_conjugate(row[measured], turn) + times_conjugate(row[signal], with_phase)};
    const Eigen::Vector<double, changes> real = all.real(), imaginary = all.imag();
    gram += real.lazyProduct(real.transpose()) + imaginary.lazyProduct(imaginary.transpose());
  }
  return 2 * gram;
}

}  // namespace

Expectation::Expectation(const MapReader& maps, const Hypothesis& hypothesis) {
  const std::size_t count = maps.layout().frequencies_hz.size();
  const auto rows = static_cast<Eigen::Index>(count * maps.layout().channels.size());
  fields = by_position = by_direction = Columns::Zero(rows, 3);
  thread_local MapReader::Fields sampled;
  const Eigen::Vector3f direction = hypothesis.direction.cast<float>();
  for (const CurrentElement& element : maps.maps().axial_currents) {
    const double along_m = element.offset_m[0];
    maps.fields_and_slopes(as_vec3(hypothesis.position_m + along_m * hypothesis.direction), sampled);
    for (Eigen::Index row = 0; row < rows; ++row) {
      const Complex moment = std::conj(element.moments_a_m[row % count]);
      for (int axis = 0; axis < 3; ++axis) {
        const std::complex<float>* const slopes = &sampled[3 * ((axis + 1) * rows + row)];
        const Complex slope = times_conjugate(
            slopes[0] * direction[0] + slopes[1] * direction[1] + slopes[2] * direction[2], moment);
        fields(row, axis) += times_conjugate(sampled[3 * row + axis], moment);
        by_position(row, axis) += slope;
        by_direction(row, axis) += along_m * slope;
      }
    }
  }
  by_direction += fields;
}

/// χ² = residual - 2 step·gradient + step·curvature·step, for a step of the shared unknowns.
struct Likelihood::ChannelTerm {
  SharedMatrix curvature;
  SharedVector gradient;
  double residual;
  double half_log_determinant;

  [[nodiscard]] double chi_squared(const SharedVector& step) const {
    return std::max(0.0, residual + step.dot(curvature.lazyProduct(step) - 2 * gradient));
  }
};

Likelihood::Likelihood(const MapLayout& layout, const Reception& reception, const MapErrors& errors)
    : layout_(layout),
      reception_(reception),
      errors_(errors),
      count_(std::ssize(layout.frequencies_hz)),
      detuning_(count_),
      noise_(count_),
      scatter_(count_) {
  const std::vector<double> weights = pulse_weights(layout);
  double strongest = 0;
  for (const Complex value : reception.spectra) strongest = std::max(strongest, std::norm(value));
  for (Eigen::Index k = 0; k < count_; ++k) {
    detuning_[k] = (layout.frequencies_hz[k] - layout.pulse.center_hz) / layout.pulse.bandwidth_hz;
    noise_[k] = reception.noise / (weights[k] * weights[k]) + 1e-12 * strongest;
    const double apart_rad_per_s = 2 * pi * layout.step_hz() * static_cast<double>(k);
    scatter_[k] =
        errors.leak * errors.leak * std::exp(-std::pow(apart_rad_per_s * errors.leak_time_s, 2) / 2) +
        errors.echo * errors.echo / Complex{1, apart_rad_per_s * errors.echo_time_s};
  }
  scatter_[0] += errors.rest * errors.rest;
}

Eigen::VectorXcd Likelihood::undoing(const Hypothesis& hypothesis) const {
  const double radians = 2 * pi * layout_.pulse.bandwidth_hz * hypothesis.clock_s;
  return detuning_.unaryExpr(
      [&](double detuning) { return std::polar(1.0, radians * detuning) / hypothesis.gain; });
}

Hypothesis Likelihood::with_matched_gain(Hypothesis hypothesis, const Expectation& expected) const {
  hypothesis.gain = 1;
  const Eigen::VectorXcd to_maps = undoing(hypothesis),
                         signals = expected.fields.lazyProduct(hypothesis.direction);
  double log_gain = 0, total = 0;
  Complex phasor;
  for (const std::size_t channel : reception_.channels) {
    const Eigen::Index first = static_cast<Eigen::Index>(channel) * count_;
    const Eigen::VectorXcd measured =
        Eigen::Map<const Eigen::VectorXcd>(&reception_.spectra[first], count_).cwiseProduct(to_maps);
    const double power = signals.segment(first, count_).squaredNorm();
    const Complex match = signals.segment(first, count_).dot(measured);
    if (match == Complex{}) continue;
    const double weight = power / expected.fields.middleRows(first, count_).squaredNorm() /
                          (1 + 4 * noise_.sum() / measured.squaredNorm());
    log_gain += weight * std::log(measured.squaredNorm() / power) / 2;
    phasor += weight * match / std::abs(match);
    total += weight;
  }
  if (total > 0) hypothesis.gain = std::polar(std::exp(log_gain / total), std::arg(phasor));
  return hypothesis;
}

Likelihood::ChannelTerm Likelihood::channel_term(std::size_t channel, const Hypothesis& hypothesis,
                                                 const Expectation& expected,
                                                 const Eigen::VectorXcd& to_maps) const {
  const Eigen::Index first = static_cast<Eigen::Index>(channel) * count_;
  const double distance_m = (hypothesis.position_m - as_vector(layout_.channels[channel].position_m)).norm();
  const double growth = std::pow(0.5 + 0.5 * distance_m / typical_distance_m, errors_.growth);
  const std::array<Eigen::Vector3d, 2> turns = turns_of(hypothesis.direction);
  thread_local std::vector<WhitenedRow> rows;
  rows.resize(count_);
  for (Eigen::Index k = 0, row = first; k < count_; ++k, ++row) {
    const auto along = [row](const Expectation::Columns& columns, const Eigen::Vector3d& way) {
      return columns(row, 0) * way[0] + columns(row, 1) * way[1] + columns(row, 2) * way[2];
    };
    const Complex signal = along(expected.fields, hypothesis.direction);
    rows[k] = {expected.by_position(row, 0),
               expected.by_position(row, 1),
               expected.by_position(row, 2),
               along(expected.by_direction, turns[0]),
               along(expected.by_direction, turns[1]),
               signal,
               detuning_[k] * signal,
               reception_.spectra[row] * to_maps[k]};
  }
  const double gain_power = std::norm(hypothesis.gain);
  double half_log_determinant =
      static_cast<double>(count_) * std::log(gain_power) + whiten(rows, [&](Eigen::Index k, Eigen::Index l) {
        Complex overlap;
        for (int axis = 0; axis < 3; ++axis)
          overlap += times_conjugate(expected.fields(first + k, axis), expected.fields(first + l, axis));
        return growth * growth * times_conjugate(overlap, std::conj(scatter_[k - l])) +
               (k == l ? noise_[k] / gain_power : 0);
      });

  Gram gram = gram_of(rows);
  const auto integrate_out = [&](Change change, double spread, double envelope_spread = 0) {
    const Eigen::Vector<double, changes> overlap =
        spread * gram.col(change) + envelope_spread * gram.col(by_envelope);
    const double ratio = 1 + spread * overlap[change] + envelope_spread * overlap[by_envelope];
    gram -= (overlap / ratio).lazyProduct(overlap.transpose());
    return ratio;
  };
  const double carrier = 2 * pi * layout_.pulse.center_hz, envelope = 2 * pi * layout_.pulse.bandwidth_hz;
  double ratio = 1;
  for (const Change change : {by_x, by_y, by_z}) ratio *= integrate_out(change, errors_.shift_m);
  for (const Change change : {by_turn_1, by_turn_2})
    ratio *= integrate_out(change, growth * errors_.turn_rad);
  ratio *= integrate_out(by_gain, growth * errors_.gain);
  ratio *= integrate_out(by_tilt, growth * errors_.tilt);
  ratio *= integrate_out(by_phase, growth * errors_.phase_rad);
  ratio *= integrate_out(by_phase, carrier * errors_.delay_s, envelope * errors_.delay_s);
  ratio *= integrate_out(by_envelope, growth * envelope * errors_.envelope_delay_s);
  half_log_determinant += std::log(ratio) / 2;

  // From the changes to the shared unknowns, of which the residual is the last.
  const double path_s = distance_m * wet_index / speed_of_light_m_per_s;
  const auto share = [&](const auto& matrix) {
    Eigen::Matrix<double, std::remove_cvref_t<decltype(matrix)>::RowsAtCompileTime, shared_count> shared =
        matrix;
    shared.col(shared_index) =
        -path_s * (carrier * matrix.col(by_phase) + envelope * matrix.col(by_envelope));
    shared.col(shared_loss) = -distance_m * matrix.col(by_gain);
    shared.col(by_envelope) *= -envelope;
    return shared;
  };
  const Gram half_shared = share(gram).transpose();
  return {share(half_shared), half_shared.col(residual), gram(residual, residual), half_log_determinant};
}

Appraisal Likelihood::appraise(const Hypothesis& hypothesis, const Expectation& expected,
                               const std::optional<Eigen::Vector3d>& truth_m) const {
  constexpr int reweightings = 3;
  // The unknowns are counted in the spreads of their priors.
  SharedVector spreads, prior_mean = SharedVector::Zero();
  const double position_m = truth_m ? errors_.offset_m : any_position_m;
  spreads << position_m, position_m, position_m, any_turn_rad, any_turn_rad, any_gain, any_phase_rad,
      errors_.loss_per_m, hypothesis.clock_holds ? errors_.clock_s : any_clock_s, errors_.index;
  if (truth_m) prior_mean.head<3>() = (*truth_m - hypothesis.position_m) / position_m;
  if (hypothesis.clock_holds) prior_mean[by_envelope] = -hypothesis.clock_s / errors_.clock_s;

  const Eigen::VectorXcd to_maps = undoing(hypothesis);
  thread_local std::vector<ChannelTerm> terms;
  terms.clear();
  for (const std::size_t channel : reception_.channels)
    terms.push_back(channel_term(channel, hypothesis, expected, to_maps));

  const double freedom = errors_.degrees_of_freedom, values = 2 * static_cast<double>(count_);
  SharedVector step = SharedVector::Zero(), scaled_step;
  Eigen::LLT<SharedMatrix> factor;
  for (int pass = 0; pass < reweightings; ++pass) {
    SharedMatrix curvature = SharedMatrix::Zero();
    SharedVector gradient = SharedVector::Zero();
    for (const ChannelTerm& term : terms) {
      const double weight = (freedom + values) / (freedom + term.chi_squared(step));
      curvature += weight * term.curvature;
      gradient += weight * term.gradient;
    }
    factor.compute(spreads.asDiagonal() * curvature * spreads.asDiagonal() + SharedMatrix::Identity());
    scaled_step = factor.solve(spreads.cwiseProduct(gradient) + prior_mean);
    step = spreads.cwiseProduct(scaled_step);
  }

  Appraisal result{.better = hypothesis, .covariance_m2 = {}};
  for (int axis = 0; axis < 3; ++axis)
    result.covariance_m2.col(axis) =
        position_m * position_m * factor.solve(SharedVector::Unit(axis)).head<3>();
  result.log_evidence =
      -(scaled_step - prior_mean).squaredNorm() / 2 - factor.matrixLLT().diagonal().array().log().sum();
  double scale = 0;  // Γ((ν + n) / 2) / Γ(ν / 2) / (ν / 2)^(n / 2), since n is even.
  for (Eigen::Index k = 0; k < count_; ++k) scale += std::log1p(2 * static_cast<double>(k) / freedom);
  for (const ChannelTerm& term : terms) {
    const double chi_squared = term.chi_squared(step);
    result.log_evidence +=
        scale - term.half_log_determinant - (freedom + values) / 2 * std::log1p(chi_squared / freedom);
    result.misfit += std::log(chi_squared / values + 1e-6) / static_cast<double>(terms.size());
  }
  result.misfit = std::exp(result.misfit);
  const std::array<Eigen::Vector3d, 2> turns = turns_of(hypothesis.direction);
  result.better.position_m += step.head<3>();
  result.better.direction =
      (hypothesis.direction + step[by_turn_1] * turns[0] + step[by_turn_2] * turns[1]).normalized();
  // The tissues' errors stay linear, but the gain and the phase take their mean, and so keep the rest small.
  double mean_distance_m = 0;
  for (const std::size_t channel : reception_.channels)
    mean_distance_m += (hypothesis.position_m - as_vector(layout_.channels[channel].position_m)).norm() /
                       static_cast<double>(terms.size());
  const double index_rad = 2 * pi * layout_.pulse.center_hz * step[shared_index] * mean_distance_m *
                           wet_index / speed_of_light_m_per_s;
  result.better.gain *= std::polar(std::max(0.3, 1 + step[by_gain] - step[shared_loss] * mean_distance_m),
                                   step[by_phase] - index_rad);
  result.better.clock_s += step[by_envelope];
  if (!std::isfinite(result.log_evidence))
    result = {.better = hypothesis, .log_evidence = -HUGE_VAL, .covariance_m2 = Eigen::Matrix3d::Identity()};
  return result;
}

}  // namespace endorange
