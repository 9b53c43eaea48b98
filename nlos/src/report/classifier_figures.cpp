#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/table.hpp"
#include "report/classifier_parts.hpp"

namespace endorange {
namespace {

using TrialList = std::vector<const TrialScore*>;

/// The trials that share a title, or a condition, in the order in which they come.
std::vector<TrialList> trials_sharing(const ClassifierReport& report, std::string ClassifierTrial::*shared) {
  std::vector<TrialList> lists;
  for (const TrialScore& score : report.scores) {
    auto list = std::ranges::find(lists, score.trial.*shared,
                                  [&](const TrialList& each) { return each.front()->trial.*shared; });
    if (list == lists.end()) list = lists.emplace(list);
    list->push_back(&score);
  }
  return lists;
}

/// `items` in as few equal parts as give each curve a style of its own.
template <class Item>
std::vector<std::span<const Item>> in_panels(const std::vector<Item>& items) {
  const std::size_t count = (items.size() + most_curves - 1) / most_curves;
  std::vector<std::span<const Item>> panels;
  for (std::size_t i = 0; i < count; ++i) {
    panels.emplace_back(items.data() + i * items.size() / count,
                        items.data() + (i + 1) * items.size() / count);
  }
  return panels;
}

Figure roc_figure(std::span<const TrialScore* const> scores, std::size_t number, const std::string& title) {
  Figure figure =
      chart(fmt::format("roc_{}", number), "LOS links taken for NLOS (%)", "NLOS recall (%)", 460);
  figure.add_commands("set key below horizontal height 1 font ',11'\nset xrange [0:100]\nset yrange [0:101]");
  if (!title.empty()) figure.add_commands(fmt::format("set title {} offset 0,-0.7", gnuplot_text(title)));
  std::vector<std::string> curves{"x with lines linecolor '#bbbbbb' notitle"};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const RocCurve& roc = *scores[i]->roc;
    std::string rows = "false_positive_rate,nlos_recall\n0,0\n";
    for (std::size_t step = 0; step <= RocCurve::steps; ++step) {
      rows +=
          fmt::format("{:g},{:.6g}\n", static_cast<double>(step) / RocCurve::steps, roc.nlos_recall.at(step));
    }
    curves.push_back(fmt::format("{} using (100*$1):(100*$2) with lines linewidth 2 {} title {}",
                                 figure.data(scores[i]->trial.title, rows), curve_style(i),
                                 gnuplot_text(fmt::format("{} ({:.3f})", scores[i]->trial.title, roc.area))));
  }
  figure.plot(curves);
  return figure;
}

Figure condition_figure(std::span<const TrialList> models, const std::string& heading, bool shows_recall,
                        std::size_t number) {
  constexpr std::size_t first_filled_marker = 5;
  Figure figure = chart(fmt::format("{}_{}", shows_recall ? "nlos_recall" : "accuracy", number), heading,
                        shows_recall ? "NLOS recall (%)" : "accuracy (%)", 400);
  std::vector<std::string> curves;
  double lowest = 100;
  double highest = 0;
  for (const TrialList& trials : models) {
    std::string rows = csv_text(heading) + ",percent\n";
    for (const TrialScore* score : trials) {
      const double percent = 100 * (shows_recall ? score->confusion.nlos_recall().value_or(0)
                                                 : score->confusion.accuracy(score->ratio()));
      rows += fmt::format("{},{:.6g}\n", csv_text(score->trial.condition), percent);
      lowest = std::min(lowest, percent);
      highest = std::max(highest, percent);
    }
    const std::string& title = trials.front()->trial.title;
    curves.push_back(fmt::format(
        "{} using 0:2:xticlabels(1) with linespoints linewidth 1.8 pointsize 0.7 {} pointtype {} title {}",
        figure.data(title, rows), curve_style(curves.size()), first_filled_marker + 2 * curves.size(),
        gnuplot_text(title)));
  }
  figure.add_commands(
      fmt::format("set key below horizontal height 1\nset xrange [-0.3:{:g}]\nset yrange [{:g}:{:g}]",
                  static_cast<double>(models.front().size()) - 0.7, std::max(lowest - 1, 0.0),
                  std::min(highest + 1, 100.0)));
  figure.plot(curves);
  return figure;
}

}  // namespace

std::vector<Figure> roc_figures(const ClassifierReport& report) {
  std::vector<Figure> figures;
  for (TrialList& scores : trials_sharing(report, &ClassifierTrial::condition)) {
    const std::string& condition = scores.front()->trial.condition;
    const std::string title =
        condition.empty() ? "" : fmt::format("{}: {}", condition_heading(report.experiment), condition);
    std::erase_if(scores, [](const TrialScore* score) { return !score->roc; });
    for (const auto panel : in_panels(scores))
      figures.push_back(roc_figure(panel, figures.size() + 1, title));
  }
  return figures;
}

std::vector<Figure> condition_figures(const ClassifierReport& report) {
  if (report.experiment == Experiment::evaluation) return {};
  const std::vector<TrialList> models = trials_sharing(report, &ClassifierTrial::title);
  std::vector<Figure> figures;
  for (const auto panel : in_panels(models)) {
    for (const bool shows_recall : {false, true}) {
      figures.push_back(condition_figure(panel, condition_heading(report.experiment), shows_recall,
                                         figures.size() / 2 + 1));
    }
  }
  return figures;
}

}  // namespace endorange
