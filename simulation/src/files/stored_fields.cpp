#include "endorange/simulation/stored_fields.hpp"

#include <fmt/format.h>

#include <system_error>
#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/version.hpp"

namespace endorange {
namespace {

constexpr std::int64_t run_format_version = 2;

}  // namespace

void write_stored_fields(const std::filesystem::path& file, const std::string& case_text,
                         const std::function<void(const Hdf5Archive&)>& write,
                         const std::filesystem::path& begun) {
  try {
    write_atomically(file, [&](const std::filesystem::path& partial) {
      if (!begun.empty()) move_file(begun, partial);
      Hdf5File hdf5(partial, begun.empty() ? Hdf5File::Mode::create : Hdf5File::Mode::add);
      write({hdf5, Hdf5File::Mode::create});
      const std::string version = program_version();
      // A file that has nothing of what version 2 adds stays one of version 1.
      const std::int64_t format =
          hdf5.has("/receivers/direction") || hdf5.has("/radiation") ? run_format_version : 1;
      hdf5.write_numbers<std::int64_t>("/", "format_version", {&format, 1});
      hdf5.write_texts("/", "case", {&case_text, 1});
      hdf5.write_texts("/", "version", {&version, 1});
      hdf5.close();
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", file.string(), error.what()));
  }
}

void read_stored_fields(const std::filesystem::path& file,
                        const std::function<void(const Hdf5Archive&)>& read) {
  const std::string remedy = "simulate the case again with the same output folder; whole runs are reused";
  if (!std::filesystem::exists(file)) throw DamagedRun(file.string(), "this run is missing", remedy);
  try {
    Hdf5File hdf5(file, Hdf5File::Mode::read);
    std::int64_t version = 0;
    hdf5.read_numbers<std::int64_t>("/", "format_version", {&version, 1});
    if (version < 1 || version > run_format_version) {
      throw InputError(file.string(),
                       fmt::format("its format_version is {}, and this program reads 1 to {}", version,
                                   run_format_version),
                       "use the version of endorange that wrote it, or a later one");
    }
    read({hdf5, Hdf5File::Mode::read});
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot read " + file.string());
  } catch (const std::exception& error) {
    throw DamagedRun(file.string(), fmt::format("this is not a whole run file ({})", error.what()), remedy);
  }
}

}  // namespace endorange
