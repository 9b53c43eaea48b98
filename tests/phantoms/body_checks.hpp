#pragma once

#include <fmt/format.h>

#include <string>

#include "endorange/phantoms/body.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

inline constexpr Box usual_region{{-0.06, -0.06, -0.08}, {0.06, 0.06, 0.09}};

/// Each slab's tissue and bottom in mm, such as "air 0 skin_dry -2 muscle -inf".
inline std::string path_through(const Body& body, double x_mm, double y_mm) {
  std::string text;
  for (const Slab& slab : body.column(x_mm * millimetre, y_mm * millimetre)) {
    text += fmt::format("{}{} {:g}", text.empty() ? "" : " ", body.tissues().at(slab.tissue).name,
                        slab.bottom_m / millimetre);
  }
  return text;
}

inline std::string tissue_names(const Body& body) {
  std::string text;
  for (const Tissue& tissue : body.tissues()) text += (text.empty() ? "" : " ") + tissue.name;
  return text;
}

/// Why the body is refused; nothing if it is not.
inline std::vector<Fault> faults_of_body(const BodySettings& settings, const Box& region = usual_region) {
  try {
    std::ignore = make_body(settings, {}, region);
  } catch (const InputError& error) {
    return error.faults();
  }
  return {};
}

inline std::string fault_places(const std::vector<Fault>& faults) {
  std::string text;
  for (const Fault& fault : faults) text += (text.empty() ? "" : " ") + fault.place;
  return text;
}

}  // namespace endorange
