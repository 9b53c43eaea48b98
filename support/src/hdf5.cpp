#include "endorange/support/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace endorange {
namespace {

constexpr std::size_t max_dataset_values = 1'000'000'000;

std::recursive_mutex hdf5_turns;

/// The innermost cause on HDF5's error stack.
struct Hdf5Failure {
  Hdf5Failure() {
    const auto note = [](unsigned depth, const H5E_error2_t* error, void* failure) -> herr_t {
      if (depth == 0) static_cast<Hdf5Failure*>(failure)->take(*error);
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, this);
  }

  void take(const H5E_error2_t& error) {
    if (error.desc != nullptr) cause = error.desc;
    constexpr std::string_view lead = "errno = ";
    if (const std::size_t found = cause.find(lead); found != std::string::npos)
      system_error = std::atoi(&cause[found + lead.size()]);
    if (error.min_num == H5E_NOSPACE || error.min_num == H5E_CANTALLOC) system_error = ENOMEM;
  }

  std::string cause;
  int system_error = 0;
};

/// Passes on an identifier or status, or throws.
template <class Result>
Result hdf5_checked(Result result, const std::string& subject) {
  if (result >= 0) return result;
  const Hdf5Failure failure;
  const std::string failed = "HDF5 failed at " + subject;
  if (failure.system_error != 0)
    throw std::system_error(failure.system_error, std::generic_category(), failed);
  throw std::runtime_error(fmt::format("{}: {}", failed, failure.cause));
}

template <class Number>
hid_t hdf5_type() {
  if constexpr (std::is_same_v<Number, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<Number, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<Number, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<Number, std::uint16_t>) return H5T_NATIVE_UINT16;
}

Hdf5Handle hdf5_text_type() {
  Hdf5Handle type(H5Tcopy(H5T_C_S1), "a string type");
  H5Tset_size(type.id(), H5T_VARIABLE);
  H5Tset_cset(type.id(), H5T_CSET_UTF8);
  return type;
}

/// Checksums need chunks. These hold `slab_size` whole rows; there are none if that is 0.
Hdf5Handle checksummed_layout(std::vector<hsize_t> chunk, std::size_t slab_size) {
  Hdf5Handle layout(H5Pcreate(H5P_DATASET_CREATE), "a dataset's layout");
  if (slab_size == 0) return layout;
  chunk[0] = slab_size;
  hdf5_checked(H5Pset_chunk(layout.id(), static_cast<int>(chunk.size()), chunk.data()), "a dataset's chunks");
  hdf5_checked(H5Pset_fletcher32(layout.id()), "a dataset's checksum");
  return layout;
}

void write_attribute(hid_t file, const std::string& object, const std::string& name, hid_t type,
                     hsize_t count, const void* values) {
  const Hdf5Handle space(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr), name);
  const Hdf5Handle attribute(H5Acreate_by_name(file, object.c_str(), name.c_str(), type, space.id(),
                                               H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                             name);
  if (count > 0) hdf5_checked(H5Awrite(attribute.id(), type, values), name);
}

Hdf5Handle open_attribute(hid_t file, const std::string& object, const std::string& name) {
  return {H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), name};
}

std::vector<hsize_t> hdf5_sizes(const Hdf5Handle& space, const std::string& subject) {
  std::vector<hsize_t> sizes(hdf5_checked(H5Sget_simple_extent_ndims(space.id()), subject));
  H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr);
  return sizes;
}

std::size_t element_count(const Hdf5Handle& space, const std::string& subject) {
  return static_cast<std::size_t>(hdf5_checked(H5Sget_simple_extent_npoints(space.id()), subject));
}

}  // namespace

Hdf5Handle::Hdf5Handle(std::int64_t id, const std::string& subject) : id_(hdf5_checked(id, subject)) {}

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

Hdf5File::Hdf5File(const std::filesystem::path& file, Mode mode) : turn_(hdf5_turns) {
  H5dont_atexit();  // HDF5's own clean-up crashes on a file that a full disk kept from closing.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS), file.string());
  // Files are never changed in place, and cluster file systems often have no locks.
  H5Pset_file_locking(access.id(), false, true);
  if (mode == Mode::read) {
    id_ = H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id());
    if (id_ < 0 && Hdf5Failure().system_error == 0) {
      // HDF5 refuses a file that this process has open with other flags, as h5py's are, unless the driver
      // differs. This one does not pass on the system's errors, so it comes second.
      H5Pset_fapl_stdio(access.id());
      id_ = H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id());
    }
    hdf5_checked(id_, "opening the file");
    return;
  }
  H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18,
                       H5F_LIBVER_V18);  // The oldest with checksummed structure.
  id_ = hdf5_checked(mode == Mode::add ? H5Fopen(file.c_str(), H5F_ACC_RDWR, access.id())
                                       : H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access.id()),
                     "creating the file");
}

Hdf5File::~Hdf5File() {
  if (id_ >= 0) H5Fclose(id_);
}

void Hdf5File::close() { hdf5_checked(H5Fclose(std::exchange(id_, -1)), "closing the file"); }

template <class Number>
void Hdf5File::create(const std::string& dataset, const std::vector<std::size_t>& shape,
                      std::size_t slab_size, const std::string& unit) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  const Hdf5Handle space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), dataset);
  const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE), dataset);
  H5Pset_create_intermediate_group(links.id(), 1);
  const Hdf5Handle data(H5Dcreate2(id_, dataset.c_str(), hdf5_type<Number>(), space.id(), links.id(),
                                   checksummed_layout(sizes, slab_size).id(), H5P_DEFAULT),
                        dataset);
  if (!unit.empty()) write_texts(dataset, "unit", {&unit, 1});
}

template <class Number>
void Hdf5File::write_slab(const std::string& dataset, std::size_t first, std::span<const Number> values) {
  if (values.empty()) return;
  const Hdf5Handle data(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT), dataset);
  const Hdf5Handle space(H5Dget_space(data.id()), dataset);
  std::vector<hsize_t> sizes = hdf5_sizes(space, dataset), start(sizes.size());
  if (!sizes.empty()) {
    start[0] = first;
    sizes[0] = values.size() / (element_count(space, dataset) / sizes[0]);
    hdf5_checked(
        H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr),
        dataset);
  }
  const Hdf5Handle slab(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), dataset);
  hdf5_checked(H5Dwrite(data.id(), hdf5_type<Number>(), slab.id(), space.id(), H5P_DEFAULT, values.data()),
               dataset);
  hdf5_checked(H5Dflush(data.id()), dataset);
}

template <class Number>
void Hdf5File::write(const std::string& dataset, const Hdf5Array<Number>& array, const std::string& unit) {
  constexpr std::size_t values_per_chunk = 1U << 18U;
  const std::size_t count = array.values.size();
  if (std::reduce(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies()) != count) {
    throw std::runtime_error(dataset + " has not as many values as its shape says");
  }
  const std::size_t chunks = (count + values_per_chunk - 1) / values_per_chunk;
  create<Number>(dataset, array.shape,
                 array.shape.empty() || count == 0 ? 0 : (array.shape[0] + chunks - 1) / chunks, unit);
  write_slab<Number>(dataset, 0, array.values);
}

std::vector<std::size_t> Hdf5File::shape_of(const std::string& dataset) const {
  const Hdf5Handle data(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT), dataset);
  const std::vector<hsize_t> sizes = hdf5_sizes({H5Dget_space(data.id()), dataset}, dataset);
  return {sizes.begin(), sizes.end()};
}

template <class Number>
Hdf5Array<Number> Hdf5File::read(const std::string& dataset) const {
  const Hdf5Handle data(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT), dataset);
  const Hdf5Handle space(H5Dget_space(data.id()), dataset);
  const std::vector<hsize_t> shape = hdf5_sizes(space, dataset);
  if (const std::size_t count = element_count(space, dataset); count > max_dataset_values) {
    throw std::runtime_error(
        fmt::format("{} has {} values, and the limit is {}", dataset, count, max_dataset_values));
  }
  Hdf5Array<Number> array{{shape.begin(), shape.end()}, std::vector<Number>(element_count(space, dataset))};
  hdf5_checked(H5Dread(data.id(), hdf5_type<Number>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, array.values.data()),
               dataset);
  return array;
}

template <class Number>
void Hdf5File::write_numbers(const std::string& object, const std::string& name,
                             std::span<const Number> values) {
  write_attribute(id_, object, name, hdf5_type<Number>(), values.size(), values.data());
}

void Hdf5File::write_texts(const std::string& object, const std::string& name,
                           std::span<const std::string> texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
  write_attribute(id_, object, name, hdf5_text_type().id(), pointers.size(), pointers.data());
}

template <class Number>
void Hdf5File::read_numbers(const std::string& object, const std::string& name,
                            std::span<Number> values) const {
  const Hdf5Handle attribute = open_attribute(id_, object, name);
  if (element_count({H5Aget_space(attribute.id()), name}, name) != values.size()) {
    throw std::runtime_error(fmt::format("the attribute {} has not {} values", name, values.size()));
  }
  hdf5_checked(H5Aread(attribute.id(), hdf5_type<Number>(), values.data()), name);
}

std::vector<std::string> Hdf5File::read_texts(const std::string& object, const std::string& name) const {
  const Hdf5Handle attribute = open_attribute(id_, object, name);
  std::vector<char*> pointers(element_count({H5Aget_space(attribute.id()), name}, name));
  if (!pointers.empty()) hdf5_checked(H5Aread(attribute.id(), hdf5_text_type().id(), pointers.data()), name);
  std::vector<std::string> texts;
  for (char* text : pointers) {
    texts.emplace_back(text != nullptr ? text : "");
    H5free_memory(text);
  }
  return texts;
}

bool Hdf5File::has(const std::string& object) const {
  return hdf5_checked(H5Lexists(id_, object.c_str(), H5P_DEFAULT), object) > 0;
}

bool Hdf5File::has_attribute(const std::string& object, const std::string& name) const {
  return hdf5_checked(H5Aexists_by_name(id_, object.c_str(), name.c_str(), H5P_DEFAULT), name) > 0;
}

std::vector<std::string> Hdf5File::members(const std::string& group) const {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  hdf5_checked(
      H5Literate_by_name(id_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names, H5P_DEFAULT),
      group);
  return names;
}

bool has_full_hdf5_length(const std::filesystem::path& file) {
  constexpr std::size_t end_address_at = 28;  // In version 2 of the superblock; little-endian.
  std::array<char, end_address_at + 8> head{};
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(head.data(), head.size()) ||
      !std::string_view(head.data(), 9).ends_with("HDF\r\n\x1a\n\2")) {
    return false;
  }
  std::uint64_t end = 0;
  for (std::size_t byte = head.size(); byte-- > end_address_at;) {
    end = end << 8U | static_cast<unsigned char>(head[byte]);
  }
  return static_cast<std::uint64_t>(stream.seekg(0, std::ios::end).tellg()) >= end;
}

template void Hdf5File::write(const std::string&, const Hdf5Array<float>&, const std::string&);
template void Hdf5File::write(const std::string&, const Hdf5Array<double>&, const std::string&);
template void Hdf5File::write(const std::string&, const Hdf5Array<std::uint16_t>&, const std::string&);
template void Hdf5File::create<float>(const std::string&, const std::vector<std::size_t>&, std::size_t,
                                      const std::string&);
template void Hdf5File::write_slab(const std::string&, std::size_t, std::span<const float>);
template void Hdf5File::create<std::uint16_t>(const std::string&, const std::vector<std::size_t>&,
                                              std::size_t, const std::string&);
template void Hdf5File::write_slab(const std::string&, std::size_t, std::span<const std::uint16_t>);
template Hdf5Array<float> Hdf5File::read(const std::string&) const;
template Hdf5Array<double> Hdf5File::read(const std::string&) const;
template Hdf5Array<std::uint16_t> Hdf5File::read(const std::string&) const;
template void Hdf5File::write_numbers(const std::string&, const std::string&, std::span<const double>);
template void Hdf5File::write_numbers(const std::string&, const std::string&, std::span<const std::int64_t>);
template void Hdf5File::read_numbers(const std::string&, const std::string&, std::span<double>) const;
template void Hdf5File::read_numbers(const std::string&, const std::string&, std::span<std::int64_t>) const;

}  // namespace endorange
