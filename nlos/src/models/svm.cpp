// A support vector machine with a radial kernel, trained by libsvm.

#include <fmt/format.h>
#include <svm.h>

#include <cmath>
#include <mutex>

#include "endorange/support/errors.hpp"
#include "endorange/support/random_choice.hpp"
#include "models/models.hpp"
#include "models/point_blocks.hpp"

namespace endorange {
namespace {

class SvmScorer : public LinkScorer {
 public:
  explicit SvmScorer(const StoredArrays& stored)
      : width_(stored.width),
        gamma_(static_cast<float>(stored.number("gamma"))),
        offset_(stored.number("offset")),
        weights_(stored.get("weights")),
        blocks_(point_blocks(stored.get("vectors", weights_.size() * width_), width_,
                             indices_below(weights_.size()))) {
    if (gamma_ <= 0) throw std::invalid_argument("gamma is not positive");
    weights_.resize(blocks_.size() / width_);
  }

  void score(std::span<const double> values, std::span<double> scores) const override {
    std::array<float, points_in_block> distances{};
    for (std::size_t row = 0; row < scores.size(); ++row) {
      double sum = offset_;
      for (std::size_t first = 0; first < weights_.size(); first += points_in_block) {
        squared_distances(&blocks_[first * width_], &values[row * width_], width_, distances.data());
        for (float& distance : distances) distance = std::exp(-gamma_ * distance);
        for (std::size_t k = 0; k < points_in_block; ++k) sum += weights_[first + k] * distances[k];
      }
      scores[row] = sum;
    }
  }

 private:
  std::size_t width_;
  float gamma_;
  double offset_;
  std::vector<double> weights_;
  AlignedFloats blocks_;
};

svm_parameter radial_svm_parameters(std::size_t width) {
  svm_parameter parameters{};
  parameters.svm_type = C_SVC;
  parameters.kernel_type = RBF;
  parameters.gamma = 1 / static_cast<double>(width);
  parameters.cache_size = 200;  // MB
  parameters.eps = 1e-3;
  parameters.C = 1;
  parameters.shrinking = 1;
  return parameters;
}

}  // namespace

ModelArrays train_svm(const Links& links, const ClassifierSettings& /*settings*/) {
  if (links.rows() > max_svm_rows) {
    throw InputError(
        "--model svm",
        fmt::format("there are {} training rows, and the limit is {}", links.rows(), max_svm_rows),
        "give fewer rows, or choose another model, such as forest");
  }
  static std::once_flag silenced;
  std::call_once(silenced, svm_set_print_string_function, [](const char* /*progress*/) {});
  const std::size_t width = links.width();
  std::vector<svm_node> nodes(links.rows() * (width + 1), {-1, 0});  // Index -1 ends a row.
  std::vector<svm_node*> rows(links.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = &nodes[row * (width + 1)];
    for (std::size_t i = 0; i < width; ++i) rows[row][i] = {static_cast<int>(i) + 1, links.at(row, i)};
  }
  std::vector<double> labels(links.nlos.begin(), links.nlos.end());
  const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
  const svm_parameter parameters = radial_svm_parameters(width);
  const auto destroy = [](svm_model* trained) { svm_free_and_destroy_model(&trained); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameters), destroy);

  const double sign = model->label[0] == 1 ? 1 : -1;  // libsvm's positive class is the first that it met.
  ModelArrays arrays{{"gamma", {parameters.gamma}}, {"offset", {-sign * model->rho[0]}}};
  std::vector<double>& vectors = arrays["vectors"];
  for (int k = 0; k < model->l; ++k) {
    arrays["weights"].push_back(sign * model->sv_coef[0][k]);
    for (std::size_t i = 0; i < width; ++i) vectors.push_back(model->SV[k][i].value);
  }
  return arrays;
}

ScorerPointer svm_scorer(const StoredArrays& stored) { return std::make_unique<SvmScorer>(stored); }

}  // namespace endorange
