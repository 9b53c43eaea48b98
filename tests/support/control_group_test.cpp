#include "endorange/support/control_group.hpp"

#include <boost/test/unit_test.hpp>
#include <fstream>
#include <map>
#include <string>

#include "scratch_dir.hpp"

namespace endorange {
namespace {

ControlGroupLimits limits_of_files(const std::map<std::string, std::string>& files) {
  const ScratchDir root;
  for (const auto& [name, text] : files) {
    create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text << "\n";
  }
  return control_group_limits(root.path());
}

constexpr const char* v2_mount = "30 25 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";

}  // namespace

BOOST_AUTO_TEST_SUITE(control_group)

BOOST_AUTO_TEST_CASE(v2_takes_the_least_limit_of_the_groups_above) {
  const ControlGroupLimits limits = limits_of_files({{"proc/self/mountinfo", v2_mount},
                                                     {"proc/self/cgroup", "0::/job:7/step/task"},
                                                     {"cg/job:7/memory.max", "4000000000"},
                                                     {"cg/job:7/cpu.max", "max 100000"},
                                                     {"cg/job:7/step/memory.max", "8000000000"},
                                                     {"cg/job:7/step/cpu.max", "150000 100000"},
                                                     {"cg/job:7/step/task/memory.max", "max"},
                                                     {"cg/other/memory.max", "1000"}});
  BOOST_TEST(limits.memory_bytes == 4e9);
  BOOST_TEST(limits.cores == 1.5);
}

BOOST_AUTO_TEST_CASE(v1_has_a_tree_for_each_controller) {
  const ControlGroupLimits limits = limits_of_files(
      {{"proc/self/mountinfo",
        "37 36 0:33 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
        "38 36 0:34 / /cg/memory rw - cgroup cgroup rw,memory\n"
        "39 36 0:35 / /cg/unified rw - cgroup2 cgroup2 rw"},
       {"proc/self/cgroup", "4:memory:/slurm/job/step\n3:cpuset:/other\n2:cpu,cpuacct:/user\n0::/"},
       {"cg/memory/memory.limit_in_bytes", "9223372036854771712"},
       {"cg/memory/slurm/job/memory.limit_in_bytes", "2000000000"},
       {"cg/memory/user/memory.limit_in_bytes", "1000"},
       {"cg/cpu,cpuacct/cpu.cfs_quota_us", "-1"},
       {"cg/cpu,cpuacct/cpu.cfs_period_us", "100000"},
       {"cg/cpu,cpuacct/user/cpu.cfs_quota_us", "150000"},
       {"cg/cpu,cpuacct/user/cpu.cfs_period_us", "50000"}});
  BOOST_TEST(limits.memory_bytes == 2e9);
  BOOST_TEST(limits.cores == 3);
}

BOOST_AUTO_TEST_CASE(a_container_has_its_own_group_at_the_top_of_the_mount) {
  BOOST_TEST(
      limits_of_files({{"proc/self/mountinfo", "9 8 0:3 /docker/ab /cg/memory ro - cgroup cgroup rw,memory"},
                       {"proc/self/cgroup", "4:memory:/docker/ab"},
                       {"cg/memory/memory.limit_in_bytes", "5000"}})
          .memory_bytes == 5000);
  BOOST_TEST(
      limits_of_files(
          {{"proc/self/mountinfo", v2_mount}, {"proc/self/cgroup", "0::/"}, {"cg/cpu.max", "200000 100000"}})
          .cores == 2);
}

BOOST_AUTO_TEST_CASE(without_groups_there_is_no_limit) {
  const ControlGroupLimits limits = limits_of_files({});
  BOOST_TEST(std::isinf(limits.memory_bytes));
  BOOST_TEST(std::isinf(limits.cores));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
