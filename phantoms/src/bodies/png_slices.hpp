#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "endorange/support/volume.hpp"

struct zip;

namespace endorange {

/// A zip of greyscale pictures as AustinMan and AustinWoman come: one for each slice, named by its height in
/// mm, with cubic voxels. Rows run from the body's right to its left, and columns from back to front.
/// Whatever is wrong with the file is an InputError at `place`.
class PngSlices {
 public:
  PngSlices(std::filesystem::path file, std::string place);

  [[nodiscard]] int spacing_mm() const { return spacing_mm_; }

  /// Slices count from 0 at the feet, whether or not the zip has them all.
  [[nodiscard]] VoxelRange slices() const { return {0, slice_at(entries_.rbegin()->first)}; }
  [[nodiscard]] int height_mm(int slice) const { return entries_.begin()->first + slice * spacing_mm_; }
  [[nodiscard]] int slice_at(int height) const { return (height - entries_.begin()->first) / spacing_mm_; }

  /// One whole picture, as a volume one voxel high.
  [[nodiscard]] LabelVolume read_slice(int slice) const;

  /// Decodes only `wanted` slices, and keeps only `rows`. Each picture must have the size of `model`.
  [[nodiscard]] LabelVolume read_block(VoxelRange rows, VoxelRange wanted, const LabelVolume& model) const;

 private:
  void list_entries();
  void require_slices(VoxelRange wanted) const;
  [[nodiscard]] std::string entry_name(int slice) const;
  [[nodiscard]] std::string entry_bytes(int slice) const;
  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;

  std::filesystem::path file_;
  std::string place_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<int, std::uint64_t> entries_;  ///< Position in the zip, by height in mm.
  int spacing_mm_ = 0;
};

}  // namespace endorange
