#include "commands/classifier_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/version.hpp"

namespace endorange {
namespace {

constexpr int classifier_format_version = 1;
constexpr std::uintmax_t max_classifier_bytes = 2'000'000'000;

}  // namespace

void write_classifier_file(const std::filesystem::path& file, const ClassifierModel& model,
                           const RadioSettings& radio) {
  nlohmann::ordered_json json;
  json["format_version"] = classifier_format_version;
  json["version"] = program_version();
  json["classifier"] = name_of(model.kind);
  json["features"] = model.features;
  json["registers"] = radio.registers;
  json["prf_mhz"] = radio.prf_mhz;
  for (const auto& [name, values] : model.arrays) json["arrays"][name] = values;
  const std::string text = json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  if (text.size() > max_classifier_bytes) {
    throw InputError(
        file.string(),
        fmt::format("the model needs {} bytes, and the limit is {}", text.size(), max_classifier_bytes),
        "train fewer trees, or on fewer rows");
  }
  create_directories(absolute(file).parent_path());
  write_file(file, text);
}

bool holds_classifier(const std::filesystem::path& file) {
  try {
    static_cast<void>(read_classifier_file(file));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void throw_damaged_classifier(const std::filesystem::path& file, const std::string& cause) {
  throw InputError(file.string(), "this is not a saved classifier, or it is damaged: " + cause,
                   "give a file that `endorange classify train` wrote");
}

SavedClassifier read_classifier_file(const std::filesystem::path& file) {
  const auto json = nlohmann::ordered_json::parse(read_file(file, max_classifier_bytes), nullptr, false);
  if (json.is_discarded()) throw_damaged_classifier(file, "it is not whole JSON");
  try {
    if (const int version = json.at("format_version"); version != classifier_format_version) {
      throw InputError(file.string(),
                       fmt::format("its format_version is {}, and this program reads {}", version,
                                   classifier_format_version),
                       "use the version of endorange that wrote it, or a later one");
    }
    const ClassifierKind kind = classifier_named(json.at("classifier").get<std::string>(), file.string());
    ModelArrays arrays;
    for (const auto& array : json.at("arrays").items()) array.value().get_to(arrays[array.key()]);
    RadioSettings radio{json.at("registers").get<std::vector<std::string>>(), json.at("prf_mhz").get<int>()};
    return {{kind, json.at("features").get<std::vector<std::string>>(), std::move(arrays)}, std::move(radio)};
  } catch (const nlohmann::ordered_json::exception& error) {
    throw_damaged_classifier(file, error.what());
  } catch (const std::invalid_argument& error) {
    throw_damaged_classifier(file, error.what());
  }
}

}  // namespace endorange
