#include "endorange/support/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <initializer_list>
#include <thread>
#include <vector>

#include "endorange/support/threads.hpp"

namespace endorange {
namespace {

/// While this lives, the process has these variables and no others.
class OnlyVariables {
 public:
  OnlyVariables(std::initializer_list<const char*> assignments) {
    entries_.reserve(assignments.size() + 1);
    for (const char* assignment : assignments) entries_.push_back(const_cast<char*>(assignment));
    entries_.push_back(nullptr);
    environ = entries_.data();
  }
  OnlyVariables(const OnlyVariables&) = delete;
  OnlyVariables& operator=(const OnlyVariables&) = delete;
  ~OnlyVariables() { environ = former_; }

 private:
  char** former_ = environ;
  std::vector<char*> entries_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(launch)

BOOST_AUTO_TEST_CASE(tasks_of_srun_are_counted_on_their_own_node) {
  const OnlyVariables set{"SLURM_STEP_NUM_TASKS=5", "SLURM_PROCID=3", "SLURM_GTIDS=3,4"};
  BOOST_TEST(launched_tasks().count == 5);
  BOOST_TEST(tasks_on_this_machine() == 2);
  BOOST_TEST(separate_tasks_note().empty());  // The first task has given it.
  BOOST_TEST(default_thread_count() <=
             std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / 2));
}

BOOST_AUTO_TEST_CASE(ranks_of_mpirun_are_not_the_step_of_its_daemons) {
  const OnlyVariables set{"SLURM_STEP_NUM_TASKS=2", "SLURM_GTIDS=1", "OMPI_COMM_WORLD_SIZE=8",
                          "OMPI_COMM_WORLD_RANK=5", "OMPI_COMM_WORLD_LOCAL_SIZE=4"};
  BOOST_TEST(launched_tasks().count == 8);
  BOOST_TEST(launched_tasks().own == 5);
  BOOST_TEST(tasks_on_this_machine() == 4);
}

BOOST_AUTO_TEST_CASE(a_batch_script_and_an_interactive_shell_are_one_task) {
  const OnlyVariables batch{"SLURM_NTASKS=4", "SLURM_GTIDS=0"};
  BOOST_TEST(launched_tasks().count == 1);
  const OnlyVariables shell{"SLURM_STEP_NUM_TASKS=2", "SLURM_GTIDS=0,1", "SLURM_PTY_PORT=4000"};
  BOOST_TEST(tasks_on_this_machine() == 1);
  BOOST_CHECK_NO_THROW(require_one_mpi_world(""));
}

BOOST_AUTO_TEST_CASE(threads_keep_to_the_cores_that_slurm_has_allocated) {
  const OnlyVariables set{"SLURM_CPUS_ON_NODE=1"};
  BOOST_TEST(default_thread_count() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
