#pragma once

#include <functional>
#include <optional>
#include <string>

namespace endorange {

struct Progress {
  std::string activity;              ///< Such as "depth 44 mm (3 of 11)".
  std::optional<double> fraction{};  ///< Of the whole stage.
  std::optional<double> seconds_left{};
  std::optional<double> cell_updates_per_s{};
};

/// How a front follows a study. Calls come from one thread at a time.
struct Observer {
  std::function<void(const Progress&)> progress = [](const Progress& /*unused*/) {};
  /// Something done that the user should know of, such as a run reused or a file moved.
  std::function<void(const std::string&)> note = [](const std::string& /*unused*/) {};
};

}  // namespace endorange
