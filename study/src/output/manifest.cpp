#include "output/manifest.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "endorange/support/files.hpp"

namespace endorange {
namespace {

constexpr int manifest_format_version = 1;

}  // namespace

std::optional<Manifest> read_manifest(const std::filesystem::path& dir) {
  if (!std::filesystem::is_regular_file(dir / manifest_name)) return std::nullopt;
  try {
    const auto json = nlohmann::ordered_json::parse(std::ifstream(dir / manifest_name));
    if (json.at("format_version") != manifest_format_version) return std::nullopt;
    Manifest manifest{json.at("version"), json.at("case"), {}};
    for (const auto& run : json.at("runs"))
      manifest.runs.push_back({run.at("depth_m"), run.at("fingerprint")});
    return manifest;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void write_manifest(const std::filesystem::path& dir, const Manifest& manifest) {
  auto runs = nlohmann::ordered_json::array();
  for (const PlannedRun& run : manifest.runs) {
    runs.push_back({{"file", run.file_name()}, {"depth_m", run.depth_m}, {"fingerprint", run.fingerprint}});
  }
  const nlohmann::ordered_json json{{"format_version", manifest_format_version},
                                    {"version", manifest.version},
                                    {"runs", runs},
                                    {"case", manifest.case_text}};
  write_file(dir / manifest_name, json.dump(2) + "\n");
}

}  // namespace endorange
