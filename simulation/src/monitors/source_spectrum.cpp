#include "monitors/source_spectrum.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "endorange/postproc/port_spectra.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {

std::vector<SourceDrive> drive_spectrum(const Traces& traces, const FrequencyGrid& frequencies,
                                        double unit_s) {
  std::vector<SourceDrive> drives;
  for (const Complex transform :
       SpectrumSampler(traces.samples(), traces.interval_s, frequencies)(traces.source)) {
    const Complex source = transform / unit_s;
    drives.push_back({source, std::norm(source), std::norm(source)});
  }
  if (traces.ports.empty()) return drives;
  auto drive = drives.begin();
  for (const PortPhasors& port : port_spectra(traces.ports[0], traces.interval_s, frequencies)) {
    drive->accepted = port.accepted_power() / (unit_s * unit_s);
    (drive++)->available = port.available_power() / (unit_s * unit_s);
  }
  return drives;
}

SourceDrive drive_at(const Traces& traces, double frequency_hz, double unit_s) {
  const SourceDrive drive = drive_spectrum(traces, {frequency_hz, 0, 1}, unit_s).front();
  if (drive.accepted > 0) return drive;
  throw std::runtime_error(fmt::format(
      "at {:g} GHz the antenna accepts too little power to measure, so nothing can be given for each watt; "
      "raise solver.decay_db, or match the antenna",
      frequency_hz / gigahertz));
}

}  // namespace endorange
