#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "endorange/simulation/field_settings.hpp"

namespace endorange {

inline constexpr std::size_t max_study_runs = 100'000;

/// Whether runs that differ in this key are ranged apart: it is of [pulse], [receivers] or [solver].
[[nodiscard]] bool is_grouping_key(const std::string& path);

/// One value for each key that a case sweeps or draws. Its depths are its runs.
struct SweepPoint {
  std::optional<std::size_t> member;  ///< Of the population, from 0.
  std::vector<std::string> values;    ///< One for each of ParameterSweep::keys(); text is not in quotes.
  std::string name;                   ///< Such as "member_0007_tilt_deg_10"; fit for a file's name.
  std::string body;                   ///< The same for points in the same body. Empty if all are.
  std::string group;                  ///< The same for the same pulse, receivers and solver. Likewise.
  std::string site;  ///< The same for the same place in the same body. Empty if each has one.
};

/// The ordinary cases that one case stands for: each member of its population at each point of its grid.
/// A case that sweeps nothing but depth and height has one point. All members may be called from many
/// threads.
class ParameterSweep {
 public:
  virtual ~ParameterSweep() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual bool is_population() const = 0;

  /// The paths of the keys that are swept or drawn.
  [[nodiscard]] virtual const std::vector<std::string>& keys() const = 0;

  [[nodiscard]] virtual SweepPoint point(std::size_t index) const = 0;

  /// Throws InputError, with case keys as places, if the point's values do not go together.
  [[nodiscard]] virtual FieldSettings fields(std::size_t index) const = 0;

  /// The point as a case of its own, with every default filled in.
  [[nodiscard]] virtual std::string case_text(std::size_t index) const = 0;

  /// Removes from `paths` the keys that take effect at this point.
  virtual void drop_keys_in_effect(std::size_t index, std::set<std::string>& paths) const = 0;
};

}  // namespace endorange
