#pragma once

#include <array>
#include <span>

#include "endorange/ranging/dense_network.hpp"
#include "models/models.hpp"

namespace endorange {

// For a network with two outputs: LOS and NLOS.

inline constexpr std::size_t network_batch = 64;

/// log P(NLOS) - log P(LOS), after forward().
[[nodiscard]] inline float nlos_log_odds(const DenseNetwork::Workspace& work, std::size_t row) {
  return work.outputs.back()[row * float_block + 1] - work.outputs.back()[row * float_block];
}

/// Sets `gradient` to that of the negative log likelihood, summed over one batch of rows and times `weight`.
inline void differentiate_link_loss(const DenseNetwork& network, const Links& links,
                                    std::span<const std::size_t> rows, float weight,
                                    DenseNetwork::Workspace& work, AlignedFloats& gradient) {
  for (std::size_t i = 0; i < rows.size(); ++i)
    network.set_input(work, i, &links.values[rows[i] * links.width()]);
  network.forward(work, rows.size());
  // The softmax of two outputs is the sigmoid of their difference.
  alignas(float_block * sizeof(float)) std::array<float, network_batch> nlos_probability{};
  for (std::size_t i = 0; i < rows.size(); ++i) nlos_probability[i] = nlos_log_odds(work, i);
  apply_units(UnitKind::sigmoid, nlos_probability.data(), network_batch);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const float error = weight * (nlos_probability[i] - static_cast<float>(links.nlos[rows[i]]));
    work.errors.back()[i * float_block] = -error;
    work.errors.back()[i * float_block + 1] = error;
  }
  network.backward(work, rows.size(), gradient);
}

}  // namespace endorange
