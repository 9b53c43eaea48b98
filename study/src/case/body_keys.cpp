#include "case/keys.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

void define_kind_keys(KeyTable& table, LayerSettings& body) {
  constexpr std::size_t max_layers = 100;
  table.rows("layers", body.layers, max_layers, "from the skin inwards; the last has no thickness",
             [](KeyTable& row, Layer& layer) {
               row.required_key("tissue", layer.tissue, format::Text{}, "as `endorange tissue` lists them");
               row.key("thickness_mm", layer.thickness_m,
                       format::Number{.unit = millimetre, .high = 1000, .above_low = true}, "");
             });
}

void define_kind_keys(KeyTable& /*table*/, TorsoSettings& /*body*/) {}

void define_kind_keys(KeyTable& table, VoxelSettings& body) {
  const format::Whole index{.low = 0, .high = 100'000};
  table.required_key("file", body.file, format::File{}, "the body's voxel file");
  table.key("slice", body.slice, index, "the slice in which the implant lies");
  table.key("row", body.row, index, "the row along which it enters from the front");
}

}  // namespace

void define_body_keys(KeyTable& root, FieldSettings& fields) {
  enum class Kind { layers, torso, voxels };
  const format::Choice<Kind> kinds{
      {"layers", Kind::layers}, {"torso", Kind::torso}, {"voxels", Kind::voxels}};
  KeyTable table = root.table("body", Stage::simulate);
  Kind kind{};
  if (!table.required_key("kind", kind, kinds, "flat layers, the built-in torso, or voxels from a file")) {
    table.skip_other_keys();
    return;
  }
  if (kind == Kind::torso) fields.body = TorsoSettings{};
  if (kind == Kind::voxels) fields.body = VoxelSettings{};
  std::visit([&](auto& body) { define_kind_keys(table, body); }, fields.body);
}

}  // namespace endorange
