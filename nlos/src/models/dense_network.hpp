#pragma once

#include <span>
#include <vector>

#include "endorange/ranging/dense_kernels.hpp"
#include "models/models.hpp"

namespace endorange {

inline constexpr std::size_t network_batch = 64;

/// Fully connected layers, of which the last has two linear units: LOS and NLOS.
class DenseNetwork {
 public:
  /// `sizes` runs from the inputs to the outputs. All parameters start at zero.
  DenseNetwork(UnitKind kind, std::span<const std::size_t> sizes);

  /// The parameters without padding: for each layer, each input's weights and then the biases.
  [[nodiscard]] std::vector<double> unpadded(const AlignedFloats& padded) const;
  void set_parameters(std::span<const double> values);
  [[nodiscard]] std::size_t parameter_count() const { return positions_.size(); }
  [[nodiscard]] AlignedFloats& parameters() { return parameters_; }

  /// What one batch leaves in each layer.
  struct Workspace {
    std::vector<AlignedFloats> outputs;  ///< The inputs come first.
    std::vector<AlignedFloats> errors;
    AlignedFloats transposed;
  };
  [[nodiscard]] Workspace workspace(std::size_t rows) const;

  void set_input(Workspace& work, std::size_t row, const double* values) const;
  void forward(Workspace& work, std::size_t rows) const;
  /// log P(NLOS) - log P(LOS), after forward().
  [[nodiscard]] static float log_odds(const Workspace& work, std::size_t row);

  /// Sets `gradient` to that of the negative log likelihood, summed over these rows and times `weight`.
  void differentiate(const Links& links, std::span<const std::size_t> rows, float weight, Workspace& work,
                     AlignedFloats& gradient) const;

 private:
  struct Layer {
    std::size_t inputs = 0;
    std::size_t units = 0;
    std::size_t weights = 0;  ///< Where they start among the parameters.
    std::size_t biases = 0;
  };
  void pass_errors_back(std::size_t index, Workspace& work, std::size_t rows) const;

  UnitKind kind_;
  std::vector<Layer> layers_;
  AlignedFloats parameters_;
  std::vector<std::size_t> positions_;  ///< Of the parameters that are not padding.
};

}  // namespace endorange
