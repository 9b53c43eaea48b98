#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <memory>
#include <set>
#include <utility>

#include "case/body_hooks.hpp"
#include "endorange/phantoms/voxel_survey.hpp"

namespace endorange {
namespace {

bool has_tissue(const BodyContents& contents, const std::string& name) {
  return std::ranges::any_of(contents.tissues,
                             [&](const std::string& own) { return boost::algorithm::iequals(own, name); });
}

/// Reads the body's file once, and only if a key's fate depends on it.
class ContentsOfFile {
 public:
  explicit ContentsOfFile(const FieldSettings& fields) : body_(fields.body), own_(fields.own_tissues) {}

  /// False if the file has faults, which planning reports.
  bool lacks(const std::function<bool(const BodyContents&)>& has) {
    try {
      if (!std::exchange(is_read_, true)) contents_ = contents_of(body_, own_);
    } catch (const InputError&) {
      return false;
    }
    return contents_ && !has(*contents_);
  }

 private:
  BodySettings body_;
  std::vector<Tissue> own_;
  bool is_read_ = false;
  std::optional<BodyContents> contents_;
};

void mark_keys_that_file_lacks(KeyTable& root, const FieldSettings& fields) {
  const auto file = std::make_shared<ContentsOfFile>(fields);
  const auto without = [&file](const std::function<bool(const BodyContents&)>& has) {
    return [file, has] { return file->lacks(has); };
  };
  for (const Tissue& tissue : fields.own_tissues) {
    root.idle({"tissues." + tissue.name},
              {"no part of the body is of this tissue",
               "give it the name of one that `endorange phantom` lists, or use it in body.mapping",
               without([name = tissue.name](const BodyContents& body) { return has_tissue(body, name); })});
  }
  root.idle({"body.fat_tissue"}, {"no part of the body is fat", "give some label fat in body.mapping",
                                  without(&BodyContents::has_fat)});
  root.idle({"body.fat_below_hu", "body.bone_above_hu"},
            {"body.file holds labels", "give a CT", without(&BodyContents::is_ct)});
  root.idle({"body.wall_muscle_mm", "body.wall_fat_mm", "body.allow_bare_organs"},
            {"a CT shows the body's own wall", "give the organ labels as body.file",
             without([](const BodyContents& body) { return !body.is_ct; })});
  if (!std::get<VoxelSettings>(fields.body).organ_labels) {
    root.idle({"body.dataset"},
              {"body.file has no datasets", "give an HDF5 file", without(&BodyContents::has_datasets)});
  }
}

}  // namespace

void mark_keys_that_body_lacks(KeyTable& root, const FieldSettings& fields) {
  if (std::holds_alternative<VoxelSettings>(fields.body)) return mark_keys_that_file_lacks(root, fields);
  if (!root.given("tissues")) return;
  const BodyContents contents = contents_of(fields.body, fields.own_tissues);
  std::set<std::string> names(contents.tissues.begin(), contents.tissues.end());
  names.erase("air");
  const Idleness unused{fmt::format("the body has only {}", fmt::join(names, ", ")),
                        "use this tissue in [body], or give it one of those names"};
  for (const Tissue& tissue : fields.own_tissues) {
    if (!has_tissue(contents, tissue.name)) root.idle({"tissues." + tissue.name}, unused);
  }
}

}  // namespace endorange
