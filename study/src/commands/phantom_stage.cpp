#include "endorange/study/phantom_stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <tuple>
#include <utility>

#include "case/case_value.hpp"
#include "endorange/phantoms/body.hpp"

#include "commands/scene_views.hpp"
#include "endorange/phantoms/implant.hpp"
#include "endorange/report/slice_views.hpp"
#include "endorange/study/case.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/output_files.hpp"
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
  if (exists(symlink_status(file))) {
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

PlacedPhantom placed_phantom(const FieldSettings& fields, const std::vector<Scene>& scenes) {
  const Scene& scene = scenes.back();
  const Body& body = *scene.body;
  PlacedPhantom placed{.body_name = body.name(), .body_digest = body.digest()};
  const ImplantPlace* deepest = &scene.places.front();
  const Scene* its_scene = &scene;
  for (const Scene& each : scenes) {
    for (const ImplantPlace& place : each.places) {
      placed.depths_m.push_back(place.depth_m);
      if (place.depth_m > deepest->depth_m) std::tie(deepest, its_scene) = std::pair(&place, &each);
    }
  }
  if (const auto* voxels = std::get_if<VoxelSettings>(&fields.body);
      voxels != nullptr && !fields.position_m) {
    placed.placement = place_in_voxels(*voxels, fields.own_tissues, scene.body_region);
  }
  for (std::size_t number = 0; !fields.is_by_depth_and_height() && number < scene.receivers.size();
       ++number) {
    const Receiver& receiver = scene.receivers[number];
    placed.receivers.push_back({scene.reported_m(receiver.position_m),
                                scene.frame.outer_direction(receiver.direction),
                                body.tissues()[body.tissue(receiver.position_m)].name});
  }
  const double deepest_m = deepest->depth_m;
  Vec3 up{};
  for (int axis = 0; axis < 3; ++axis) up[axis] = (deepest->skin_m[axis] - deepest->feed_m[axis]) / deepest_m;
  double from_m = 0;
  for (const Slab& slab :
       deepest_m > 0 ? its_scene->body->line(deepest->skin_m, up, -deepest_m, 0) : Column{}) {
    const double to_m = std::min(-slab.bottom_m, deepest_m);
    if (to_m <= from_m + 1e-9) continue;
    placed.path.push_back({body.tissues()[slab.tissue].name, std::exchange(from_m, to_m), to_m});
  }
  std::ranges::copy_if(body.tissues(), std::back_inserter(placed.measured_tissues),
                       [](const Tissue& tissue) { return tissue.table_fit.has_value(); });
  return placed;
}

/// Of the first few hundred points of a sweep.
std::vector<Vec3> listed_positions_m(const ParameterSweep& sweep) {
  constexpr std::size_t most_drawn = 300;
  std::vector<Vec3> positions_m;
  if (std::ranges::count(sweep.keys(), "implant.position_mm") == 0) return positions_m;
  for (std::size_t point = 0; point < std::min(sweep.size(), most_drawn); ++point)
    positions_m.push_back(sweep.fields(point).position_m.value_or(Vec3{}));
  return positions_m;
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
    std::vector<Fault> faults;
    const std::vector<Scene> scenes = resolve_scenes(fields, faults);
    outcome.placed = placed_phantom(fields, scenes);
    outcome.placed->faults = read.locate(std::move(faults));
    for (const std::string& note : outcome.placed->placement.value_or(VoxelPlacement{}).notes) {
      if (std::ranges::count(outcome.notes, note) == 0) outcome.notes.push_back(note);
    }
    if (!output.empty()) views = scene_views(scenes, listed_positions_m(*read.settings.sweep));
  }
  if (output.empty()) return outcome;
  create_directories(output);
  if (outcome.survey) {
    write_label_mapping(*outcome.survey, output, outcome);
    std::ranges::move(views_of_file(*outcome.survey), std::back_inserter(views));
  }
  const Observer noted{.note = [&](const std::string& note) { outcome.notes.push_back(note); }};
  OutputFiles(output, noted).write(output_kind::report, [&](const std::filesystem::path& dir) {
    outcome.written.push_back(output / write_slice_views(views, dir).filename());
  });
  return outcome;
}

}  // namespace

PhantomOutcome run_phantom_stage(const PhantomRequest& request) {
  const bool is_case =
      request.file.empty() || boost::algorithm::iequals(request.file.extension().string(), ".toml");
  const CaseFile read = case_of_phantom(request, is_case);
  if (!request.output.empty())
    OutputFiles(request.output).check(output_kind::report, {"slices.html", "figures/"});
  const auto places_implant = [](const CaseKey& key) {
    return key.place.starts_with("--set") &&
           std::ranges::count(
               std::array{"body.organ", "body.implant_mm", "body.skin_point_mm", "body.way_out", "body.slice",
                          "body.row", "implant.depth_mm", "implant.position_mm"},
               key.path) > 0;
  };
  try {
    return inspect_phantom(read, is_case || std::ranges::any_of(read.keys, places_implant), request.output);
  } catch (const InputError& error) {
    throw InputError(read.locate(error.faults()));
  }
}

}  // namespace endorange
