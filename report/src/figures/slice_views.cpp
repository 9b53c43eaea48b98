#include "endorange/report/slice_views.hpp"

#include <set>

#include "endorange/support/files.hpp"
#include "figures/slice_image.hpp"

namespace endorange {
namespace {

Figure view_figure(const SliceView& view, const MaterialColours& colours) {
  constexpr std::size_t names_in_a_column = 22;
  const auto more_columns = static_cast<int>(materials_in(view.slice).size() / names_in_a_column);
  Figure figure(view.name, 780 + 190 * more_columns, 560);
  const std::vector<std::string> curves = add_slice_image(figure, view, colours);
  figure.add_commands("set title " + gnuplot_text(view.title));
  figure.plot(curves);
  return figure;
}

}  // namespace

std::filesystem::path write_slice_views(std::span<const SliceView> views, const std::filesystem::path& dir) {
  std::set<std::string> materials;
  for (const SliceView& view : views) materials.merge(materials_in(view.slice));
  const MaterialColours colours = material_colours(materials);
  std::string page =
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Slices of the body</title>\n"
      "<style>svg { display: block; max-width: 60rem; margin: 1rem auto } image { image-rendering: pixelated "
      "}</style>\n";
  std::vector<Figure> figures;
  figures.reserve(views.size());
  for (const SliceView& view : views) figures.push_back(view_figure(view, colours));
  for (const std::string& svg : Figure::draw(figures, dir / "figures")) page += svg;
  std::filesystem::path file = dir / "slices.html";
  write_file(file, page + "</html>\n");
  return file;
}

}  // namespace endorange
