#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/report/report.hpp"

namespace endorange {

/// A gnuplot script and the data that it reads.
class Figure {
 public:
  /// `name` becomes the files' name, with anything but letters and digits replaced.
  Figure(std::string_view name, int width_px, int height_px);

  /// Keeps `rows` as a CSV file beside the script, and returns its name in gnuplot's quotes.
  [[nodiscard]] std::string data(std::string_view part, std::string rows);
  void add_commands(std::string_view commands) { script_.append(commands).push_back('\n'); }
  void plot(const std::vector<std::string>& curves);

  /// Writes the data, NAME.gp and NAME.svg into `dir`. Returns the SVG in a form that can stand in a page
  /// beside other figures.
  [[nodiscard]] std::string draw(const std::filesystem::path& dir) const;

 private:
  struct DataFile {
    std::string name;
    std::string text;
  };
  std::string name_;
  std::string script_;
  std::vector<DataFile> data_;
};

/// `text` as a gnuplot string in which nothing is run or replaced.
[[nodiscard]] std::string gnuplot_text(std::string_view text);

/// Colour and dashes of the nth curve: it can be told from the others in grey too.
[[nodiscard]] std::string curve_style(std::size_t position);

[[nodiscard]] Figure body_figure(const SetUpView& set_up);
[[nodiscard]] Figure rmse_figure(const StudyReport& report, const std::string& protocol);
[[nodiscard]] Figure comparison_figure(const StudyReport& report, const std::string& protocol);
[[nodiscard]] Figure fits_figure(const ErrorStatistics& statistics);

}  // namespace endorange
