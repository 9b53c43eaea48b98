#include "commands/labelled_links.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "endorange/nlos/radio_features.hpp"
#include "endorange/support/table_cells.hpp"

namespace endorange {
namespace {

/// The widest kind of group comes first, and the files last.
constexpr std::array usual_group_columns{"group", "person", "subject", "body", "room", "position", "file"};

std::vector<std::string> all_feature_columns(const ExperimentSettings& settings) {
  std::vector<std::string> all;
  for (const auto* names : {&settings.features, &settings.powers, &settings.range_and_rss}) {
    for (const std::string& name : *names) {
      if (std::ranges::count(all, name) == 0) all.push_back(name);
    }
  }
  return all;
}

void choose_default_features(const LinkReader& reader, ExperimentSettings& settings) {
  const bool compares_features = settings.experiment == Experiment::features;
  if (compares_features && settings.range_and_rss.empty())
    settings.range_and_rss = {"range_m", total_power_name};
  if (!settings.features.empty()) return;
  settings.features = settings.powers;
  if (settings.features.empty()) {
    if (!reader.offers(total_power_name) || !reader.offers(first_path_power_name)) {
      throw InputError(
          reader.place(),
          fmt::format(
              "there are no DW1000 registers, impulse responses or powers by their usual names among {}",
              fmt::join(reader.columns_beside(total_power_name), ", ")),
          "name the features with --features A,B");
    }
    settings.powers = {total_power_name, first_path_power_name};
    std::ranges::copy_if(radio_feature_names, std::back_inserter(settings.features),
                         [&](const char* name) { return reader.offers(name); });
  }
  for (const std::string& name : settings.range_and_rss) {
    if (std::ranges::count(settings.features, name) == 0) settings.features.push_back(name);
  }
}

std::vector<std::string> offered_group_columns(const LinkReader& reader, const WantedColumns& wanted) {
  std::vector<std::string> names;
  for (const std::string name : usual_group_columns) {
    const bool has_another_use =
        name == name_key(wanted.texts.front()) || std::ranges::count(wanted.numbers, name, name_key) > 0;
    if (!has_another_use && reader.offers(name)) names.push_back(name);
  }
  return names;
}

/// Removes the rows of neither class from `rows`, and returns the others as links.
Links take_links(LinkRows& rows, const std::vector<std::string>& features, const LabelValues& label,
                 const std::string& place) {
  const std::vector<LinkClass> classes = link_classes(rows.texts.front(), label, place);
  const std::string reason = fmt::format("where {} is neither of --los and --nlos", label.column);
  Links links{features, std::move(rows.values)};
  for (std::size_t row = 0; row < classes.size(); ++row) {
    if (classes[row] == LinkClass::neither) {
      add_skipped(rows.skipped, reason, rows.files[rows.places[row].file], rows.places[row].line);
      continue;
    }
    if (const std::size_t kept = links.rows(); kept < row) {
      std::copy_n(&links.values[row * links.width()], links.width(), &links.values[kept * links.width()]);
      for (std::vector<std::string>& cells : rows.texts) cells[kept] = std::move(cells[row]);
      rows.places[kept] = rows.places[row];
    }
    links.nlos.push_back(classes[row] == LinkClass::nlos ? 1 : 0);
  }
  links.values.resize(links.rows() * links.width());
  for (std::vector<std::string>& cells : rows.texts) cells.resize(links.rows());
  return links;
}

/// Rows without a group would pass for one group, and put the same person on both sides of a fold.
void refuse_empty_groups(const LinkRows& rows, const std::vector<std::string>& cells,
                         const std::string& column) {
  const auto empty = std::ranges::find(cells, "");
  if (empty == cells.end()) return;
  const LinkRows::Place& place = rows.places[empty - cells.begin()];
  throw InputError(
      fmt::format("{}:{}", rows.files[place.file], place.line),
      fmt::format("the group column {} is empty in {} of {} rows, as merged cells of a spreadsheet leave it",
                  shown_cell(column), std::ranges::count(cells, ""), cells.size()),
      "give every row its group, or name another column with --group");
}

}  // namespace

void note_skipped(const std::vector<Skipped>& skipped, const Observer& observer) {
  for (const Skipped& kind : skipped) observer.note(kind.sentence());
}

LabelledLinks read_labelled_links(const ClassifyRequest& request, ExperimentSettings& settings,
                                  const Observer& observer, bool needs_groups) {
  std::vector<std::string> texts{request.label.column, request.fold_column, request.group_column};
  std::erase(texts, "");
  std::vector<std::string> expected = all_feature_columns(settings);
  expected.insert(expected.end(), texts.begin(), texts.end());
  const LinkReader reader(request.input, expected);
  choose_default_features(reader, settings);

  WantedColumns wanted{all_feature_columns(settings), texts};
  if (request.group_column.empty()) {
    if (needs_groups) wanted.carried = offered_group_columns(reader, wanted);
  } else if (reader.offers(request.group_column)) {
    // Carried, so that no row is skipped for its group. If the column is absent, reading says so.
    wanted.texts.pop_back();
    wanted.carried = {request.group_column};
  }
  LinkRows rows = reader.read(wanted);
  LabelledLinks result{take_links(rows, wanted.numbers, request.label, reader.place())};
  if (!request.fold_column.empty()) result.folds = group_cells(rows.texts[1]);
  for (std::size_t i = 0; i < wanted.carried.size() && result.group_column.empty(); ++i) {
    const std::vector<std::string>& cells = rows.texts[wanted.texts.size() + i];
    RowGroups groups = group_cells(cells);
    if (groups.names.size() < 2 && request.group_column.empty()) continue;
    refuse_empty_groups(rows, cells, wanted.carried[i]);
    result.group_column = wanted.carried[i];
    result.groups = std::move(groups);
  }
  result.skipped = std::move(rows.skipped);
  note_skipped(result.skipped, observer);
  return result;
}

std::optional<std::string> constant_features_notice(const ClassifierTrial& trial,
                                                    const std::vector<std::string>& used) {
  if (trial.settings.kind == ClassifierKind::threshold || trial.settings.mrmr_features > 0)
    return std::nullopt;
  std::vector<std::string> constant = trial.features;
  std::erase_if(constant, [&](const std::string& name) { return std::ranges::count(used, name) > 0; });
  if (constant.empty()) return std::nullopt;
  return fmt::format("Left out for being constant over a model's training rows: {}.",
                     fmt::join(constant, ", "));
}

}  // namespace endorange
