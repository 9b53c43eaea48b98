#include "features/layered_correction.hpp"

#include <boost/random/normal_distribution.hpp>
#include <cmath>

namespace endorange {
namespace {

/// The geometric mean of the ratios' sizes, and the mean direction of their phases, so that no null
/// dominates.
std::vector<Complex> mean_ratio_to_flat(const Measurements& measurements,
                                        const std::vector<std::size_t>& runs, std::size_t receiver,
                                        std::size_t component) {
  constexpr double tiny = 1e-100;
  const std::size_t count = measurements.receiver_model().band().count;
  std::vector<Complex> ratio(count);
  std::vector<double> nepers(count);
  for (const std::size_t run : runs) {
    const std::vector<Complex> simulated = measurements.fields(run, receiver)[component];
    const std::vector<Complex> flat =
        measurements.fields(measurements.runs()[run].layered.front(), receiver)[component];
    for (std::size_t k = 0; k < count; ++k) {
      ratio[k] += std::polar(1.0, std::arg(simulated[k] * std::conj(flat[k])));
      if (flat[k] != 0.0) nepers[k] += std::log((std::abs(simulated[k]) + tiny) / std::abs(flat[k]));
    }
  }
  for (std::size_t k = 0; k < count; ++k)
    ratio[k] = std::polar(std::exp(nepers[k] / static_cast<double>(runs.size())), std::arg(ratio[k]));
  return ratio;
}

}  // namespace

LayeredCorrection::LayeredCorrection(const Measurements& measurements, const std::vector<std::size_t>& runs,
                                     const ReceiverList& receivers, const ArrayFeatures& features)
    : transfer_(receivers.size()), deviations_(features.count(), runs.size()) {
  const std::vector<ComponentSet> components = features.components(receivers.size());
  for (std::size_t r = 0; r < receivers.size(); ++r) {
    for (std::size_t component = 0; component < FieldSpectra::components; ++component) {
      if (components[r][component])
        transfer_[r][component] = mean_ratio_to_flat(measurements, runs, receivers[r], component);
    }
  }
  const auto features_of = [&](std::size_t run, std::span<const FieldSpectra> transfer) {
    return features(measurements.observe(run, receivers, components,
                                         {.stream = Stream::no_noise, .transfer = transfer}))
        .features;
  };
  for (Eigen::Index i = 0; i < deviations_.cols(); ++i)
    deviations_.col(i) =
        features_of(runs[i], {}) - features_of(measurements.runs()[runs[i]].layered.front(), transfer_);
  mean_ = deviations_.rowwise().mean();
  deviations_ = (deviations_.colwise() - mean_) / std::sqrt(static_cast<float>(runs.size()));
  spreads_ = deviations_.rowwise().norm();
}

// A few runs span only some of the directions in which a new body may differ, so each feature strays alone
// too.
Eigen::VectorXf LayeredCorrection::draw(RandomEngine& random) const {
  constexpr float together = 0.9F, alone = 0.5F;
  boost::normal_distribution<float> normal;
  Eigen::VectorXf shared(deviations_.cols()), own(spreads_.size());
  for (float& value : shared) value = together * normal(random);
  for (float& value : own) value = alone * normal(random);
  return mean_ + deviations_ * shared + spreads_.cwiseProduct(own);
}

}  // namespace endorange
