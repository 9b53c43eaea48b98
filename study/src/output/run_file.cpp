#include "endorange/study/run_file.hpp"

#include "endorange/study/case.hpp"
#include "endorange/study/radio_stage.hpp"
#include "endorange/support/hdf5.hpp"

namespace endorange {

ScatteringSweep stored_sweep(const std::filesystem::path& file) {
  const Run run = read_run_file(file);
  if (run.traces.ports.empty()) {
    throw InputError(file.string(), "a point dipole has no port", "simulate another implant.antenna");
  }
  const std::string case_text = Hdf5File(file, Hdf5File::Mode::read).read_texts("/", "case").at(0);
  const FrequencyGrid frequencies =
      port_frequencies(parse_case(case_text, file, {}, {}, any_key).settings.fields.pulse);
  return run.links.empty() ? implant_sweep(run, frequencies) : link_sweep(run, frequencies);
}

}  // namespace endorange
