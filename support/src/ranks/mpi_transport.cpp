// The only file that knows of MPI.

#include "ranks/transport.hpp"

#ifdef ENDORANGE_MPI

#include <mpi.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>

#include "endorange/support/backoff.hpp"
#include "endorange/support/launch.hpp"

namespace endorange {
namespace {

/// MPI counts in `int`.
constexpr std::size_t longest_message_bytes = std::size_t{1} << 30U;

/// MPI_Init takes a while, and ends the process under an srun that offers it no interface.
bool is_one_of_several_ranks() {
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  const bool are_several = launched_tasks().count > 1;
  if (is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMI_SIZE")) return are_several;
  // PMIx itself has no variable for the count.
  return is_set("PMIX_RANK") && (are_several || !is_set("SLURM_STEP_NUM_TASKS"));
}

/// MPI_Wait would spin for as long as another rank works.
void wait_without_spinning(MPI_Request& request) {
  int done = 0;
  for (const Backoff backoff; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) backoff.pause();
}

template <class Byte, class Start>
void start_in_pieces(std::span<Byte> bytes, std::vector<MPI_Request>& requests, const Start& start) {
  for (std::size_t at = 0; at < bytes.size(); at += longest_message_bytes) {
    start(&bytes[at], static_cast<int>(std::min(longest_message_bytes, bytes.size() - at)),
          &requests.emplace_back());
  }
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.count);
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &place_.on_this_machine);
    // If OpenMP has bound this thread to one place, the process's cores are those of all places.
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    for (int place = 0; place < omp_get_num_places(); ++place) {
      std::vector<int> ids(omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, ids.data());
      for (const int id : ids) CPU_SET(id, &cores);
    }
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
    place_.cores_on_this_machine = CPU_COUNT(&cores);
    MPI_Comm_free(&machine);
    // Handlers run last in, first out, so this one comes before the library takes itself down.
    std::atexit([] { MPI_Finalize(); });
  }

  [[nodiscard]] Place place() const override { return place_; }

  [[nodiscard]] std::vector<std::string> gather(const std::string& mine) override {
    const int own_size = static_cast<int>(mine.size());
    std::vector<int> sizes(place_.count), starts{0};
    MPI_Request request{};
    MPI_Iallgather(&own_size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
    wait_without_spinning(request);
    for (const int size : sizes) starts.push_back(starts.back() + size);
    std::string joined(starts.back(), '\0');
    if (!joined.empty()) {
      MPI_Allgatherv(mine.data(), own_size, MPI_BYTE, joined.data(), sizes.data(), starts.data(), MPI_BYTE,
                     MPI_COMM_WORLD);
    }
    std::vector<std::string> all(place_.count);
    for (int rank = 0; rank < place_.count; ++rank) all[rank] = joined.substr(starts[rank], sizes[rank]);
    return all;
  }

  // These two follow an agreement, so all ranks are here, and MPI's own quick waiting is the best.
  void merge(std::span<std::byte> bytes) override {
    std::vector<MPI_Request> requests;
    start_in_pieces(bytes, requests, [](std::byte* data, int size, MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, data, size, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD, request);
    });
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void swap_borders(const Ranks::Border& below, const Ranks::Border& above) override {
    std::vector<MPI_Request> requests;
    const auto start_swap = [&](const Ranks::Border& border, int neighbour) {
      start_in_pieces(border.incoming, requests, [&](std::byte* data, int size, MPI_Request* request) {
        MPI_Irecv(data, size, MPI_BYTE, neighbour, 0, MPI_COMM_WORLD, request);
      });
      start_in_pieces(border.outgoing, requests, [&](const std::byte* data, int size, MPI_Request* request) {
        MPI_Isend(data, size, MPI_BYTE, neighbour, 0, MPI_COMM_WORLD, request);
      });
    };
    start_swap(below, place_.rank - 1);
    start_swap(above, place_.rank + 1);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

 private:
  Place place_;
};

}  // namespace

bool Ranks::has_mpi() { return true; }

std::unique_ptr<Transport> connect_to_other_ranks() {
  if (!is_one_of_several_ranks()) return nullptr;
  return std::make_unique<MpiTransport>();
}

}  // namespace endorange

#else

bool endorange::Ranks::has_mpi() { return false; }

std::unique_ptr<endorange::Transport> endorange::connect_to_other_ranks() { return nullptr; }

#endif
