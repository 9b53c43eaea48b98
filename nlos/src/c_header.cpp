#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "endorange/ranging/dense_kernels.hpp"
#include "endorange/support/table_cells.hpp"
#include "models/models.hpp"

namespace endorange {
namespace {

// In these texts {0} is the prefix, and {1} the same in capitals.

constexpr std::string_view c_opening =
    R"(/* A LOS/NLOS classifier ({2}), exported by endorange. C99; it needs no library and no heap.
 *
 *   int {0}_classify(const double *features)    1 for NLOS, 0 for LOS
 *   double {0}_score(const double *features)    the log odds of NLOS
 *
 * The features are finite, and in this order:
{3} *
 * Without fused multiply-adds (-ffp-contract=off), the scores are the program's own to the last bit.
 */
#ifndef {1}_H
#define {1}_H

#define {1}_FEATURES {4}

)";

constexpr std::string_view c_sigmoid = R"(
static inline float {0}_unit(float sum) {{
  const float x = (sum < -{2}.0f ? -{2}.0f : sum > {2}.0f ? {2}.0f : sum) * (-1.0f / {3});
  float power = {0}_exp_series[0];
  for (int i = 1; i < {4}; ++i) power = power * x + {0}_exp_series[i];
  for (int i = 0; i < {5}; ++i) power = power * power;
  return 1.0f / (1.0f + power);
}}
)";

constexpr std::string_view c_relu = R"(
static inline float {0}_unit(float sum) {{ return sum > 0.0f ? sum : 0.0f; }}
)";

constexpr std::string_view c_network = R"(
static inline double {0}_score(const double *features) {{
  float values[2][{2}] = {{{{0}}}};
  const float *weights = {0}_parameters;
  for (int i = 0; i < {1}_FEATURES; ++i) {{
    const double z = (features[i] - {0}_mean[i]) * {0}_scale[i];
    values[0][i] = (float)(z < -{4:.1f} ? -{4:.1f} : z > {4:.1f} ? {4:.1f} : z);
  }}
  for (int layer = 0; layer < {3}; ++layer) {{
    const long inputs = {0}_sizes[layer], units = {0}_sizes[layer + 1];
    for (long unit = 0; unit < units; ++unit) {{
      float sum = weights[inputs * units + unit];
      for (long i = 0; i < inputs; ++i) sum += values[layer % 2][i] * weights[i * units + unit];
      values[(layer + 1) % 2][unit] = layer + 1 < {3} ? {0}_unit(sum) : sum;
    }}
    weights += (inputs + 1) * units;
  }}
  return (double)(values[{3} % 2][1] - values[{3} % 2][0]);
}}
)";

constexpr std::string_view c_bayes = R"(
static inline double {0}_score(const double *features) {{
  const double *cuts = {0}_cuts, *evidence = {0}_evidence;
  double sum = {0}_prior[0];
  for (int i = 0; i < {1}_FEATURES; ++i) {{
    int bin = 0;
    while (bin < {0}_cut_counts[i] && features[i] > cuts[bin]) ++bin;
    sum += evidence[bin];
    cuts += {0}_cut_counts[i];
    evidence += {0}_cut_counts[i] + 1;
  }}
  return sum;
}}
)";

constexpr std::string_view c_closing = R"(
static inline int {0}_classify(const double *features) {{ return {0}_score(features) > 0.0; }}

#endif
)";

/// With enough digits to give the same bits back.
std::string c_array(std::string_view type, const std::string& name, std::span<const double> values) {
  const std::size_t per_line = type == "double" ? 4 : 6;
  std::string text = fmt::format("static const {} {}[{}] = {{", type, name, values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += i % per_line == 0 ? "\n  " : " ";
    text += type == "int"     ? fmt::format("{:.0f},", values[i])
            : type == "float" ? fmt::format("{:.8e}f,", values[i])
                              : fmt::format("{:.16e},", values[i]);
  }
  return text + "\n};\n";
}

/// Only such letters of the users' names as cannot end a comment or a line.
std::string c_feature_list(const std::vector<std::string>& features) {
  std::string list;
  for (std::size_t i = 0; i < features.size(); ++i) {
    std::string name = features[i];
    const auto unsafe = [](unsigned char letter) {
      return std::isalnum(letter) == 0 &&
             std::string_view(" _-+.,()[]#%").find(static_cast<char>(letter)) == std::string_view::npos;
    };
    std::ranges::replace_if(name, unsafe, '_');
    list += fmt::format(" *   {}: {}\n", i, name);
  }
  return list;
}

std::string c_network_body(const ClassifierModel& model, const std::string& prefix,
                           const std::string& capitals) {
  std::vector<double> sizes = model.arrays.at("hidden_units");
  sizes.insert(sizes.begin(), static_cast<double>(model.features.size()));
  sizes.push_back(2);
  std::string text = c_array("double", prefix + "_mean", model.arrays.at("mean")) +
                     c_array("double", prefix + "_scale", model.arrays.at("scale")) +
                     c_array("int", prefix + "_sizes", sizes) +
                     c_array("float", prefix + "_parameters", model.arrays.at("parameters"));
  if (model.kind == ClassifierKind::dfnn) {
    text +=
        c_array("float", prefix + "_exp_series", std::vector<double>(exp_series.begin(), exp_series.end()));
    text += fmt::format(c_sigmoid, prefix, capitals, static_cast<int>(sigmoid_limit), 1 << sigmoid_squarings,
                        exp_series.size(), sigmoid_squarings);
  } else {
    text += fmt::format(c_relu, prefix);
  }
  return text + fmt::format(c_network, prefix, capitals, static_cast<int>(std::ranges::max(sizes)),
                            sizes.size() - 1, largest_z_score);
}

std::string c_bayes_body(const ClassifierModel& model, const std::string& prefix,
                         const std::string& capitals) {
  std::string text = c_array("int", prefix + "_cut_counts", model.arrays.at("cut_counts"));
  for (const char* name : {"prior", "cuts", "evidence"})
    text += c_array("double", prefix + "_" + name, model.arrays.at(name));
  return text + fmt::format(c_bayes, prefix, capitals);
}

}  // namespace

std::string c_header(const ClassifierModel& model, const std::string& prefix) {
  using enum ClassifierKind;
  const bool is_network = model.kind == dfnn || model.kind == nn;
  if (!is_network && model.kind != ftwnb && model.kind != wnb && model.kind != nb) {
    throw InputError("MODEL", fmt::format("a {} model cannot be exported", name_of(model.kind)),
                     "train a dfnn, nn, ftwnb, wnb or nb");
  }
  const auto in_identifier = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (prefix.empty() || std::isalpha(static_cast<unsigned char>(prefix.front())) == 0 ||
      !std::ranges::all_of(prefix, in_identifier)) {
    throw InputError("--prefix", shown_cell(prefix) + " cannot start a name in C",
                     "give a letter, and then letters, digits or underscores");
  }
  std::string capitals = prefix;
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
  return fmt::format(c_opening, prefix, capitals, name_of(model.kind), c_feature_list(model.features),
                     model.features.size()) +
         (is_network ? c_network_body(model, prefix, capitals) : c_bayes_body(model, prefix, capitals)) +
         fmt::format(c_closing, prefix);
}

}  // namespace endorange
