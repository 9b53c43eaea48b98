#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <iostream>
#include <span>
#include <string_view>

#include "shared_data.hpp"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  const bool needs_data = std::ranges::any_of(
      std::span(argv, argc), [](std::string_view word) { return word == "--run_test=shared_data"; });
  if (needs_data && !std::filesystem::is_directory(endorange::shared_data_dir())) {
    std::cout << "skipped: no folder " << endorange::shared_data_dir() << "; set ENDORANGE_DATA\n";
    return skipped;
  }
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
