#include <boost/random/normal_distribution.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/nlos/evaluation.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/random_choice.hpp"
#include "models/bins.hpp"
#include "models/link_loss.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(classifiers)

/// Unit Gaussians. NLOS adds 2 to the first feature, which is the only one that tells.
Links gaussian_links(std::size_t rows, std::size_t width, std::uint64_t seed) {
  RandomEngine random = random_stream(seed, {});
  Links links;
  for (std::size_t i = 0; i < width; ++i)
    links.features.push_back(std::string("x").append(std::to_string(i)));
  for (std::size_t row = 0; row < rows; ++row) {
    links.nlos.push_back(row % 2);
    for (std::size_t i = 0; i < width; ++i) {
      links.values.push_back(boost::normal_distribution<>(i == 0 ? 2.0 * links.nlos[row] : 0)(random));
    }
  }
  return links;
}

std::vector<double> scores_of(const Links& training, const ClassifierSettings& settings, const Links& test) {
  const ClassifierModel model = train_classifier(training, settings);
  return Classifier(model).scores(test.with_features(model.features).values);
}

double accuracy_of(const Links& training, const ClassifierSettings& settings, const Links& test) {
  const std::vector<double> scores = scores_of(training, settings, test);
  double right = 0;
  for (std::size_t row = 0; row < scores.size(); ++row)
    right += (scores[row] > 0) == (test.nlos[row] == 1) ? 1 : 0;
  return right / static_cast<double>(scores.size());
}

BOOST_AUTO_TEST_CASE(each_model_nears_its_limit_on_gaussian_classes) {
  const Links training = gaussian_links(2000, 1, 1);
  const Links test = gaussian_links(10'000, 1, 2);
  const double bayes = 0.5 * std::erfc(-1 / std::sqrt(2));
  const double nearest_neighbour = 0.7752;  // ∫ (p² + q²) / (p + q) / 2; trees grown to the end answer alike.
  for (std::size_t i = 0; i < classifier_names.size(); ++i) {
    const auto kind = static_cast<ClassifierKind>(i);
    const double accuracy = accuracy_of(training, {.kind = kind, .neighbours = 51}, test);
    const bool is_local = kind == ClassifierKind::tree || kind == ClassifierKind::forest;
    // The test rows give a standard error of 0.004, and the training rows add to that of the local models.
    BOOST_TEST(std::abs(accuracy - (is_local ? nearest_neighbour : bayes)) < (is_local ? 0.025 : 0.015),
               name_of(kind) << " scores " << accuracy);
  }
}

BOOST_AUTO_TEST_CASE(curved_models_learn_the_exclusive_or) {
  const auto crossed = [](std::uint64_t seed) {
    Links links = gaussian_links(2000, 3, seed).with_features({"x1", "x2"});
    for (std::size_t row = 0; row < links.rows(); ++row)
      links.nlos[row] = links.at(row, 0) * links.at(row, 1) > 0 ? 1 : 0;
    return links;
  };
  using enum ClassifierKind;
  for (const ClassifierKind kind : {dfnn, nn, knn, svm, tree, forest}) {
    BOOST_TEST(accuracy_of(crossed(1), {.kind = kind, .epochs = 300}, crossed(2)) > 0.95, name_of(kind));
  }
}

BOOST_AUTO_TEST_CASE(constant_features_change_nothing_and_wild_values_give_finite_scores) {
  const Links plain = gaussian_links(200, 2, 3);
  Links padded{{"x0", "x1", "constant"}, {}, plain.nlos};
  for (std::size_t row = 0; row < plain.rows(); ++row)
    padded.values.insert(padded.values.end(), {plain.at(row, 0), plain.at(row, 1), 7});
  const Links wild{plain.features, {1e99, -1e99, 0, 1e-300}, {0, 1}};
  const Links two_rows = plain.part(indices_below(2), plain.features);
  for (std::size_t i = 1; i < classifier_names.size(); ++i) {
    const ClassifierSettings settings{.kind = static_cast<ClassifierKind>(i)};
    BOOST_TEST((scores_of(padded, settings, padded) == scores_of(plain, settings, plain)));
    for (const Links* training : {&plain, &two_rows}) {
      for (const double score : scores_of(*training, settings, wild)) BOOST_TEST(std::isfinite(score));
    }
    BOOST_CHECK_THROW(static_cast<void>(train_classifier(padded.with_features({"constant"}), settings)),
                      InputError);
  }
}

BOOST_AUTO_TEST_CASE(the_gradient_is_that_of_the_likelihood) {
  const Links links = gaussian_links(37, 3, 4);
  const std::vector<std::size_t> rows = indices_below(links.rows());
  for (const UnitKind kind : {UnitKind::sigmoid, UnitKind::relu, UnitKind::smooth_ramp}) {
    DenseNetwork network(kind, std::vector<std::size_t>{3, 19, 5, 2});
    std::vector<double> parameters = gaussian_links(1, network.parameter_count(), 5).values;
    for (double& parameter : parameters) parameter /= 3;
    DenseNetwork::Workspace work = network.workspace(network_batch, DenseNetwork::Use::training);
    AlignedFloats gradient(network.parameters().size());
    const auto loss = [&](std::size_t changed, double change) {
      std::vector<double> moved = parameters;
      moved[changed] += change;
      network.set_parameters(moved);
      differentiate_link_loss(network, links, rows, 1.F / 37, work, gradient);
      double sum = 0;
      for (const std::size_t row : rows)
        sum += std::log1p(std::exp((1.0 - 2 * links.nlos[row]) * nlos_log_odds(work, row)));
      return sum / 37;
    };
    loss(0, 0);
    const std::vector<double> slopes = network.unpadded(gradient);
    // Rounding of 1e-6 over a step of 2e-3, and for ReLU a row or two of 37 that cross a kink.
    const double tolerance = kind == UnitKind::relu ? 3e-3 : 5e-4;
    for (std::size_t i = 0; i < slopes.size(); ++i)
      BOOST_TEST(std::abs((loss(i, 1e-3) - loss(i, -1e-3)) / 2e-3 - slopes[i]) < tolerance);
  }
}

BOOST_AUTO_TEST_CASE(the_sigmoid_and_adam_follow_their_formulas) {
  AlignedFloats sums(4096);
  const auto sum_at = [](std::size_t i) { return static_cast<float>(i) / 64 - 32; };
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = sum_at(i);
  apply_units(UnitKind::sigmoid, sums.data(), sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i)
    BOOST_TEST(std::abs(sums[i] - 1 / (1 + std::exp(-1.0 * sum_at(i)))) < 2e-6);

  AlignedFloats parameters(float_block);
  AdamState state{parameters, parameters};
  adam_step(0.001F, AlignedFloats(float_block, 3), state, parameters);
  adam_step(0.001F, AlignedFloats(float_block, -1), state, parameters);
  const double second = (0.09 * 3 - 0.1) / 0.19 / std::sqrt((0.000999 * 9 + 0.001) / 0.001999);
  BOOST_TEST(double{parameters[5]} == -0.001 * (1 + second), boost::test_tools::tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(the_tree_of_points_finds_the_true_neighbours) {
  for (const std::size_t width : {1, 3, 20}) {
    const Links training = gaussian_links(700 + width, width, 6);
    const Links test = gaussian_links(100, width, 7);
    const ClassifierModel model = train_classifier(training, {.kind = ClassifierKind::knn});
    const std::vector<double> scores = Classifier(model).scores(test.values);
    const std::vector<double>& scale = model.arrays.at("scale");
    for (std::size_t row = 0; row < test.rows(); ++row) {
      std::vector<std::pair<double, int>> all;
      for (std::size_t other = 0; other < training.rows(); ++other) {
        double distance = 0;
        for (std::size_t i = 0; i < width; ++i)
          distance += std::pow((test.at(row, i) - training.at(other, i)) * scale[i], 2);
        all.emplace_back(distance, training.nlos[other]);
      }
      std::ranges::sort(all);
      double votes = 0;
      for (std::size_t k = 0; k < 5; ++k) votes += all[k].second;
      BOOST_TEST(std::abs(scores[row] - (votes / 5 - 0.5)) < 1e-12);
    }
  }
}

BOOST_AUTO_TEST_CASE(cuts_are_the_deciles_and_a_rare_value_keeps_a_bin) {
  for (const std::size_t rows : {2, 3, 7, 10, 11, 19, 500}) {
    Links links = gaussian_links(rows, 1, rows);
    for (double& value : links.values) value = std::round(4 * value);
    std::vector<double> sorted = links.values;
    std::ranges::sort(sorted);
    std::vector<double> expected;
    for (std::size_t k = 1; k < 10; ++k) {
      const double cut = sorted[k * rows / 10];
      if (cut < sorted.back() && std::ranges::count(expected, cut) == 0) expected.push_back(cut);
    }
    BOOST_TEST(binned_features(links)[0].cuts == expected, boost::test_tools::per_element());
  }
  Links rare{{"flag"}, std::vector(100, 1.0), std::vector<std::uint8_t>(100)};
  rare.values[3] = 0;
  BOOST_TEST(binned_features(rare)[0].cuts == std::vector{0.0}, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(mrmr_passes_over_a_copy_and_over_noise) {
  Links links = gaussian_links(3000, 4, 8);
  for (std::size_t row = 0; row < links.rows(); ++row) {
    links.values[4 * row + 1] = 2 * links.at(row, 0);
    links.values[4 * row + 3] += 1.5 * links.nlos[row];
  }
  BOOST_TEST(mrmr_features(links, 2) == std::vector<std::string>({"x0", "x3"}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(the_threshold_takes_the_powers_in_either_order) {
  const Links links{{"a", "b"}, {-80, -83, -80, -86, -85, -93, -85, -97}, {0, 0, 1, 1}};
  for (const Links& given : {links, links.with_features({"b", "a"})}) {
    BOOST_TEST(
        (scores_of(given, {.kind = ClassifierKind::threshold}, given) == std::vector{-4.0, -1.0, 1.0, 5.0}));
    BOOST_TEST((scores_of(given, {.kind = ClassifierKind::threshold, .threshold_db = 10}, given) ==
                std::vector{-7.0, -4.0, -2.0, 2.0}));
  }
}

BOOST_AUTO_TEST_CASE(damaged_arrays_are_refused) {
  const Links links = gaussian_links(60, 2, 9);
  for (std::size_t i = 0; i < classifier_names.size(); ++i) {
    const ClassifierModel model =
        train_classifier(links, {.kind = static_cast<ClassifierKind>(i), .trees = 3});
    for (const auto& array : model.arrays) {
      ClassifierModel damaged = model;
      damaged.arrays[array.first].push_back(1);
      BOOST_CHECK_THROW(Classifier{damaged}, std::invalid_argument);
    }
  }
  ClassifierModel looping = train_classifier(links, {.kind = ClassifierKind::tree});
  looping.arrays["node_lows"][1] = 1;
  BOOST_CHECK_THROW(Classifier{looping}, std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(the_auc_counts_pairs_and_ties_by_half) {
  Links links = gaussian_links(300, 1, 10);
  for (double& value : links.values) value = std::round(value);
  double wins = 0;
  for (std::size_t nlos = 1; nlos < 300; nlos += 2) {
    for (std::size_t los = 0; los < 300; los += 2)
      wins += links.values[nlos] == links.values[los] ? 0.5 : links.values[nlos] > links.values[los] ? 1 : 0;
  }
  const RocCurve curve = *roc_curve(links.values, links.nlos);
  BOOST_TEST(curve.area == wins / (150 * 150), boost::test_tools::tolerance(1e-12));
  const double mean_recall =
      std::accumulate(curve.nlos_recall.begin(), curve.nlos_recall.end(), 0.0) / (RocCurve::steps + 1);
  BOOST_TEST(std::abs(mean_recall - curve.area) < 1.0 / RocCurve::steps);
  const Confusion counts{.true_los = 90, .false_nlos = 10, .false_los = 20, .true_nlos = 30};
  BOOST_TEST(counts.accuracy(0.1) == (0.9 + 0.06) / 1.1, boost::test_tools::tolerance(1e-12));
  BOOST_TEST(*counts.precision() == 0.75);
}

BOOST_AUTO_TEST_CASE(folds_keep_groups_whole_and_no_model_learns_from_its_test_rows) {
  // Each group is a tight cluster with a label that nothing predicts, so only a leak could score.
  Links links = gaussian_links(3000, 2, 11);
  const Links centres = gaussian_links(300, 3, 12);
  std::vector<std::string> cells;
  for (std::size_t row = 0; row < links.rows(); ++row) {
    cells.push_back(std::to_string(row % 300));
    for (std::size_t i = 0; i < 2; ++i)
      links.values[2 * row + i] = centres.at(row % 300, i + 1) + 1e-4 * links.at(row, i);
  }
  const auto accuracy = [&](const RowGroups& groups) {
    const RowGroups folds = deal_folds(groups, links.nlos, 5, 1);
    const std::vector<ClassifierTrial> trials{
        {"", {.kind = ClassifierKind::knn}, links.features, cross_validation(folds, links.nlos, "", "")}};
    const TrialScore score = run_trials(links, folds, trials, [](double /*done*/) {}).front();
    for (const SplitScore& split : score.splits)
      BOOST_TEST((split.confusion.los_rows() == 300 && split.confusion.nlos_rows() == 300));
    return score.confusion.accuracy();
  };
  BOOST_TEST(accuracy({}) > 0.99);
  BOOST_TEST(std::abs(accuracy(group_cells(cells)) - 0.5) < 0.1);  // Three standard errors of 300 groups.
}

BOOST_AUTO_TEST_SUITE_END()
