#include "endorange/study/progress_display.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

namespace endorange {
namespace {

std::string progress_line(const Progress& progress) {
  std::string line = progress.activity;
  if (progress.fraction) line = fmt::format("{:3.0f} %  {}", std::floor(100 * *progress.fraction), line);
  if (progress.cell_updates_per_s)
    line += fmt::format(", {:.0f} Mcells/s", *progress.cell_updates_per_s / 1e6);
  if (progress.seconds_left) line += fmt::format(", {} left", duration_text(*progress.seconds_left));
  return line;
}

/// A line that wraps could not be overwritten.
std::size_t usable_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1U
                                                                         : std::string::npos;
}

}  // namespace

std::string duration_text(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

ProgressDisplay::ProgressDisplay(Write write, bool is_terminal)
    : write_(std::move(write)), terminal_(is_terminal) {}

Observer ProgressDisplay::observer() {
  return {.progress = [this](const Progress& progress) { show(progress); },
          .note =
              [this](const std::string& text) {
                erase_line();
                write_(text + "\n");
              }};
}

void ProgressDisplay::show(const Progress& progress) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  const bool is_due = !last_shown_ || now - *last_shown_ >= (terminal_ ? 200ms : 10s);
  if (!is_due && progress.activity == activity_) return;
  last_shown_ = now;
  activity_ = progress.activity;
  if (terminal_) {
    write_("\r" + progress_line(progress).substr(0, usable_columns()) + "\x1b[K");
    line_shown_ = true;
  } else {
    write_(progress_line(progress) + "\n");
  }
}

void ProgressDisplay::erase_line() {
  if (line_shown_) write_("\r\x1b[K");
  line_shown_ = false;
}

}  // namespace endorange
