#pragma once

#include <filesystem>

#include "endorange/nlos/classifier.hpp"
#include "endorange/nlos/link_reader.hpp"

namespace endorange {

struct SavedClassifier {
  ClassifierModel model;
  RadioSettings radio;  ///< With which its training table was read.
  Classifier classifier{model};
};

void write_classifier_file(const std::filesystem::path& file, const ClassifierModel& model,
                           const RadioSettings& radio);

[[nodiscard]] bool holds_classifier(const std::filesystem::path& file);

/// Throws InputError if the file is no classifier, is damaged, or is of a later format.
[[nodiscard]] SavedClassifier read_classifier_file(const std::filesystem::path& file);

[[noreturn]] void throw_damaged_classifier(const std::filesystem::path& file, const std::string& cause);

}  // namespace endorange
