#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "endorange/support/observer.hpp"

namespace endorange {

/// Such as "45 s", "3 min 20 s" or "2 h 5 min".
[[nodiscard]] std::string duration_text(double seconds);

/// Progress for standard error: one line that updates on a terminal, and otherwise a line now and then.
class ProgressDisplay {
 public:
  using Write = std::function<void(const std::string&)>;

  ProgressDisplay(Write write, bool is_terminal);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { erase_line(); }

  /// Valid as long as this object.
  [[nodiscard]] Observer observer();

 private:
  void show(const Progress& progress);
  void erase_line();

  Write write_;
  bool terminal_;
  bool line_shown_ = false;
  std::string activity_;
  std::optional<std::chrono::steady_clock::time_point> last_shown_;
};

}  // namespace endorange
