#include "endorange/study/phantom_stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <utility>

#include "case/case_value.hpp"
#include "endorange/phantoms/body.hpp"

#include "endorange/phantoms/implant.hpp"
#include "endorange/report/slice_views.hpp"
#include "endorange/simulation/extent.hpp"
#include "endorange/simulation/field_plan.hpp"
#include "endorange/study/case.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/table.hpp"

namespace endorange {
namespace {

/// A file alone stands for the case that has nothing else, so that --set reaches every key of [body].
CaseFile case_of_phantom(const PhantomRequest& request, bool is_case) {
  if (is_case) return read_case(request.file, request.overrides);
  std::vector<std::string> overrides{"body.kind=voxels", "body.file=" + toml_string(request.file.string())};
  overrides.insert(overrides.end(), request.overrides.begin(), request.overrides.end());
  return parse_case("", request.file, overrides);
}

void write_label_mapping(const VoxelSurvey& survey, const std::filesystem::path& dir,
                         PhantomOutcome& outcome) {
  if (survey.mapping.empty()) return;
  std::string text = "label,name,voxels,tissue\n";
  for (const LabelFacts& label : survey.mapping) {
    text +=
        fmt::format("{},{},{},{}\n", label.label, csv_text(label.name), label.voxels, csv_text(label.tissue));
  }
  const std::filesystem::path file = dir / "mapping.csv";
  if (std::filesystem::exists(file)) {
    outcome.notes.push_back(fmt::format("{} is kept as it is; remove it to get a new one", file.string()));
    return;
  }
  write_file(file, text);
  outcome.written.push_back(file);
}

std::vector<SliceView> views_of_file(const VoxelSurvey& survey) {
  const std::array<std::string, 3> labels{"towards the right (mm)", "towards the front (mm)",
                                          "towards the head (mm)"};
  const std::array names{"sagittal", "coronal", "axial"};
  std::vector<SliceView> views;
  for (const int normal : {2, 1, 0}) {
    const std::string& along = labels[normal];
    views.push_back({names[normal],
                     fmt::format("{}, {:.1f} mm {}", names[normal], survey.middle_m[normal] / millimetre,
                                 along.substr(0, along.find(" ("))),
                     labels[normal == 0 ? 1 : 0], labels[normal == 2 ? 1 : 2], survey.slices[normal]});
  }
  return views;
}

/// With the antenna at the middle one of its depths.
std::vector<SliceView> views_of_case(const FieldSettings& fields, const Body& body) {
  std::vector<double> depths_m = fields.depths_m;
  std::ranges::sort(depths_m);
  const double depth_m = depths_m[depths_m.size() / 2];
  const Box box = FieldPlan(fields).summary().box;
  const ImplantedBody implanted(body, fields.antenna, depth_m);
  const std::array slices{implanted.slice(box, 0), implanted.slice(box, 1), implanted.slice(box, 2)};
  std::vector<Fault> none;
  const std::vector<Probe> receivers = place_receivers(fields.receivers, body, none);
  std::vector<SliceView> views{
      {"across_x", "y = 0", "x (mm)", "z, from the skin (mm)", slices[1]},
      {"across_y", "x = 0", "y (mm)", "z, from the skin (mm)", slices[0]},
      {"at_depth", fmt::format("z = -{:g} mm", depth_m / millimetre), "x (mm)", "y (mm)", slices[2]}};
  for (const int across : {0, 1}) {
    for (const double each_m : depths_m) views[across].implants_m.push_back({0, -each_m});
    for (const Probe& receiver : receivers) {
      if (receiver.position_m[1 - across] != 0) continue;
      views[across].receivers_m.push_back({receiver.position_m[across], receiver.position_m[2]});
    }
  }
  return views;
}

PlacedPhantom placed_phantom(const FieldSettings& fields, const Body& body) {
  PlacedPhantom placed{.body_name = body.name(), .body_digest = body.digest(), .depths_m = fields.depths_m};
  if (const auto* voxels = std::get_if<VoxelSettings>(&fields.body)) {
    placed.placement = place_in_voxels(*voxels, fields.own_tissues, body_region(fields));
  }
  const double deepest_m = std::ranges::max(fields.depths_m);
  double from_m = 0;
  for (const Slab& slab : body.column(0, 0)) {
    const double to_m = std::min(-slab.bottom_m, deepest_m);
    if (to_m <= from_m + 1e-12) continue;
    placed.path.push_back({body.tissues()[slab.tissue].name, std::exchange(from_m, to_m), to_m});
  }
  std::ranges::copy_if(body.tissues(), std::back_inserter(placed.measured_tissues),
                       [](const Tissue& tissue) { return tissue.table_fit.has_value(); });
  return placed;
}

void make_phantom_folder(const std::filesystem::path& dir) {
  std::error_code error;
  std::filesystem::create_directories(dir, error);
  if (error) throw InputError("-o " + dir.string(), error.message(), "give a folder that can be written");
}

PhantomOutcome inspect_phantom(const CaseFile& read, bool is_placed, const std::filesystem::path& output) {
  const FieldSettings fields = read.settings.sweep->fields(0);
  PhantomOutcome outcome;
  if (const auto* voxels = std::get_if<VoxelSettings>(&fields.body)) {
    outcome.survey = survey_voxels(*voxels, fields.own_tissues);
    outcome.notes = outcome.survey->notes;
  }
  std::vector<SliceView> views;
  if (is_placed && (!outcome.survey || outcome.survey->faults.empty())) {
    const std::unique_ptr<Body> body = make_body(fields.body, fields.own_tissues, body_region(fields));
    outcome.placed = placed_phantom(fields, *body);
    for (const std::string& note : outcome.placed->placement.value_or(VoxelPlacement{}).notes) {
      if (std::ranges::count(outcome.notes, note) == 0) outcome.notes.push_back(note);
    }
    if (!output.empty()) views = views_of_case(fields, *body);
  }
  if (output.empty()) return outcome;
  make_phantom_folder(output);
  if (outcome.survey) {
    write_label_mapping(*outcome.survey, output, outcome);
    std::ranges::move(views_of_file(*outcome.survey), std::back_inserter(views));
  }
  outcome.written.push_back(write_slice_views(views, output));
  return outcome;
}

}  // namespace

PhantomOutcome run_phantom_stage(const PhantomRequest& request) {
  const bool is_case =
      request.file.empty() || boost::algorithm::iequals(request.file.extension().string(), ".toml");
  const CaseFile read = case_of_phantom(request, is_case);
  const auto places_implant = [](const CaseKey& key) {
    return key.place.starts_with("--set") &&
           std::ranges::count(std::array{"body.organ", "body.implant_mm", "body.skin_point_mm",
                                         "body.way_out", "body.slice", "body.row", "implant.depth_mm"},
                              key.path) > 0;
  };
  try {
    return inspect_phantom(read, is_case || std::ranges::any_of(read.keys, places_implant), request.output);
  } catch (const InputError& error) {
    throw InputError(read.locate(error.faults()));
  }
}

}  // namespace endorange
