#include "endorange/support/ranks.hpp"

#include <algorithm>
#include <exception>
#include <new>
#include <thread>

#include "endorange/support/errors.hpp"
#include "endorange/support/launch.hpp"
#include "endorange/support/stop_signals.hpp"
#include "ranks/transport.hpp"

namespace endorange {
namespace {

// An error travels as a letter for its kind and then its text, or its faults' texts, each ended by a null.
constexpr char input_error_mark = 'i', interrupted_mark = 's', memory_mark = 'm', failure_mark = 'f';

std::string pack_error(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    std::string packed(1, input_error_mark);
    for (const Fault& fault : error.faults()) {
      for (const std::string& text : {fault.place, fault.problem, fault.remedy}) {
        packed.append(text, 0, text.find('\0')).push_back('\0');
      }
    }
    return packed;
  } catch (const Interrupted& error) {
    return interrupted_mark + std::string(error.what());
  } catch (const std::bad_alloc&) {
    return {memory_mark};
  } catch (const std::exception& error) {
    return failure_mark + std::string(error.what());
  }
}

[[noreturn]] void throw_packed_error(const std::string& packed) {
  if (packed[0] == memory_mark) throw std::bad_alloc();
  if (packed[0] == interrupted_mark) throw Interrupted(packed.substr(1));
  if (packed[0] == failure_mark) throw std::runtime_error(packed.substr(1));
  std::vector<Fault> faults;
  for (std::size_t at = 1; at < packed.size();) {
    Fault& fault = faults.emplace_back();
    for (std::string* text : {&fault.place, &fault.problem, &fault.remedy}) {
      *text = &packed[at];
      at += text->size() + 1;
    }
  }
  throw InputError(std::move(faults));
}

struct Launch {
  std::unique_ptr<Transport> transport;
  Transport::Place place;
  std::string agreed_error;

  /// Every exchange starts with this, and a rank that has failed calls it once more. So the others hear of
  /// the failure in whichever exchange they come to next.
  Transport& agree(const std::string& own_error = {}) {
    if (agreed_error.empty()) {
      const auto errors = transport->gather(own_error);
      const auto first = std::ranges::find_if_not(errors, &std::string::empty);
      if (first == errors.end()) return *transport;
      agreed_error = *first;
    }
    throw_packed_error(agreed_error);
  }
};

Launch this_launch;

}  // namespace

Ranks Ranks::world() {
  Ranks ranks;
  ranks.rank_ = this_launch.place.rank;
  ranks.count_ = this_launch.place.count;
  return ranks;
}

void Ranks::run(const std::function<void()>& program) {
  this_launch.transport = connect_to_other_ranks();
  if (!this_launch.transport) return program();
  this_launch.place = this_launch.transport->place();
  std::string own_error;
  try {
    program();
  } catch (const std::exception&) {
    own_error = pack_error(std::current_exception());
  }
  this_launch.agree(own_error);
}

int Ranks::on_this_machine() { return this_launch.place.on_this_machine; }

int cores_of_tasks_on_this_machine() {
  const int of_ranks = this_launch.place.cores_on_this_machine;
  return this_launch.place.count > 1 && of_ranks > 0 ? of_ranks
                                                     : static_cast<int>(std::thread::hardware_concurrency());
}

void Ranks::barrier() const {
  if (count_ > 1) this_launch.agree();
}

bool Ranks::any(bool mine) const {
  auto flag = static_cast<std::byte>(mine);
  merge({&flag, 1});
  return flag != std::byte{};
}

std::string Ranks::broadcast(const std::string& mine) const { return gather(is_first() ? mine : "").front(); }

std::vector<std::string> Ranks::gather(const std::string& mine) const {
  return count_ > 1 ? this_launch.agree().gather(mine) : std::vector{mine};
}

void Ranks::merge(std::span<std::byte> bytes) const {
  if (count_ > 1) this_launch.agree().merge(bytes);
}

void Ranks::swap_borders(const Border& below, const Border& above) const {
  if (count_ > 1) this_launch.agree().swap_borders(below, above);
}

}  // namespace endorange
