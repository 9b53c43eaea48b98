#include "case/key_table.hpp"

namespace endorange {
namespace {

/// The first reason stands, unless it may turn out not to hold.
void mark_idle(KeyRecord& record, const Idleness& why) {
  if (record.given != nullptr && (!record.idleness || record.idleness->only_if)) record.idleness = why;
}

void mark_idle_below(KeyRecord& table, std::string_view path, const Idleness& why) {
  const std::string_view name = path.substr(0, path.find('.'));
  for (KeyRecord& child : table.children) {
    if (child.name != name && name != "*") continue;
    if (name == path) {
      mark_idle(child, why);
    } else {
      mark_idle_below(child, path.substr(name.size() + 1), why);
    }
  }
}

}  // namespace

KeyTable KeyTable::table(std::string_view name, std::optional<Stage> stage) {
  KeyRecord& record = define(KeyRecord::Kind::table, name, {});
  record.stage = stage.value_or(record.stage);
  if (record.given != nullptr && record.given->type != CaseValue::Type::table) {
    refuse(name, "this is a table, not a value", fmt::format("write [{}], with its keys below", record.path));
  }
  return {record, *faults_};
}

bool KeyTable::given(std::string_view name) const {
  return record_->given != nullptr && record_->given->find(name) != nullptr;
}

void KeyTable::refuse(std::string_view name, std::string problem, std::string remedy) {
  faults_->push_back({path(name), std::move(problem), std::move(remedy)});
}

void KeyTable::idle(std::initializer_list<std::string_view> names, const Idleness& why) {
  for (const std::string_view name : names) mark_idle_below(*record_, name, why);
}

void KeyTable::idle_except(std::initializer_list<std::string_view> used, const Idleness& why) {
  for (KeyRecord& child : record_->children) {
    if (std::ranges::count(used, child.name) == 0) mark_idle(child, why);
  }
}

std::string KeyTable::path(std::string_view name) const {
  return record_->path.empty() ? std::string(name) : fmt::format("{}.{}", record_->path, name);
}

bool KeyTable::collect(const std::function<void()>& check) {
  try {
    check();
  } catch (const InputError& error) {
    faults_->insert(faults_->end(), error.faults().begin(), error.faults().end());
    return false;
  }
  return true;
}

KeyRecord& KeyTable::define(KeyRecord::Kind kind, std::string_view name, std::string_view help) {
  KeyRecord& record = record_->children.emplace_back();
  record.kind = kind;
  record.name = name;
  record.path = path(name);
  record.help = help;
  record.stage = record_->stage;
  record.is_described = record_->is_described;
  record.given = record_->given != nullptr ? record_->given->find(name) : nullptr;
  return record;
}

std::vector<KeyTable> KeyTable::define_rows(std::string_view name, std::size_t default_count,
                                            std::size_t most, std::string_view help) {
  KeyRecord& record = define(KeyRecord::Kind::rows, name, help);
  if (record.is_described) record.allowed = fmt::format("a list of up to {} tables", most);
  const CaseValue* list = record.given;
  const auto is_table = [](const CaseValue& item) { return item.type == CaseValue::Type::table; };
  if (list != nullptr &&
      (list->type != CaseValue::Type::list || !std::ranges::all_of(list->items, is_table))) {
    refuse(name, "this is not a list of tables", fmt::format("write [ {{ ... }}, {{ ... }} ]: {}", help));
    return {};
  }
  const std::size_t count = list != nullptr ? list->items.size() : default_count;
  if (count > most) {
    refuse(name, fmt::format("the list has {} items, and the limit is {}", count, most), "give fewer");
    return {};
  }
  std::vector<KeyTable> tables;
  for (std::size_t index = 0; index < count; ++index) {
    KeyRecord& row = record.children.emplace_back();
    row.path = fmt::format("{}[{}]", record.path, index);
    row.stage = record.stage;
    row.is_described = record.is_described;
    row.given = list != nullptr ? &list->items[index] : nullptr;
    tables.emplace_back(row, *faults_);
  }
  return tables;
}

}  // namespace endorange
