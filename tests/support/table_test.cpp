#include "endorange/support/table.hpp"

#include <boost/test/unit_test.hpp>
#include <fstream>

#include "endorange/support/errors.hpp"
#include "endorange/support/random.hpp"
#include "scratch_dir.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(table)

Table read(const std::string& text, const std::vector<std::string>& wanted = {"error_mm"},
           const std::vector<std::string>& optional = {}) {
  const ScratchDir dir;
  std::ofstream(dir.path() / "t.csv", std::ios::binary) << text;
  return {dir.path() / "t.csv", wanted, optional};
}

std::string refusal(const std::string& text) {
  try {
    static_cast<void>(read(text).numbers("error_mm"));
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

BOOST_AUTO_TEST_CASE(files_as_people_save_them_give_the_same_numbers) {
  const std::vector<double> expected{1.5, -20, 0.25};
  for (const char* text : {
           "id,error_mm\na,1.5\nb,-20\nc,0.25\n",
           "\ufefferror_mm,id\r\n1.5,a\r\n-20,b\r\n0.25,c",
           "id,error_mm\ra,1.5\rb,-20\rc,0.25\r",
           "sep=;\nID;Error mm\na;1,5\nb;-20\nc;0,25\n",
           "id\tERROR-MM\t\na b\t1.5\t\n\t-2e1\t\nc\t+.25\t\n",
           "  id   error_mm\n   a   1.5\n   b \t -20\n   c   0.25  \n",
           "id | error_mm\na | 1.5\nb | \u221220\nc | 0.25\u00a0\n",
           "\"id\",\"error_mm\"\n\"a,\"\"x\"\"\nmore\",\"1,5\"\nb,\"-20\"\nc,\"0,25\"\n",
           "error_mm\n1,5\n\n-20\n0,25\n\n",
           "Plot of error_mm\nby A. N., 2024\n\nid,error_mm\n,\na,1.5\n# b, again\nb,-20\nc,0.25\n,\n",
           "error_mm,\nid,error_mm\na,1.5\nb,-20\nc,0.25\n",
           "# id error_mm\n1 1.5\n2 -20\n3 0.25\n",
           "# id,error_mm\n1,1.5\n2,-20\n3,0.25\n",
           "ID,Error (mm)\na,1.5\nb,-20\nc,0.25\n",
           "id,Error\u00a0[mm]\na,1.5\nb,-20\nc,0.25\n",
           "id\terror_mm\n0,5\t1,500\nb\t-20\nc\t0,250\n",
           "n,channel,error_mm\n0,5,1.5\n1,5,-20\n2,5,0.25\nError Mean,-6\nError Std,12\nEnd of log\n",
           "n,error_mm\n0,1.5\n1,-20\n2,0.25\n\nError Mean,-6\nStd. dev.:,12\n",
           "id,error_mm\na,1.5\nb,-20\nc,0.25\nTotal,-18.25\n",
           "name,error_mm\nAda,1.5\nBo,-20\nMax,0.25\n",
           "method,error_mm\nfirst,1.5\nmean,-20\nmean,0.25\n",
           ",error_mm\n0,1.5\n1,-20\n2,0.25\n",
       }) {
    BOOST_TEST_CONTEXT(text) {
      BOOST_TEST(read(text).numbers("error_mm") == expected, boost::test_tools::per_element());
    }
  }
}

BOOST_AUTO_TEST_CASE(doubtful_input_is_refused_with_its_line_and_value) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "holds no table"},
           {"1.5\n2.5\n", "t.csv:1: the table starts with numbers"},
           {"Title\nid,eror_mm\n1,2\n", "did you mean \"eror_mm\"?"},
           {"error mm,Error_MM\n1,2\n", "t.csv:1: 2 columns"},
           {"error_mm\n1\nnan\n", "t.csv:3: error_mm = \"nan\" is not a finite number"},
           {"error_mm\n1\n1e999\n", "t.csv:3:"},
           {"error_mm\n1\n2 mm\n", "t.csv:3: error_mm = \"2 mm\""},
           {"error_mm\n1\n\"\"\n2\n", "t.csv:3: error_mm = \"\" is empty"},
           {"error_mm\n1\n#N/A\n2\n", "t.csv:3: \"#N/A\""},
           {"id,error_mm\r\na,1\r\nb,\r\n", "t.csv:3: error_mm = \"\" is empty"},
           {"id,error_mm\na,1,5\n", "t.csv:2: \"a,1,5\" has 3 cells"},
           {"error_mm,id\n1,a\n2\n", "t.csv:3: \"2\" has 1 cells"},
           {"error_mm,id\n1,\"a\n2,b\n3,\"c\"\n", "t.csv:2: a quote"},
           {"id,error_mm\n\"a\nb\",1\nc,x\n", "t.csv:4:"},
           {"error_mm\n1.5\n2,5\n", "t.csv:3: error_mm = \"2,5\" has another decimal mark"},
           {"id\terror_mm\na\t1,234\nb\t5,678\n", "t.csv:2: error_mm = \"1,234\" could have"},
           {"id;error_mm\na;987\nb;1.234\n", "t.csv:3: error_mm = \"1.234\" could have"},
           {"id;error_mm\n0,5;2.000\n1,5;2.500\n", "t.csv:2: error_mm = \"2.000\" could have"},
           {"id,error_mm\na,\"1,234.5\"\n", "has a thousands separator"},
           {"id,error_mm\n-,mm\na,1\n", "a row of units"},
           {"id,n,error_mm\na,1,1\nb,2\n", "t.csv:3: \"b,2\" has 2 cells"},
           {"n,id,error_mm\n1,a,1\nMean,2\n2,b,2\n", "t.csv:3: \"Mean,2\" has 2 cells"},
           {"1,2\nid,error_mm\n3,4\n", "t.csv:1: the row \"1,2\" is above the header"},
           {std::string("e\0r\0", 4), "not UTF-8"},
       }) {
    BOOST_TEST(refusal(text).find(message) != std::string::npos, text << " gave " << refusal(text));
  }
}

BOOST_AUTO_TEST_CASE(many_faults_are_counted_but_not_all_listed) {
  std::string text = "error_mm\n";
  for (int row = 0; row < 1000; ++row) text += "x\n";
  BOOST_TEST(refusal(text).find("990 more rows") != std::string::npos);
  BOOST_TEST(refusal(text).size() < 3000U);
}

BOOST_AUTO_TEST_CASE(skipped_lines_are_noted_and_optional_columns_found) {
  const Table table = read("Title\nid,error_mm\na,1\n\n# no\n# yes\nb,2\n\n", {"error_mm"}, {"ID", "other"});
  BOOST_TEST(table.has("ID"));
  BOOST_TEST(!table.has("other"));
  BOOST_TEST(table.place(1).ends_with("t.csv:7"));
  BOOST_REQUIRE_EQUAL(table.notes().size(), 3U);
  BOOST_TEST(table.notes()[0].ends_with(":1: skipped 1 line above the header"));
  BOOST_TEST(table.notes()[2].ends_with(":5: skipped 2 lines of comment"));
  BOOST_TEST(table.notes()[1].ends_with(":4: skipped 1 line without content between rows"));
}

BOOST_AUTO_TEST_CASE(a_header_has_the_quotes_of_any_other_cell) {
  BOOST_TEST(read("f,e',\"e\"\"\"\n3,52,12.8\n", {"e\""}).numbers("e\"")[0] == 12.8);
}

BOOST_AUTO_TEST_CASE(the_programs_own_tables_are_read_without_guessing) {
  const ScratchDir dir;
  std::ofstream(dir.path() / "t.csv") << "a;b|c,d\n1;2|3,4\nMean,5\n";
  const Table table = Table::of_results(dir.path() / "t.csv", {"d"});
  BOOST_TEST(table.names()[0] == "a;b|c");
  BOOST_TEST(table.numbers("d") == (std::vector{4.0, 5.0}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(written_text_is_no_formula_and_reads_back_unchanged) {
  BOOST_TEST(csv_text("=1+1") == "'=1+1");
  constexpr std::string_view letters = "a=+-@'\",;# %\t\n";
  RandomEngine engine = random_stream(1, {});
  std::vector<std::string> texts(500);
  std::string file = "name,row\n";
  for (std::string& text : texts) {
    for (auto left = engine() % 6; left > 0; --left) text += letters[engine() % letters.size()];
    file += csv_text(text) + ",1\n";
  }
  BOOST_TEST(read(file, {"name"}).texts("name") == texts, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()
