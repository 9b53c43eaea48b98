#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "endorange/study/printouts.hpp"
#include "endorange/support/observer.hpp"

namespace endorange {

inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

/// What all commands share: parsing, --threads, --json and printing.
class CommandLine {
 public:
  using Action = std::function<Printout(const Observer&)>;

  CommandLine();

  /// `example` is what follows the command's name. A `parent` is a command from group().
  CLI::App& add(const std::string& name, const std::string& purpose, const std::string& example,
                Action action, CLI::App* parent = nullptr);

  /// A command that only holds others.
  CLI::App& group(const std::string& name, const std::string& purpose, const std::string& example);

  /// A place for options' values that lasts as long as the actions do.
  template <class Values>
  Values& keep() {
    auto values = std::make_shared<Values>();
    kept_.push_back(values);
    return *values;
  }

  /// Returns the exit status, unless the command throws.
  int run(int argc, char** argv);

 private:
  void refuse_extras() const;
  void add_common_options(CLI::App& command);

  CLI::App app_{"Simulates a UWB implant in a body and estimates its range.", "endorange"};
  std::map<const CLI::App*, Action> actions_;
  std::vector<std::shared_ptr<void>> kept_;
  int threads_ = 0;
  bool json_ = false;
};

/// Adds --set.
CLI::App& with_overrides(CLI::App& command, std::vector<std::string>& overrides);

/// Adds CASE and --set.
CLI::App& with_case(CLI::App& command, std::filesystem::path& file, std::vector<std::string>& overrides);

}  // namespace endorange
