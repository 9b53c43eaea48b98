#pragma once

#include "commands/command_line.hpp"
#include "endorange/study/stages.hpp"

namespace endorange {

inline void add_device_option(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "cpu; cuda, for all GPUs of the machine; or cuda:N")
      ->type_name("NAME")
      ->capture_default_str();
}

/// Adds CASE, --set, -o, --checkpoint-interval and --device.
inline CLI::App& with_case_and_output(CLI::App& command, StudyRequest& study) {
  with_case(command, study.case_file, study.overrides);
  command.add_option("-o,--output", study.dir, "The folder for the results")->type_name("DIR")->required();
  command
      .add_option("--checkpoint-interval", study.work.checkpoint_interval_s,
                  "Seconds between a run's checkpoints")
      ->type_name("S")
      ->check(CLI::Range(1e-3, 1e9).description(""))
      ->check(
          [](const std::string& text) { return std::isnan(std::atof(text.c_str())) ? "not a number" : ""; })
      ->capture_default_str();
  add_device_option(command, study.work.device);
  return command;
}

}  // namespace endorange
