#include "sweep/sweep_planner.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "endorange/simulation/device_choice.hpp"
#include "endorange/study/population_file.hpp"
#include "sweep/run_layout.hpp"
#include "sweep/same_bodies.hpp"

namespace endorange {

SweepPlanner::SweepPlanner(const Case& settings)
    : sweep_(settings.sweep),
      typical_(settings.fields),
      reads_voxels_(std::holds_alternative<VoxelSettings>(settings.fields.body)) {}

std::shared_ptr<const SweepPlanner::Point> SweepPlanner::point(std::size_t index) const {
  {
    const std::scoped_lock lock(mutex_);
    if (last_point_ && last_index_ == index) return last_point_;
    last_point_.reset();
  }
  auto made = std::make_shared<const Point>(sweep_->fields(index));
  const std::scoped_lock lock(mutex_);
  last_index_ = index;
  return last_point_ = std::move(made);
}

const MappedSweep& SweepPlanner::mapped_sweep() const {
  const std::scoped_lock lock(mutex_);
  if (!mapped_sweep_)
    mapped_sweep_.emplace(sweep_->size(), [this](std::size_t index) { return sweep_->fields(index); });
  return *mapped_sweep_;
}

FieldPlan SweepPlanner::plan_of(const PlannedRun& run) const {
  if (!run.map_body) return point(run.point)->plan;
  if (typical_.is_read_from_maps()) return mapped_sweep().map(run.name);
  const std::scoped_lock lock(mutex_);
  if (!maps_) maps_.emplace(typical_);
  return maps_->at(run.name);
}

void SweepPlanner::visit(std::span<const std::size_t> points,
                         const std::function<void(std::size_t, const Point&)>& use) const {
  // A voxel file can take much memory to read, so they are read one at a time.
  for_each_point(*sweep_, points, !reads_voxels_, [&](std::size_t index) { use(index, *point(index)); });
}

SweepPlanner::Demands SweepPlanner::fingerprint(RunPlan& files) const {
  std::map<std::size_t, std::vector<PlannedRun*>> runs_at_point;
  std::vector<PlannedRun*> map_runs;
  for (PlannedFile& file : files) {
    for (PlannedRun& run : file.runs) (run.map_body ? map_runs : runs_at_point[run.point]).push_back(&run);
  }
  std::vector<std::size_t> points;
  points.reserve(runs_at_point.size());
  for (const auto& entry : runs_at_point) points.push_back(entry.first);

  Demands demands;
  std::mutex demands_mutex;
  std::vector<std::string> fingerprints(sweep_->size());
  const auto take_depth = [&](PlannedRun& run, const FieldSettings& fields, double depth_m) {
    if (!fields.depths_m.empty()) return;
    run.depth_m = depth_m;
    if (!fields.position_m) run.name = run_name(sweep_->point(run.point), depth_m, false) + ".h5";
  };
  if (typical_.is_read_from_maps()) {
    for (const std::size_t index : std::exchange(points, {})) {
      for (PlannedRun* run : runs_at_point.at(index)) {
        take_depth(*run, typical_, mapped_sweep().depths_m(index).front());
        run->fingerprint = mapped_sweep().fingerprint(index, run->depth_m);
      }
      demands.disk_bytes[index] = mapped_sweep().run_bytes();
    }
  }
  visit(points, [&](std::size_t index, const Point& planned) {
    for (PlannedRun* run : runs_at_point.at(index)) {
      take_depth(*run, planned.fields, planned.plan.depths_m().front());
      run->fingerprint = planned.plan.fingerprint(run->depth_m);
    }
    fingerprints[index] = runs_at_point.at(index).front()->fingerprint;
    const std::scoped_lock lock(demands_mutex);
    const FieldPlanSummary& summary = planned.plan.summary();
    demands.memory_bytes = std::max(demands.memory_bytes, summary.memory_bytes);
    demands.gpu_memory_bytes = std::max(demands.gpu_memory_bytes, gpu_memory_bytes(summary));
    demands.disk_bytes[index] = summary.disk_bytes;
    demands.has_grids |= planned.fields.solver.engine == EngineKind::fdtd;
  });
  refuse_same_bodies(*sweep_, fingerprints);
  if (typical_.is_read_from_maps())
    demands.has_grids = true;  // A shard may own no map, and makes them all the same.
  for (PlannedRun* run : map_runs) {
    const FieldPlan plan = plan_of(*run);
    run->depth_m = plan.depths_m().front();
    run->fingerprint = plan.fingerprint(run->depth_m);
    demands.memory_bytes = std::max(demands.memory_bytes, plan.summary().memory_bytes);
    demands.gpu_memory_bytes = std::max(demands.gpu_memory_bytes, gpu_memory_bytes(plan.summary()));
    demands.disk_bytes[0] += plan.summary().disk_bytes / static_cast<double>(map_runs.size());
    demands.has_grids = true;
  }
  return demands;
}

Run SweepPlanner::simulate(const PlannedFile& file, const PlannedRun& run, const RunControl& control,
                           const std::filesystem::path& dir) const {
  if (run.map_body) return plan_of(run).simulate(run.depth_m, control);
  if (typical_.is_read_from_maps()) {
    if (dir.empty()) throw InputError("solver.engine", "maps are kept in an output folder", "give one");
    Run result = mapped_sweep().read(dir / "runs", run.point, run.depth_m, file.block.empty());
    if (file.block.empty()) return result;
    return compact_run(std::move(result), typical_.pulse);
  }
  const std::shared_ptr<const Point> planned = point(run.point);
  if (std::ranges::count(planned->plan.depths_m(), run.depth_m) == 0 ||
      planned->plan.fingerprint(run.depth_m) != run.fingerprint) {
    throw InputError("body.file", "the file has changed since this command began",
                     "give the command again; the runs of the former body are kept in superseded/");
  }
  Run result = planned->plan.simulate(run.depth_m, control);
  if (file.block.empty()) return result;
  return compact_run(std::move(result), planned->fields.pulse);
}

}  // namespace endorange
