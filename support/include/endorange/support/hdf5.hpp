#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace endorange {

/// Numbers in row-major order. A single number has no dimensions.
template <class Number>
struct Hdf5Array {
  std::vector<std::size_t> shape;
  std::vector<Number> values;
};

/// Owns an HDF5 identifier of any kind. Throws std::runtime_error, naming `subject`, if it is not valid.
class Hdf5Handle {
 public:
  Hdf5Handle(std::int64_t id, const std::string& subject);
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Hdf5Handle();
  [[nodiscard]] std::int64_t id() const { return id_; }

 private:
  std::int64_t id_;
};

/// An HDF5 file whose structure and numbers carry checksums. Datasets hold float, double or std::uint16_t,
/// and attributes double, std::int64_t or text. Every failure is a std::runtime_error that says what could
/// not be done, and why: a std::system_error if the cause is not in the file. HDF5 serves one thread at a
/// time, so another thread waits until this is destroyed.
class Hdf5File {
 public:
  enum class Mode { read, create, add };

  Hdf5File(const std::filesystem::path& file, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  /// A written file is whole only if this returns.
  void close();

  /// Creates the groups on the way to `dataset`. `unit`, unless empty, becomes its attribute "unit".
  template <class Number>
  void write(const std::string& dataset, const Hdf5Array<Number>& array, const std::string& unit);
  /// The same in parts: each slab is `slab_size` indices of the first dimension, or what is left of them.
  template <class Number>
  void create(const std::string& dataset, const std::vector<std::size_t>& shape, std::size_t slab_size,
              const std::string& unit);
  template <class Number>
  void write_slab(const std::string& dataset, std::size_t first, std::span<const Number> values);

  [[nodiscard]] std::vector<std::size_t> shape_of(const std::string& dataset) const;
  template <class Number>
  [[nodiscard]] Hdf5Array<Number> read(const std::string& dataset) const;
  template <class Number>
  [[nodiscard]] std::vector<Number> read_shaped(const std::string& dataset,
                                                const std::vector<std::size_t>& shape) const {
    Hdf5Array<Number> array = read<Number>(dataset);
    if (array.shape != shape) throw std::runtime_error(dataset + " has the wrong shape");
    return std::move(array.values);
  }

  /// Attributes of the group or dataset `object`. One value is stored as a scalar.
  template <class Number>
  void write_numbers(const std::string& object, const std::string& name, std::span<const Number> values);
  void write_texts(const std::string& object, const std::string& name, std::span<const std::string> texts);

  /// Fills `values`, which must be as many as the attribute has.
  template <class Number>
  void read_numbers(const std::string& object, const std::string& name, std::span<Number> values) const;
  [[nodiscard]] std::vector<std::string> read_texts(const std::string& object, const std::string& name) const;

  /// The group that would hold `object` must exist.
  [[nodiscard]] bool has(const std::string& object) const;
  [[nodiscard]] bool has_attribute(const std::string& object, const std::string& name) const;
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;

  /// For reading other programs' files through the library itself.
  [[nodiscard]] std::int64_t id() const { return id_; }

 private:
  std::unique_lock<std::recursive_mutex> turn_;
  std::int64_t id_ = -1;
};

/// Whether a file that Hdf5File wrote is as long as its own header says. Takes microseconds, checks nothing
/// else, and may be called from many threads.
[[nodiscard]] bool has_full_hdf5_length(const std::filesystem::path& file);

}  // namespace endorange
