#include "endorange/support/table.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/support/errors.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(logged_table)

BOOST_AUTO_TEST_CASE(every_line_is_a_row_or_is_listed) {
  using namespace std::string_literals;
  const Table table = Table::of_log(
      "t",
      "Run 7\nid;tp;fpp\na;1,5;2\nb;3\n\0\0c;4;5\n;;\nd;x;7\n# note\ne;8;9;10\nf;-2;3\nTotal;9;9\nMean;2\n"s,
      {"TP", "FPP"});
  BOOST_TEST(table.row_lines() == std::vector<std::int64_t>({3, 7, 10}), boost::test_tools::per_element());
  std::string listed;
  for (const SkippedLine& each : table.skipped())
    listed += std::to_string(each.line) + (each.damaged ? "! " : " ");
  BOOST_TEST(listed == "1 4! 5! 6 8 9! 11 12 ");
  const std::vector<double> values = table.numbers_or_nan(*table.column("Tp"));
  BOOST_TEST(values[0] == 1.5);
  BOOST_TEST(std::isnan(values[1]));
  BOOST_TEST(table.text(2, 0) == "f");
}

BOOST_AUTO_TEST_CASE(empty_files_have_no_columns_and_other_encodings_are_refused) {
  for (const std::string& text : {std::string(), std::string("\r\n\n"), std::string(99, '\0')}) {
    BOOST_TEST(Table::of_log("t", text, {"a"}).names().empty());
  }
  BOOST_CHECK_THROW(static_cast<void>(Table::of_log("t", std::string("a\0,\0b\0\n\0", 8), {"a"})),
                    InputError);
}

BOOST_AUTO_TEST_CASE(thousands_separators_are_refused_and_not_skipped) {
  for (const std::string cell : {"1,234.5", "1.234.567", "-12 345", "1'234,5"}) {
    BOOST_CHECK_THROW(
        static_cast<void>(Table::of_log("t", "a;b\n1;2\n" + cell + ";3\n", {"a"}).numbers_or_nan(0)),
        InputError);
  }
  BOOST_TEST(std::isnan(Table::of_log("t", "a;b\n1;2\n1.5.25;3\n", {"a"}).numbers_or_nan(0)[1]));
}

BOOST_AUTO_TEST_SUITE_END()
