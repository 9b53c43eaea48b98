#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "endorange/support/observer.hpp"

namespace endorange {

namespace py = pybind11;

/// One call from Python: its keyword arguments, and its work.
class Call {
 public:
  explicit Call(const py::kwargs& keywords) : keywords_(keywords.attr("copy")()) {}

  /// A keyword that is absent or None leaves `target` as it was. Throws InputError if it does not convert.
  template <class Value>
  Call& take(const char* name, Value& target) {
    if (const py::object value = pop(name); !value.is_none()) target = converted<Value>(name, value);
    return *this;
  }

  /// A single value is a list of one.
  template <class Item>
  Call& take(const char* name, std::vector<Item>& target) {
    for (const py::handle item : as_items(pop(name))) target.push_back(converted<Item>(name, item));
    return *this;
  }

  /// Takes the keywords `threads` and `progress`, and raises TypeError if any other is left. `work` runs on a
  /// thread of its own and must not touch Python, while this thread passes on its progress and looks out for
  /// Ctrl-C. That, or any other exception here, cancels the work and is raised once it has ended.
  void run(const std::function<void(const Observer&)>& work);

  /// The same for work that gives a Printout. Returns the JSON, parsed.
  template <class Work>
  py::object json_of(const Work& work) {
    std::string json;
    run([&](const Observer& observer) { json = work(observer).json; });
    return parsed_json(json);
  }

  [[nodiscard]] static py::object parsed_json(const std::string& json);

 private:
  py::object pop(const char* name);
  static py::list as_items(const py::object& value);
  [[noreturn]] static void refuse(const char* name, py::handle value, const char* wanted);

  template <class Value>
  static Value converted(const char* name, py::handle value) {
    try {
      return value.cast<Value>();
    } catch (const py::cast_error&) {
      refuse(name, value, wanted_for(static_cast<Value*>(nullptr)));
    }
  }
  template <class Value>
  static const char* wanted_for(std::optional<Value>* /*unused*/) {
    return wanted_for(static_cast<Value*>(nullptr));
  }
  template <class Value>
  static const char* wanted_for(Value* /*unused*/) {
    if (std::is_same_v<Value, bool>) return "True or False";
    if (std::is_unsigned_v<Value>) return "a whole number, 0 or more";
    if (std::is_integral_v<Value>) return "a whole number of up to nine digits";
    if (std::is_floating_point_v<Value>) return "a number";
    return std::is_same_v<Value, std::string> ? "a string" : "a path";
  }

  py::dict keywords_;
};

/// Bytes that are not UTF-8, as a file's name may have, are replaced.
[[nodiscard]] py::str python_text(const std::string& text);

/// Makes InputError the package's class of that name, and a failure of the system an OSError.
void translate_errors();

}  // namespace endorange
