#include "cluster/sbatch_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <regex>
#include <utility>

#include "endorange/support/errors.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

using SbatchWords = std::vector<std::string>;

/// Left to sbatch, these would give the report job a GPU, or clash with the scripts' own requests.
constexpr std::array<std::pair<const char*, const char*>, 12> sbatch_variables{{
    {"SBATCH_CPUS_PER_GPU", "--cpus-per-gpu"},
    {"SBATCH_GPUS", "--gpus"},
    {"SBATCH_GPUS_PER_NODE", "--gpus-per-node"},
    {"SBATCH_GPUS_PER_TASK", "--gpus-per-task"},
    {"SBATCH_GPU_BIND", "--gpu-bind"},
    {"SBATCH_GPU_FREQ", "--gpu-freq"},
    {"SBATCH_GRES", "--gres"},
    {"SBATCH_GRES_FLAGS", "--gres-flags"},
    {"SBATCH_MEM_PER_CPU", "--mem-per-cpu"},
    {"SBATCH_MEM_PER_GPU", "--mem-per-gpu"},
    {"SBATCH_MEM_PER_NODE", "--mem"},
    {"SBATCH_TRES_PER_TASK", "--tres-per-task"},
}};

bool starts_like(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern), std::regex_constants::match_continuous);
}

bool is_memory_option(const std::string& option) { return starts_like(option, "--mem(=|-per-)"); }
bool is_gres_option(const std::string& option) { return option.starts_with("--gres="); }
bool is_gpu_resource(const std::string& resource) {
  return starts_like(resource, "(gres[:/])?(gpu|mps|shard)($|[:=])");
}
bool is_gpu_request(const std::string& option) { return starts_like(option, "--gpus|--tres-per-task=.*gpu"); }

/// The report is one process on a CPU, and it waits for the array anyway.
bool concerns_only_the_array(const std::string& option) {
  return is_gpu_request(option) ||
         starts_like(option,
                     "--(gpu-|gres-flags|[a-z]+-per-gpu|array|nodes|nodelist|nodefile|ntasks|distribution|"
                     "spread-job|switches|signal|dependency|hold)");
}

void check_sbatch_words(const char* flag, std::span<const std::string> options, std::vector<Fault>& faults) {
  constexpr std::size_t longest = 1000;
  const auto is_special = [](unsigned char letter) {
    return std::iscntrl(letter) != 0 || letter == '"' || letter == '\\';
  };
  for (const std::string& option : options) {
    if (option.starts_with("--") && option.size() > 2 && option.size() <= longest &&
        std::ranges::none_of(option, is_special)) {
      continue;
    }
    faults.push_back({fmt::format("{} {}", flag, printable(option)), "this is not one long option of sbatch",
                      fmt::format("write it like {}=--partition=long, in up to {} letters, without line "
                                  "breaks, \" or \\",
                                  flag, longest)});
  }
}

/// Each job makes the shard of its index, so the indices must leave none out.
int jobs_of_array(const std::string& option) {
  std::smatch range;
  if (std::regex_match(option, range, std::regex(R"(--array=([01])(?:-(\d{1,5}))?(%\d+)?)"))) {
    const int first = std::stoi(range[1]), last = range[2].matched ? std::stoi(range[2]) : first;
    if (last >= first) return last - first + 1;
  }
  throw InputError("--sbatch " + option, "the jobs of this array would leave runs out",
                   "give one range from 0 or 1, such as --array=0-9 or --array=0-9%2, or use --jobs");
}

/// sbatch refuses two ways of asking for memory, so only the last stays.
void add_sbatch_option(SbatchWords& options, const std::string& option) {
  if (is_memory_option(option)) std::erase_if(options, is_memory_option);
  if (is_gres_option(option)) std::erase_if(options, is_gres_option);
  options.push_back(option);
}

/// Removes the option --gres, and returns its list.
SbatchWords take_gres(SbatchWords& options) {
  const auto option = std::ranges::find_if(options, is_gres_option);
  if (option == options.end()) return {};
  SbatchWords resources = words_of(option->substr(option->find('=') + 1), ",");
  options.erase(option);
  std::erase_if(resources, [](const std::string& resource) { return folded(resource) == "none"; });
  return resources;
}

void put_gres(SbatchWords& options, const SbatchWords& resources) {
  if (!resources.empty()) options.push_back(fmt::format("--gres={}", fmt::join(resources, ",")));
}

}  // namespace

SbatchOptions deal_sbatch_options(std::span<const std::string> for_both,
                                  std::span<const std::string> for_report, int gpus) {
  SbatchWords options;
  for (const auto& [variable, option] : sbatch_variables) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') options.push_back(fmt::format("{}={}", option, value));
  }
  options.insert(options.end(), for_both.begin(), for_both.end());
  std::vector<Fault> faults;
  check_sbatch_words("--sbatch", options, faults);
  check_sbatch_words("--report-sbatch", for_report, faults);
  throw_if_any(std::move(faults));

  SbatchOptions dealt;
  for (const std::string& option : options) {
    add_sbatch_option(dealt.array, option);
    if (!concerns_only_the_array(option)) add_sbatch_option(dealt.report, option);
    if (option.starts_with("--array")) dealt.array_jobs = jobs_of_array(option);
  }
  // Sites name their GPUs in many ways, so the user's own request stands alone.
  SbatchWords resources = take_gres(dealt.array);
  if (gpus > 0 && std::ranges::none_of(resources, is_gpu_resource) &&
      std::ranges::none_of(options, is_gpu_request)) {
    resources.push_back(fmt::format("gpu:{}", gpus));
  }
  put_gres(dealt.array, resources);
  resources = take_gres(dealt.report);
  std::erase_if(resources, is_gpu_resource);
  put_gres(dealt.report, resources);
  for (const std::string& option : for_report) add_sbatch_option(dealt.report, option);
  return dealt;
}

bool asks_for_memory(std::span<const std::string> options) {
  return std::ranges::any_of(options, is_memory_option);
}

std::vector<std::string> variables_to_withhold() {
  // They would override what the scripts depend on, or keep sbatch from returning.
  SbatchWords names{"SBATCH_ARRAY_INX", "SBATCH_OUTPUT", "SBATCH_OPEN_MODE", "SBATCH_SIGNAL", "SBATCH_WAIT"};
  for (const auto& [variable, option] : sbatch_variables) names.emplace_back(variable);
  if (std::getenv("SLURM_JOB_ID") == nullptr) return names;
  // These describe the job that submits. Slurm replaces only some, and srun takes the rest for options.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (starts_like(name, "(SLURM|SRUN|PMIX?|OMPI_COMM_WORLD)_") &&
        !starts_like(name, "SLURM_(CONF|CLUSTERS|MPI_TYPE|HINT|JWT|UMASK)|PMIX_MCA_")) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace endorange
