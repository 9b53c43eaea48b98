#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/phantoms/body_settings.hpp"
#include "endorange/phantoms/tissue.hpp"

namespace endorange {

/// The tissues of a case and of a body's file, which may have tens of thousands.
class OwnTissues {
 public:
  OwnTissues() = default;
  explicit OwnTissues(std::span<const Tissue> tissues);

  void add(const Tissue& tissue);

  /// Those whose name differs from this one at most in letter case and punctuation, in the order of adding.
  [[nodiscard]] std::span<const Tissue> spelled_like(std::string_view name) const;

  /// As find_tissue does.
  [[nodiscard]] Tissue find(std::string_view name, std::string_view place) const;

 private:
  std::map<std::string, std::vector<Tissue>> by_letters_;
};

[[nodiscard]] LabelTexts built_in_label_names(BuiltInNames which);

/// The words of a structure's name in lower case, run together, without its side and number:
/// "rib" for "rib_left_7".
[[nodiscard]] std::string structure_key(std::string_view name);

/// The tissue of a structure as AustinMan, TotalSegmentator, IT'IS or IFAC name it, or the tissue of that
/// name: "air", "internal_air", one of `own` or a built-in one. Only letter case and punctuation may differ.
/// Empty if the name is not known.
[[nodiscard]] std::string tissue_of_exact_name(std::string_view name, const OwnTissues& own);

/// For a label's name: the same, but also without its side and number, or by its last word.
/// With `whole_organs`, a hollow organ's label takes in its contents, as TotalSegmentator's do.
[[nodiscard]] std::string tissue_of_structure(std::string_view name, const OwnTissues& own,
                                              bool whole_organs = false);

/// Whether these are TotalSegmentator's names.
[[nodiscard]] bool names_whole_organs(const LabelTexts& names);

}  // namespace endorange
