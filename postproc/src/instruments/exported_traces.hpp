#pragma once

// From blocks of numbers to channels. Everything here throws InputError.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "endorange/postproc/recording.hpp"
#include "instruments/number_blocks.hpp"

namespace endorange {

/// An axis without a unit that goes beyond this is in hertz.
inline constexpr double least_sweep_hz = 1e6;

/// A column of measured values.
struct ExportedTrace {
  const NumberBlock* block = nullptr;
  const ExportedColumn* values = nullptr;
  const ExportedColumn* axis = nullptr;     ///< The nearest times or frequencies to its left, if any.
  const ExportedColumn* counter = nullptr;  ///< The samples' numbers, if the block has them.
};

/// In the order of the channels' numbers.
[[nodiscard]] std::vector<TimedChannel> oscilloscope_channels(std::vector<ExportedTrace> traces);

/// The transmissions from the implant's port, in the order of the other ports.
[[nodiscard]] std::vector<SweptChannel> analyser_channels(const std::vector<ExportedTrace>& traces);

/// An oscilloscope's or a network analyser's text export.
[[nodiscard]] std::vector<LabChannel> read_instrument_table(const std::filesystem::path& file);

/// The times must be many, and rise evenly. `place` gives that of a sample.
[[nodiscard]] double even_interval_s(const std::vector<double>& times_s,
                                     const std::function<std::string(std::size_t)>& place);

}  // namespace endorange
