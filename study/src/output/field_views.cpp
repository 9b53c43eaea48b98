#include "output/field_views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/hdf5.hpp"
#include "endorange/support/output_files.hpp"

namespace endorange {
namespace {

constexpr std::string_view view_mark = "<!-- endorange writes this file anew from ";

std::string mark_of(const PlannedFile& file) {
  return fmt::format("{}run {} -->", view_mark, file.fingerprint());
}

/// The names of runs, monitors and frames have only letters, digits and . _ - +, so none needs escaping.
class XdmfView {
 public:
  XdmfView(const Hdf5File& file, const PlannedFile& planned, const std::string& name)
      : file_(file), planned_(planned), name_(name), group_("/fields/" + name) {}

  [[nodiscard]] std::string text() const {
    const std::vector<std::string> frames = file_.read_texts(group_, "frames");
    std::string grids;
    if (file_.has(group_ + "/time_s")) {
      const std::vector<double> times_s = file_.read<double>(group_ + "/time_s").values;
      for (std::size_t n = 0; n < frames.size(); ++n)
        grids += grid(fmt::format("    <Time Value=\"{:.15g}\"/>\n{}", times_s[n] / nanosecond,
                                  arrays_of(frames[n], "")));
      grids = fmt::format(
          "  <Grid Name=\"{}\" GridType=\"Collection\" CollectionType=\"Temporal\">\n{}  </Grid>\n", name_,
          grids);
    } else {
      std::string arrays;
      for (const std::string& frame : frames) arrays += arrays_of(frame, "_" + frame);
      grids = grid(arrays);
    }
    return fmt::format(
        "<?xml version=\"1.0\"?>\n{}\n<Xdmf Version=\"2.0\">\n<Domain>\n{}</Domain>\n</Xdmf>\n",
        mark_of(planned_), grids);
  }

 private:
  [[nodiscard]] std::string data_item(const std::string& dataset, std::string_view type, int bytes) const {
    const std::string path = group_ + "/" + dataset;
    return fmt::format(
        "      <DataItem Format=\"HDF\" NumberType=\"{}\" Precision=\"{}\" "
        "Dimensions=\"{}\">../{}:{}</DataItem>\n",
        type, bytes, fmt::join(file_.shape_of(path), " "), planned_.path().string(), path);
  }

  [[nodiscard]] std::string array(const std::string& name, const std::string& dataset,
                                  std::string_view type = "Float") const {
    return fmt::format(
        "    <Attribute Name=\"{}\" Center=\"Cell\" AttributeType=\"{}\">\n{}    </Attribute>\n", name,
        file_.shape_of(group_ + "/" + dataset).size() == 3 ? "Scalar" : "Vector",
        data_item(dataset, type, 4));
  }

  [[nodiscard]] std::string arrays_of(const std::string& frame, const std::string& suffix) const {
    std::string arrays;
    for (const std::string& quantity : file_.read_texts(group_, "quantities"))
      arrays += array(quantity + suffix, fmt::format("{}/{}", frame, quantity));
    return arrays;
  }

  [[nodiscard]] std::string grid(std::string content) const {
    content += array("tissue", "tissue", "Int");
    for (const std::string& constant : file_.read_texts(group_, "constants"))
      content += array(constant, constant);
    std::vector<std::size_t> nodes = file_.shape_of(group_ + "/tissue");
    for (std::size_t& count : nodes) ++count;
    return fmt::format(
        "  <Grid Name=\"{}\" GridType=\"Uniform\">\n    <Topology TopologyType=\"3DRectMesh\" "
        "Dimensions=\"{}\"/>\n"
        "    <Geometry GeometryType=\"VXVYVZ\">\n{}{}{}    </Geometry>\n{}  </Grid>\n",
        name_, fmt::join(nodes, " "), data_item("x_m", "Float", 8), data_item("y_m", "Float", 8),
        data_item("z_m", "Float", 8), content);
  }

  const Hdf5File& file_;
  const PlannedFile& planned_;
  std::string name_;
  std::string group_;
};

std::string second_line_of(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::string line;
  std::getline(std::getline(stream, line), line);
  return line;
}

}  // namespace

void write_field_views(const std::filesystem::path& dir, const PlannedFile& file) {
  const Hdf5File run(dir / file.path(), Hdf5File::Mode::read);
  if (!run.has("fields")) return;
  OutputFiles(dir).write(output_kind::views, [&](const std::filesystem::path& staging) {
    for (const std::string& name : run.members("/fields")) {
      const std::string view = fmt::format("fields/{}.{}.xdmf", file.path().stem().string(), name);
      if (second_line_of(dir / view) == mark_of(file)) continue;
      create_directories(staging / "fields");
      write_file(staging / view, XdmfView(run, file, name).text());
    }
  });
}

void refresh_field_views(const std::filesystem::path& dir, const RunPlan& files, bool case_has_volumes) {
  std::set<std::string> marks;
  for (const PlannedFile& file : files) {
    if (!case_has_volumes) break;
    marks.insert(mark_of(file));
    if (exists(dir / file.path())) write_field_views(dir, file);
  }
  OutputFiles(dir).clear(output_kind::views, [&](const std::filesystem::path& view) {
    if (!marks.contains(second_line_of(dir / view))) std::filesystem::remove(dir / view);
  });
}

}  // namespace endorange
