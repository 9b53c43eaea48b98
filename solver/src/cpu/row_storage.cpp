#include "cpu/row_storage.hpp"

#include <algorithm>

#include "cpu/media_table.hpp"
#include "endorange/support/parallel.hpp"

namespace endorange {

RowStorage::RowStorage(const Scheme& scheme, const RowKernels& kernels)
    : shape_(scheme.shape()), lanes_(kernels.lanes) {
  context_.blocks = (shape_[0] + lanes_ - 1) / lanes_;
  context_.rows_per_plane = shape_[1] + 2;
  context_.y = &scheme.axis(1);
  context_.z = &scheme.axis(2);
  context_.pole_decay = scheme.pole_decay();
  sample_media(scheme);
  lay_out_x_stretch(scheme.axis(0));
  lay_out_rows(scheme, kernels);
}

float* RowStorage::address(const YeePoint& point) const {
  const int slot = (point.field == Field::e ? e_slot : h_slot)[point.axis];
  const int within_row = (point.cell[0] / lanes_ * field_slots + slot) * lanes_ + point.cell[0] % lanes_;
  return rows_[row_number(point.cell[1], point.cell[2])].fields + within_row;
}

void RowStorage::sample_media(const Scheme& scheme) {
  MediaTable table(lanes_, scheme.poles());
  media_offsets_.resize(shape_[2]);
  std::vector<std::vector<Injection>> injections(shape_[2]);
  parallel_for(media_offsets_.size(), [&](std::size_t k) {
    PlaneCoefficients plane = scheme.plane(static_cast<int>(k));
    media_offsets_[k] = table.add_plane(plane, shape_[0]);
    injections[k] = std::move(plane.injections);
  });
  for (const auto& in_plane : injections) {
    injections_.insert(injections_.end(), in_plane.begin(), in_plane.end());
  }
  table.write_to(media_table_.emplace(table.floats()).data());
  context_.media_table = media_table_->data();
}

// Lanes past the end of the row keep a scale of zero, so their fields stay zero and they act as the wall.
void RowStorage::lay_out_x_stretch(const AxisCoefficients& x) {
  float* const table = x_stretch_.emplace(std::size_t{stretch_slots} * context_.blocks * lanes_).data();
  std::vector<bool> absorbs(context_.blocks);
  for (int i = 0; i < shape_[0]; ++i) {
    int at = i / lanes_ * stretch_slots * lanes_ + i % lanes_;
    for (const Stretch& stretch : {x.for_h[i], x.for_e[i]}) {
      for (const float value : {stretch.scale, stretch.pml_decay, stretch.pml_gain}) {
        table[at] = value;
        at += lanes_;
      }
    }
    if (x.absorbs(i)) absorbs[i / lanes_] = true;
  }
  const auto first_plain = std::find(absorbs.begin(), absorbs.end(), false);
  context_.first_plain_block = static_cast<int>(first_plain - absorbs.begin());
  context_.end_plain_block = static_cast<int>(std::find(first_plain, absorbs.end(), true) - absorbs.begin());
  context_.x_stretch = table;
}

void RowStorage::lay_out_rows(const Scheme& scheme, const RowKernels& kernels) {
  const std::size_t blocks = context_.blocks;
  const std::size_t field_floats = (blocks + 1) * field_slots * lanes_;
  const std::size_t x_pml_blocks = blocks - (context_.end_plain_block - context_.first_plain_block);
  const auto poles_of = [&](int j, int k) {
    return media_offsets_[k][j].empty() ? vacuum_row : scheme.poles();
  };
  const auto floats_of = [&](int j, int k) {
    const std::size_t pml_blocks =
        x_pml_blocks + (context_.y->absorbs(j) ? blocks : 0) + (context_.z->absorbs(k) ? blocks : 0);
    return field_floats + (pml_slots * pml_blocks + 3 * blocks * std::max(poles_of(j, k), 0)) * lanes_;
  };

  std::vector<std::size_t> plane_starts{field_floats};  // After the one row of zeros.
  for (int k = 0; k < shape_[2]; ++k) {
    plane_starts.push_back(plane_starts.back());
    for (int j = 0; j < shape_[1]; ++j) plane_starts.back() += floats_of(j, k);
  }
  float* const state = state_.emplace(plane_starts.back()).data();
  rows_.assign(context_.rows_per_plane * (shape_[2] + 2), Row{.fields = state});

#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < shape_[2]; ++k) {
    float* next = state + plane_starts[k];
    // Touching the pages here spreads them over the threads' memory nodes.
    std::fill(next, state + plane_starts[k + 1], 0.0F);
    for (int j = 0; j < shape_[1]; ++j) {
      rows_[row_number(j, k)] = {
          .fields = next,
          .memory = next + field_floats,
          .media = media_offsets_[k][j].data(),
          .kernel = kernels.choose(poles_of(j, k), context_.y->absorbs(j), context_.z->absorbs(k))};
      next += floats_of(j, k);
    }
  }
}

}  // namespace endorange
