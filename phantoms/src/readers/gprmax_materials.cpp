#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/label_names.hpp"

namespace endorange {
namespace {

bool is_material_line(const std::string& line) {
  return line.find('#') < line.find(':') && bare_letters(line.substr(0, line.find(':'))) == "material";
}

/// The words of a gprMax command, without its own name; NaN for those that are not numbers.
std::vector<double> command_numbers(const std::vector<std::string>& words) {
  std::vector<double> numbers;
  for (std::size_t word = 1; word < words.size(); ++word) {
    numbers.push_back(number_in(words[word]).value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return numbers;
}

bool is_passive(const Tissue& material) {
  const auto within = [](double value, double least) { return value >= least && value <= 1e9; };
  return within(material.eps_inf, 1) && within(material.conductivity_s_per_m, 0) &&
         std::ranges::all_of(material.terms, [&](const ColeColeTerm& term) {
           return within(term.delta_eps, 0) && within(term.tau_s, 1e-18);
         });
}

}  // namespace

LabelNames gprmax_materials(const std::filesystem::path& file, const std::string& text) {
  const std::vector<std::string> lines = words_of(text, "\r\n");
  if (std::ranges::none_of(lines, is_material_line)) return {};
  LabelNames found{.are_materials = true};
  std::multimap<std::string, std::int64_t> labels_by_name;
  for (const std::string& line : lines) {
    const std::vector<std::string> words = words_of(line, " \t:");
    if (words.empty() || !words[0].starts_with('#') || words[0].starts_with("##")) continue;
    const std::string command = bare_letters(words[0]);
    const std::vector<double> numbers = command_numbers(words);
    const auto refuse = [&](const char* form) {
      refuse_file(file, fmt::format("the line {} is not a gprMax command", shown_text(line)),
                  fmt::format("write it as {}, with decimal points", form));
    };
    if (command == "material") {
      if (words.size() != 6 || std::isnan(numbers[0] + numbers[1] + numbers[2] + numbers[3])) {
        refuse("#material: permittivity conductivity 1 0 name");
      }
      const auto label = std::ssize(found.names);
      labels_by_name.emplace(words[5], label);
      found.names[label] = printable(words[5].substr(0, words[5].find('{')));
      if (numbers[2] == 1 && numbers[3] == 0)
        found.materials[label] = {found.names[label], numbers[0], numbers[1]};
    } else if (command.starts_with("adddispersion")) {
      const bool is_debye = command.ends_with("debye");
      if (is_debye && (numbers.empty() ||
                       !(numbers[0] >= 1 && 2 * numbers[0] + 2 <= static_cast<double>(numbers.size())))) {
        refuse("#add_dispersion_debye: poles, a permittivity and a time for each, name");
      }
      for (std::size_t word = 1; word < words.size(); ++word) {
        const auto named = labels_by_name.find(words[word]);
        if (!std::isnan(numbers[word - 1]) || named == labels_by_name.end()) continue;
        if (!is_debye) found.materials.erase(named->second);
        for (int pole = 0; found.materials.contains(named->second) && pole < numbers[0]; ++pole) {
          found.materials[named->second].terms.push_back({numbers[2 * pole + 1], numbers[2 * pole + 2]});
        }
      }
    }
  }
  std::erase_if(found.materials, [](const auto& material) { return !is_passive(material.second); });
  return found;
}

}  // namespace endorange
