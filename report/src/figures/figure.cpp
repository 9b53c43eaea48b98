#include "endorange/report/figure.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cerrno>
#include <system_error>

#include "endorange/report/report_checks.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

/// Runs gnuplot in `dir`, without a shell or the user's start-up file. Its messages go to standard error.
void run_gnuplot(const std::filesystem::path& dir, std::vector<std::string> words) {
  std::string program = "gnuplot";
  std::string without_start_up_file = "--default-settings";
  std::vector<char*> arguments{program.data(), without_start_up_file.data()};
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::string utf8_locale = "LC_ALL=C.UTF-8";  // In the C locale of a batch job, each figure gives a warning.
  std::vector<char*> environment{utf8_locale.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("LC_ALL=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, dir.c_str());
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::runtime_error(
        fmt::format("gnuplot, which draws the report's figures, cannot be started: {}\n"
                    "  fix: install it (gnuplot-nox on Debian and Ubuntu), or run `endorange simulate` here "
                    "and report elsewhere",
                    std::generic_category().message(error)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0)
    throw std::runtime_error(fmt::format("gnuplot failed in {}, for the reason above", dir.string()));
}

/// Without the XML prolog and gnuplot's tool tips, and with `prefix` on every id.
std::string svg_for_page(std::string_view file_text, const std::string& prefix) {
  constexpr std::string_view tip_end = "</title>";
  std::string svg;
  std::string_view rest = file_text.substr(file_text.find("<svg"));
  for (auto tip = rest.find("<title>"); tip != std::string_view::npos; tip = rest.find("<title>")) {
    svg += rest.substr(0, tip);
    rest.remove_prefix(rest.find(tip_end, tip) + tip_end.size());
  }
  svg += rest;
  for (const std::string lead : {" id=\"", " id='", "href=\"#", "href='#", "url(#"}) {
    boost::algorithm::replace_all(svg, lead, lead + prefix);
  }
  return svg;
}

}  // namespace

std::string plain_file_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  std::string plain(name.substr(0, longest));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return plain;
}

Figure::Figure(std::string_view name, int width_px, int height_px)
    : name_(plain_file_name(name)),
      width_px_(width_px),
      height_px_(height_px),
      script_(fmt::format(R"(# To draw it again, run `gnuplot {0}.gp` in this folder.
set encoding utf8
set terminal svg size {1},{2} dynamic noenhanced font 'Helvetica,13' background 'white'
set output '{0}.svg'
set datafile separator ','
set key autotitle columnheader Left reverse samplen 2.5
set border 3 linecolor '#444444'
set tics nomirror out scale 0.6
set xtics offset 0,0.4
set ytics offset 0.6,0
set xlabel offset 0,0.9
set ylabel offset 1,0
)",
                          name_, width_px, height_px)) {}

std::string Figure::data(std::string_view part, std::string rows) {
  data_.push_back({fmt::format("{}.{}.csv", name_, plain_file_name(part)), std::move(rows)});
  return gnuplot_text(data_.back().name);
}

void Figure::plot(const std::vector<std::string>& curves) {
  add_commands(fmt::format("plot {}", fmt::join(curves, ", \\\n     ")));
  constexpr double px_per_inch = 125;  // A panel is then as wide as a journal's column.
  add_commands(
      fmt::format("set terminal pdfcairo size {:g},{:g} noenhanced font 'Helvetica,11' linewidth 0.8 "
                  "pointscale 0.7\nset output '{}.pdf'\nreplot",
                  width_px_ / px_per_inch, height_px_ / px_per_inch, name_));
}

std::vector<std::string> Figure::draw(std::span<const Figure> figures, const std::filesystem::path& dir) {
  constexpr std::uintmax_t max_svg_bytes = 100'000'000;
  // Starting gnuplot takes longer than most figures do, so each start draws several.
  constexpr std::size_t batch_size = 10;
  std::filesystem::create_directories(dir);
  std::vector<std::string> svgs(figures.size());
  parallel_for((figures.size() + batch_size - 1) / batch_size, [&](std::size_t batch) {
    const std::size_t first = batch * batch_size, end = std::min(first + batch_size, figures.size());
    std::vector<std::string> arguments;
    for (const Figure& figure : figures.subspan(first, end - first)) {
      for (const DataFile& file : figure.data_) write_file(dir / file.name, file.text);
      write_file(dir / (figure.name_ + ".gp"), figure.script_);
      arguments.insert(arguments.end(), {figure.name_ + ".gp", "-e", "unset output; reset"});
    }
    run_gnuplot(dir, std::move(arguments));
    for (std::size_t i = first; i < end; ++i) {
      const std::string& name = figures[i].name_;
      svgs[i] = svg_for_page(read_file(dir / (name + ".svg"), max_svg_bytes), name + "-");
    }
  });
  return svgs;
}

std::string gnuplot_text(std::string_view text) {
  // Between single quotes only a quote or the end of the line means anything to gnuplot.
  std::string inside = boost::algorithm::replace_all_copy(std::string(text), "'", "’");
  std::ranges::replace_if(
      inside, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return fmt::format("'{}'", inside);
}

std::string curve_style(std::size_t position) {
  // Okabe and Ito's colours, which all kinds of colour vision tell apart.
  constexpr std::array<const char*, most_curves> styles{
      "linecolor '#0072B2' dashtype solid",  "linecolor '#D55E00' dashtype (7,3)",
      "linecolor '#009E73' dashtype (2,2)",  "linecolor '#CC79A7' dashtype (8,2,2,2)",
      "linecolor '#E69F00' dashtype (12,4)", "linecolor '#56B4E9' dashtype (8,2,2,2,2,2)"};
  return styles.at(position % styles.size());
}

Figure chart(std::string_view name, std::string_view x_label, std::string_view y_label, int height_px) {
  Figure figure(name, panel_width_px, height_px);
  figure.add_commands("set grid linetype 1 linecolor '#e4e4e4' linewidth 0.6\nset format xy '%.8g'");
  figure.add_commands(
      fmt::format("set xlabel {}\nset ylabel {}", gnuplot_text(x_label), gnuplot_text(y_label)));
  return figure;
}

void check_gnuplot() { run_gnuplot("/", {"--version"}); }

}  // namespace endorange
