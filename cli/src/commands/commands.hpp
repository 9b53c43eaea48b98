#pragma once

// One function and one file for each topic.

#include "commands/command_line.hpp"

namespace endorange {

void add_case_commands(CommandLine& line);
void add_study_commands(CommandLine& line);
void add_check_command(CommandLine& line);
void add_cluster_commands(CommandLine& line);
void add_model_commands(CommandLine& line);
void add_fit_command(CommandLine& line);
void add_classify_commands(CommandLine& line);
void add_phantom_command(CommandLine& line);
void add_tissue_command(CommandLine& line);
void add_bench_command(CommandLine& line);

}  // namespace endorange
