#include "endorange/ranging/dense_network.hpp"

#include <algorithm>

namespace endorange {

DenseNetwork::DenseNetwork(UnitKind kind, std::span<const std::size_t> sizes) : kind_(kind) {
  std::size_t end = 0;
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    const std::size_t stride = padded_floats(sizes[i]);
    layers_.push_back({sizes[i - 1], sizes[i], end, end + sizes[i - 1] * stride});
    for (std::size_t row = 0; row <= sizes[i - 1]; ++row, end += stride) {
      for (std::size_t unit = 0; unit < sizes[i]; ++unit) positions_.push_back(end + unit);
    }
  }
  parameters_.resize(end);
}

std::vector<double> DenseNetwork::unpadded(const AlignedFloats& padded) const {
  std::vector<double> values(positions_.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = padded[positions_[i]];
  return values;
}

void DenseNetwork::set_parameters(std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) parameters_[positions_[i]] = static_cast<float>(values[i]);
}

DenseNetwork::Workspace DenseNetwork::workspace(std::size_t rows, Use use) const {
  Workspace work;
  work.outputs.emplace_back(rows * padded_floats(layers_.front().inputs));
  for (const Layer& layer : layers_) work.outputs.emplace_back(rows * padded_floats(layer.units));
  if (use == Use::training) work.slopes = work.errors = work.outputs;
  return work;
}

void DenseNetwork::forward(Workspace& work, std::size_t rows) const {
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    float* out = work.outputs[i + 1].data();
    multiply_matrices({.left = work.outputs[i].data(),
                       .left_row_step = padded_floats(layer.inputs),
                       .right = &parameters_[layer.weights],
                       .start = &parameters_[layer.biases],
                       .out = out,
                       .rows = rows,
                       .depth = layer.inputs,
                       .columns = padded_floats(layer.units)});
    if (i + 1 == layers_.size()) break;
    apply_units(kind_, out, rows * padded_floats(layer.units),
                work.slopes.empty() ? nullptr : work.slopes[i + 1].data());
  }
}

void DenseNetwork::pass_errors_back(std::size_t index, Workspace& work, std::size_t rows) const {
  const Layer& layer = layers_[index];
  const std::size_t input_stride = padded_floats(layer.inputs);
  const std::size_t unit_stride = padded_floats(layer.units);
  work.transposed.assign(layer.units * input_stride, 0);
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    for (std::size_t input = 0; input < layer.inputs; ++input) {
      work.transposed[unit * input_stride + input] = parameters_[layer.weights + input * unit_stride + unit];
    }
  }
  multiply_matrices({.left = work.errors[index + 1].data(),
                     .left_row_step = unit_stride,
                     .right = work.transposed.data(),
                     .out = work.errors[index].data(),
                     .rows = rows,
                     .depth = layer.units,
                     .columns = input_stride});
  multiply_elements(work.errors[index].data(), work.slopes[index].data(), rows * input_stride);
}

void DenseNetwork::backward(Workspace& work, std::size_t rows, AlignedFloats& gradient) const {
  for (std::size_t i = layers_.size(); i-- > 0;) {
    const Layer& layer = layers_[i];
    MatrixProduct sums{.left = work.outputs[i].data(),
                       .left_row_step = 1,
                       .left_depth_step = padded_floats(layer.inputs),
                       .right = work.errors[i + 1].data(),
                       .out = &gradient[layer.weights],
                       .rows = layer.inputs,
                       .depth = rows,
                       .columns = padded_floats(layer.units)};
    multiply_matrices(sums);
    const float bias_input = 1;
    sums.left = &bias_input;
    sums.left_depth_step = 0;
    sums.out = &gradient[layer.biases];
    sums.rows = 1;
    multiply_matrices(sums);
    if (i > 0) pass_errors_back(i, work, rows);
  }
}

}  // namespace endorange
