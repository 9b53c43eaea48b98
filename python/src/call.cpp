#include "call.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <future>
#include <mutex>
#include <system_error>
#include <variant>

#include "endorange/study/progress_display.hpp"
#include "endorange/support/cancellation.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/threads.hpp"

namespace endorange {
namespace {

/// Progress, or a note.
using Event = std::variant<Progress, std::string>;

/// Carries events from the work's threads to Python's, so that the work never waits for the GIL.
class EventQueue {
 public:
  [[nodiscard]] Observer observer() {
    return {.progress = [this](const Progress& progress) { add(progress); },
            .note = [this](const std::string& text) { add(text); }};
  }

  [[nodiscard]] std::vector<Event> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(events_, {});
  }

 private:
  void add(Event event) {
    const std::scoped_lock lock(mutex_);
    const auto* next = std::get_if<Progress>(&event);
    const auto* last = events_.empty() ? nullptr : std::get_if<Progress>(&events_.back());
    if (next != nullptr && last != nullptr && next->activity == last->activity) events_.pop_back();
    events_.push_back(std::move(event));
  }

  std::mutex mutex_;
  std::vector<Event> events_;
};

/// Shows events as the command does if `progress` is true. Otherwise notes are logged, and progress goes to
/// `progress` if that is a function.
class Audience {
 public:
  explicit Audience(py::object progress) : progress_(std::move(progress)) {
    if (PyCallable_Check(progress_.ptr()) != 0 || !py::bool_(progress_) || stream_.is_none()) return;
    display_.emplace([this](const std::string& text) { unwritten_ += text; },
                     py::bool_(stream_.attr("isatty")()));
  }

  void tell(const std::vector<Event>& events) {
    for (const Event& event : events) std::visit([this](const auto& one) { pass_on(one); }, event);
    write();
  }

  void finish() {
    display_.reset();
    write();
  }

 private:
  void pass_on(const Progress& progress) {
    if (display_) return display_->observer().progress(progress);
    if (PyCallable_Check(progress_.ptr()) == 0) return;
    progress_(py::module_::import("endorange._types")
                  .attr("Progress")(python_text(progress.activity), progress.fraction, progress.seconds_left,
                                    progress.cell_updates_per_s));
  }

  void pass_on(const std::string& note) {
    if (display_) return display_->observer().note(note);
    py::module_::import("logging").attr("getLogger")("endorange").attr("info")(python_text(note));
  }

  void write() {
    if (unwritten_.empty()) return;
    stream_.attr("write")(python_text(std::exchange(unwritten_, {})));
    stream_.attr("flush")();
  }

  py::object progress_;
  py::object stream_ = py::module_::import("sys").attr("stderr");
  std::string unwritten_;
  std::optional<ProgressDisplay> display_;
};

void follow(const std::future<void>& outcome, EventQueue& events, Audience& audience) {
  for (bool has_ended = false; !has_ended;) {
    {
      const py::gil_scoped_release released;
      has_ended = outcome.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
    }
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    audience.tell(events.take());
  }
}

void raise_in_python(const py::object& error) { PyErr_SetObject(py::type::of(error).ptr(), error.ptr()); }

}  // namespace

py::object Call::pop(const char* name) { return keywords_.attr("pop")(name, py::none()); }

py::list Call::as_items(const py::object& value) {
  if (value.is_none()) return py::list();
  const bool is_text = py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value);
  return py::isinstance<py::iterable>(value) && !is_text ? py::list(value) : py::list(py::make_tuple(value));
}

void Call::refuse(const char* name, py::handle value, const char* wanted) {
  const auto shown = py::module_::import("reprlib").attr("repr")(value).cast<std::string>();
  throw InputError(name, fmt::format("{} cannot be used here", shown), fmt::format("give {}", wanted));
}

py::object Call::parsed_json(const std::string& json) {
  return py::module_::import("json").attr("loads")(python_text(json));
}

void Call::run(const std::function<void(const Observer&)>& work) {
  std::optional<int> threads;
  take("threads", threads);
  if (threads && (*threads < 1 || *threads > max_threads)) {
    throw InputError("threads", fmt::format("{} is out of range", *threads),
                     fmt::format("give 1 to {}", max_threads));
  }
  Audience audience(keywords_.attr("pop")("progress", true));
  if (!keywords_.empty()) {
    throw py::type_error(
        fmt::format("unexpected keyword argument '{}'", keywords_.begin()->first.cast<std::string>()));
  }

  EventQueue events;
  CancelFlag cancel = false;
  // OpenMP's team ends with this thread, so a process that forks later inherits no broken one.
  std::future<void> outcome = std::async(std::launch::async, [&] {
    const CancelScope scope(&cancel);
    omp_set_num_threads(threads ? *threads : default_thread_count());
    work(events.observer());
  });
  try {
    follow(outcome, events, audience);
  } catch (const std::exception&) {
    cancel = true;
    {
      const py::gil_scoped_release released;
      outcome.wait();
    }
    audience.finish();
    throw;
  }
  audience.finish();
  outcome.get();
}

py::str python_text(const std::string& text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void translate_errors() {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      const py::module_ types = py::module_::import("endorange._types");
      py::list faults;
      for (const Fault& fault : error.faults()) {
        faults.append(types.attr("Fault")(python_text(fault.place), python_text(fault.problem),
                                          python_text(fault.remedy)));
      }
      raise_in_python(types.attr("InputError")(python_text(error.what()), faults));
    } catch (const std::system_error& error) {
      raise_in_python(py::handle(PyExc_OSError)(error.code().value(), python_text(error.what())));
    }
  });
}

}  // namespace endorange
