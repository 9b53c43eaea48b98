#include "case/idle_keys.hpp"

#include "case/key_records.hpp"

namespace endorange {
namespace {

/// Whether `holds` for all that was given another value than its default, in the key, table or list.
bool all_changes(const KeyRecord& record, const std::function<bool(const KeyRecord&)>& holds) {
  if (record.given == nullptr) return true;
  if (record.kind == KeyRecord::Kind::value) return record.value == record.default_value || holds(record);
  return std::ranges::all_of(record.children,
                             [&](const KeyRecord& child) { return all_changes(child, holds); });
}

bool holds_default(const KeyRecord& record) {
  return all_changes(record, [](const KeyRecord& /*unused*/) { return false; });
}

void reset_keys_if(KeyRecord& table, const std::function<bool(const KeyRecord&)>& is_chosen) {
  table.children.remove_if(
      [&](const KeyRecord& child) { return child.kind == KeyRecord::Kind::table && is_chosen(child); });
  for (KeyRecord& child : table.children) {
    if (is_chosen(child)) {
      child.value = child.default_value;
      child.children.clear();
      child.given = nullptr;
    }
    reset_keys_if(child, is_chosen);
  }
}

}  // namespace

std::set<std::string> idle_keys(const KeyRecord& root, const ParameterSweep& sweep,
                                const MayBeIdle& may_be_idle) {
  const auto is_accepted = [&](const KeyRecord& key) {
    return may_be_idle && may_be_idle({key.path, key.value, {}, key.stage});
  };
  std::set<std::string> idle;
  visit_records(root, [&](const KeyRecord& record) {
    if (record.idleness && !all_changes(record, is_accepted) && record.is_idle()) idle.insert(record.path);
  });
  for (std::size_t point = 0; !sweep.keys().empty() && point < sweep.size() && !idle.empty(); ++point)
    sweep.drop_keys_in_effect(point, idle);
  return idle;
}

std::vector<Fault> idle_key_faults(const KeyRecord& root, const std::set<std::string>& idle) {
  std::vector<Fault> faults;
  visit_records(root, [&](const KeyRecord& record) {
    if (!record.idleness || !idle.contains(record.path)) return;
    faults.push_back({record.path, "this would have no effect: " + record.idleness->reason,
                      "remove it, or " + record.idleness->remedy});
  });
  return faults;
}

bool is_fixed_by_file(const KeyRecord& root, const std::string& path) {
  const auto is_fixed = [](const KeyRecord& key) { return !key.variation && key.given->origin != "--set"; };
  bool result = true;
  visit_records(root, [&](const KeyRecord& record) {
    if (record.path == path) result &= all_changes(record, is_fixed);
  });
  return result;
}

void reset_keys(KeyRecord& root, const std::set<std::string>& paths) {
  reset_keys_if(root, [&](const KeyRecord& record) { return paths.contains(record.path); });
}

void reset_idle_field_keys(KeyRecord& root) {
  reset_keys_if(root, [](const KeyRecord& record) {
    return record.stage == Stage::simulate && record.idleness && !record.idleness->only_if &&
           !holds_default(record);
  });
}

}  // namespace endorange
