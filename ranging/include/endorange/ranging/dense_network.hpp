#pragma once

#include <span>
#include <vector>

#include "endorange/ranging/dense_kernels.hpp"

namespace endorange {

/// Fully connected layers, of which the last is linear. Its users bring the loss and the optimiser.
class DenseNetwork {
 public:
  /// `sizes` runs from the inputs to the outputs. All parameters start at zero.
  DenseNetwork(UnitKind kind, std::span<const std::size_t> sizes);

  /// The parameters without padding: for each layer, each input's weights and then the biases.
  [[nodiscard]] std::vector<double> unpadded(const AlignedFloats& padded) const;
  void set_parameters(std::span<const double> values);
  [[nodiscard]] std::size_t parameter_count() const { return positions_.size(); }
  /// In the same order, with each row padded.
  [[nodiscard]] AlignedFloats& parameters() { return parameters_; }

  /// What one batch leaves in each layer, the inputs first. Each row is padded.
  struct Workspace {
    std::vector<AlignedFloats> outputs;
    std::vector<AlignedFloats> slopes;  ///< Like `errors`, only for training.
    std::vector<AlignedFloats> errors;
    AlignedFloats transposed;
  };
  enum class Use { answers, training };
  [[nodiscard]] Workspace workspace(std::size_t rows, Use use) const;

  template <class Number>
  void set_input(Workspace& work, std::size_t row, const Number* values) const {
    const std::size_t width = layers_.front().inputs;
    float* inputs = &work.outputs.front()[row * padded_floats(width)];
    for (std::size_t i = 0; i < width; ++i) inputs[i] = static_cast<float>(values[i]);
  }
  void forward(Workspace& work, std::size_t rows) const;

  /// After forward(), and with the loss's derivatives by the outputs in `work.errors.back()`: sets `gradient`
  /// to its derivatives by the parameters, summed over the rows.
  void backward(Workspace& work, std::size_t rows, AlignedFloats& gradient) const;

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
