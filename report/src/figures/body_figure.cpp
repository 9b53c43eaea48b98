#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "endorange/support/constants.hpp"
#include "figures/figure.hpp"

namespace endorange {
namespace {

struct TissueColour {
  std::string_view name_start;  ///< The first tissue whose name starts so gets it.
  std::string_view colour;
};

/// From Paul Tol's schemes for colour-blind readers, apart from air and the antenna.
constexpr std::array<TissueColour, 11> usual_colours{{{"air", "#FFFFFF"},
                                                      {"metal", "#000000"},
                                                      {"insulation", "#44BB99"},
                                                      {"skin", "#997700"},
                                                      {"fat", "#EEDD88"},
                                                      {"muscle", "#CC6677"},
                                                      {"bone", "#DDDDDD"},
                                                      {"cartilage", "#77AADD"},
                                                      {"lung", "#CCEEFF"},
                                                      {"heart", "#FFAABB"},
                                                      {"blood", "#882255"}}};
constexpr std::array<std::string_view, 12> spare_colours{"#888888", "#332288", "#117733", "#EE8866",
                                                         "#AA4499", "#BBCC33", "#225555", "#CCDDAA",
                                                         "#663333", "#0077BB", "#FFCCCC", "#666633"};

/// For each material that the slice shows, by its position among the slice's names.
std::map<std::uint16_t, std::string_view> slice_colours(const BodySlice& slice) {
  std::map<std::uint16_t, std::string_view> colours;
  for (const std::uint16_t pixel : slice.pixels) colours.try_emplace(pixel);
  std::vector<TissueColour> unused(usual_colours.begin(), usual_colours.end());
  std::size_t spares_used = 0;
  for (auto& [material, colour] : colours) {
    const std::string& name = slice.names.at(material);
    const auto usual = std::ranges::find_if(
        unused, [&](const TissueColour& each) { return name.starts_with(each.name_start); });
    if (usual == unused.end()) {
      colour = spare_colours.at(spares_used++ % spare_colours.size());
    } else {
      colour = usual->colour;
      unused.erase(usual);
    }
  }
  return colours;
}

std::string slice_rows(const BodySlice& slice) {
  std::string rows;
  for (std::size_t pixel = 0; pixel < slice.pixels.size(); ++pixel) {
    rows += fmt::format("{}{}", slice.pixels[pixel], (pixel + 1) % slice.columns == 0 ? '\n' : ',');
  }
  return rows;
}

std::string position_rows(const std::vector<Vec3>& positions_m) {
  std::string rows = "x_mm,y_mm,z_mm\n";
  for (const Vec3& at : positions_m) {
    rows += fmt::format("{:g},{:g},{:g}\n", at[0] / millimetre, at[1] / millimetre, at[2] / millimetre);
  }
  return rows;
}

std::vector<Vec3> metal_positions_m(const BodySlice& slice) {
  std::vector<Vec3> positions_m;
  auto pixel = slice.pixels.begin();
  for (int row = 0; row < slice.rows; ++row) {
    for (int column = 0; column < slice.columns; ++column, ++pixel) {
      if (slice.names.at(*pixel) != "metal") continue;
      positions_m.push_back(
          {slice.left_m + (column + 0.5) * slice.pixel_m, 0, slice.bottom_m + (row + 0.5) * slice.pixel_m});
    }
  }
  return positions_m;
}

/// Wide enough for the slice and every receiver.
std::string slice_axes(const SetUpView& set_up) {
  constexpr double margin_m = 3 * millimetre;
  const BodySlice& slice = set_up.slice;
  Box view{{slice.left_m, 0, slice.bottom_m},
           {slice.left_m + slice.columns * slice.pixel_m, 0, slice.bottom_m + slice.rows * slice.pixel_m}};
  for (const Vec3& at : set_up.receiver_positions_m) {
    for (const std::size_t axis : {0, 2}) {
      view.low_m.at(axis) = std::min(view.low_m.at(axis), at.at(axis) - margin_m);
      view.high_m.at(axis) = std::max(view.high_m.at(axis), at.at(axis) + margin_m);
    }
  }
  return fmt::format(R"(set size ratio -1
set xlabel 'x (mm)'
set ylabel 'z, from the skin (mm)'
set xrange [{:g}:{:g}]
set yrange [{:g}:{:g}])",
                     view.low_m[0] / millimetre, view.high_m[0] / millimetre, view.low_m[2] / millimetre,
                     view.high_m[2] / millimetre);
}

}  // namespace

Figure body_figure(const SetUpView& set_up, std::string_view name) {
  const BodySlice& slice = set_up.slice;
  Figure figure(name, 720, 500);
  const double pixel_mm = slice.pixel_m / millimetre;
  std::vector<std::string> curves{
      fmt::format("{} matrix using ({:g}+($1+0.5)*{:g}):({:g}+($2+0.5)*{:g}):3 with image notitle",
                  figure.data("materials", slice_rows(slice)), slice.left_m / millimetre, pixel_mm,
                  slice.bottom_m / millimetre, pixel_mm),
      fmt::format(
          "{} skip 1 using 1:3 with points pointtype 7 pointsize 0.2 linecolor '#0072B2' title 'receivers'",
          figure.data("receivers", position_rows(set_up.receiver_positions_m))),
      figure.data("implants", position_rows(set_up.implant_positions_m)) +
          " skip 1 using 1:3 with points pointtype 7 pointsize 0.5 linecolor 'white'",
      "'' skip 1 using 1:3 with points pointtype 6 pointsize 0.5 linecolor 'black' title 'implant "
      "positions'"};
  // A sheet of metal is one pixel thick, and would vanish when the image is scaled down.
  if (const std::vector<Vec3> metal_m = metal_positions_m(slice); !metal_m.empty()) {
    curves.push_back(figure.data("metal", position_rows(metal_m)) +
                     " skip 1 using 1:3 with points pointtype 5 pointsize 0.08 linecolor 'black'");
  }
  std::vector<std::string> palette;
  for (const auto& [material, colour] : slice_colours(slice)) {
    palette.push_back(fmt::format("{0} '{2}', {1} '{2}'", material - 0.5, material + 0.5, colour));
    curves.push_back(fmt::format("keyentry with boxes fillcolor '{}' title {}", colour,
                                 gnuplot_text(slice.names.at(material))));
  }
  const auto [first, last] = std::ranges::minmax(slice.pixels);
  figure.add_commands(fmt::format("set palette defined ({})\nset cbrange [{}:{}]\nunset colorbox",
                                  fmt::join(palette, ", "), first - 0.5, last + 0.5));
  figure.add_commands("set style fill solid border linecolor '#444444'");
  figure.add_commands("set key noautotitle outside right top spacing 1.15 width 1\nset border 15");
  figure.add_commands(slice_axes(set_up));
  figure.plot(curves);
  return figure;
}

}  // namespace endorange
