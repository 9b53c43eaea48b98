#include <fmt/format.h>

#include "bodies/body_kinds.hpp"
#include "bodies/column_body.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

void check_layer_thickness(const Layer& layer, bool is_last, const std::string& place,
                           std::vector<Fault>& faults) {
  if (is_last) {
    if (!layer.thickness_m) return;
    faults.push_back({place, "the last layer has no end, so it takes no thickness",
                      "remove thickness_mm, or add what lies below, such as { tissue = \"air\" }"});
  } else if (!layer.thickness_m) {
    faults.push_back(
        {place, "the layer has no thickness", "add thickness_mm; only the last layer goes without"});
  } else if (!(*layer.thickness_m >= 0 && *layer.thickness_m <= max_layer_thickness_m)) {
    faults.push_back({place, fmt::format("a layer cannot be {:g} mm thick", *layer.thickness_m / millimetre),
                      fmt::format("give 0 to {:g} mm", max_layer_thickness_m / millimetre)});
  }
}

}  // namespace

std::unique_ptr<Body> make_layers(const LayerSettings& settings, std::span<const Tissue> own_tissues) {
  const std::vector<Layer>& layers = settings.layers;
  if (layers.empty() || layers.size() > max_body_layers) {
    throw InputError(
        "body.layers", fmt::format("the body has {} layers", layers.size()),
        fmt::format("give 1 to {}, such as layers = [{{ tissue = \"muscle\" }}]", max_body_layers));
  }
  ColumnSource source{.name = "layers", .palette = {Tissue{.name = "air"}}};
  Column stack{{outside_air, 0}};
  std::vector<Fault> faults;
  for (std::size_t n = 0; n < layers.size(); ++n) {
    const std::string place = fmt::format("body.layers[{}]", n);
    source.palette.push_back(find_tissue_or_report(layers[n].tissue, own_tissues, place + ".tissue", faults));
    const bool vanishes = layers[n].thickness_m == 0.0;
    if (stack.size() == 1 && !vanishes && source.palette.back().name == "air") {
      faults.push_back({place + ".tissue", "the top layer is air, but depths are measured from its surface",
                        "remove it: there is always air above the first layer"});
    }
    check_layer_thickness(layers[n], n + 1 == layers.size(), place + ".thickness_mm", faults);
    if (vanishes) continue;
    stack.push_back({static_cast<TissueIndex>(n + 1),
                     stack.back().bottom_m - layers[n].thickness_m.value_or(-bottomless_m)});
  }
  throw_if_any(std::move(faults));
  for (auto slab = stack.rbegin(); source.palette[slab->tissue].name == "air"; ++slab)
    slab->tissue = outside_air;
  source.column = [&stack](int, int) { return stack; };
  return store_columns(source);
}

}  // namespace endorange
