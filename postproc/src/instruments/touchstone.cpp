#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <map>

#include "endorange/postproc/recording_files.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

constexpr std::uintmax_t max_touchstone_bytes = 200'000'000;
constexpr std::int64_t most_touchstone_ports = 1000;

/// Versions 1 and 2, with full matrices.
class TouchstoneReader {
 public:
  explicit TouchstoneReader(const std::filesystem::path& file) : file_(file.string()) {
    const std::string extension = file.extension().string();
    if (extension.size() > 3) set_ports(extension.substr(2, extension.size() - 3));
  }

  /// Returns false at the end of the network data.
  bool read_line(std::string_view text, std::int64_t number) {
    line_ = number;
    const std::string line = boost::algorithm::to_lower_copy(std::string(text.substr(0, text.find('!'))));
    if (line.starts_with('[')) return read_keyword(line);
    if (line.starts_with('#')) {
      for (const std::string& word : words_of(line, "# \t")) read_option(word);
      return true;
    }
    return !in_data_ || line.empty() || read_values(words_of(line));
  }

  std::vector<SweptChannel> channels() && {
    if (!record_.empty())
      fail("the file ends within a frequency's values", "check its number of ports, or export it again");
    if (channels_.empty() || channels_.front().s21.size() < 2)
      fail("the file has no sweep", "export it again");
    if (stated_frequencies_ && *stated_frequencies_ != frequencies_) {
      fail(fmt::format("the file has {} of the {} frequencies that it states", frequencies_,
                       *stated_frequencies_),
           "copy it again, or correct [Number of Frequencies]");
    }
    return std::move(channels_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem, const std::string& remedy) const {
    throw InputError(line_ == 0 ? file_ : fmt::format("{}:{}", file_, line_), problem, remedy);
  }

  void set_ports(std::string_view word) {
    const std::int64_t ports = whole_number_in(word).value_or(0);
    if (ports < 2 || ports > most_touchstone_ports)
      fail(fmt::format("\"{}\" ports hold no S21", word), "give 2 to 1000 ports, with the implant at port 1");
    channels_.assign(static_cast<std::size_t>(ports) - 1, {});
    frequencies_ = 0;
    record_.clear();
  }

  bool read_keyword(const std::string& line) {
    const std::size_t end = std::min(line.find(']'), line.size() - 1);
    const std::string keyword = line.substr(1, end - 1);
    const std::string_view value = trimmed(std::string_view(line).substr(end + 1));
    if (keyword == "number of frequencies") stated_frequencies_ = whole_number_in(value);
    if (keyword == "number of ports") set_ports(value);
    if (keyword == "two-port data order") s21_before_s12_ = value == "21_12";
    if (keyword == "matrix format" && value != "full")
      fail("only half of the matrix is stored", "export the full matrix");
    in_data_ = keyword == "network data";
    return keyword != "end" && keyword != "noise data";
  }

  void read_option(const std::string& word) {
    const std::map<std::string, double> units_hz{{"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", gigahertz}};
    if (units_hz.contains(word)) {
      unit_hz_ = units_hz.at(word);
    } else if (word == "ma" || word == "db" || word == "ri") {
      format_ = word;
    } else if (word != "s" && word != "r" && !number_in(word)) {
      fail(fmt::format("the option \"{}\" is not for S-parameters", word),
           "export S-parameters, as in \"# GHz S RI R 50\"");
    }
  }

  [[nodiscard]] double finite_value(const std::string& word) const {
    const std::optional<double> number = number_in(word);
    if (number && std::isfinite(*number)) return *number;
    fail(shown_text(word) + " is not a number",
         "use decimal points, and spaces between numbers; a comment starts with !");
  }

  /// A frequency's values may run over several lines, but the next frequency starts a line.
  bool read_values(const std::vector<std::string>& words) {
    constexpr std::size_t noise_values = 5;
    if (channels_.empty())
      fail("the number of ports is not given", "add [Number of Ports], or name the file .s2p");
    for (const std::string& word : words) record_.push_back(finite_value(word));
    const std::size_t ports = channels_.size() + 1;
    const std::size_t wanted = 1 + 2 * ports * ports;
    const double hz = record_.front() * unit_hz_;
    const double last_hz = frequencies_ == 0 ? -1 : channels_.front().frequencies_hz.back();
    if (ports == 2 && hz <= last_hz && record_.size() == noise_values && words.size() == noise_values) {
      record_.clear();
      return false;  // The format's sign that noise parameters follow.
    }
    if (hz < last_hz) fail("the frequencies do not rise", "sort them, and check the number of ports");
    if (record_.size() > wanted) {
      fail(fmt::format("the frequency {:g} GHz has not the {} values of {} ports", hz / gigahertz, wanted - 1,
                       ports),
           "complete its lines, and check the number of ports in the file's name");
    }
    if (record_.size() < wanted) return true;
    // Where two segments of a sweep meet, the instrument writes a frequency twice.
    for (std::size_t port = 1; port < ports && hz > last_hz; ++port) {
      const std::size_t entry = ports == 2 && s21_before_s12_ ? 1 : port * ports;
      channels_[port - 1].frequencies_hz.push_back(hz);
      channels_[port - 1].s21.push_back(value_of(record_[1 + 2 * entry], record_[2 + 2 * entry]));
    }
    ++frequencies_;
    record_.clear();
    return true;
  }

  [[nodiscard]] Complex value_of(double first, double second) const {
    if (format_ == "ri") return {first, second};
    return (format_ == "db" ? std::pow(10, first / 20) : first) * std::polar(1.0, second * degree);
  }

  std::string file_;
  std::int64_t line_ = 0;
  std::int64_t frequencies_ = 0;
  std::optional<std::int64_t> stated_frequencies_;
  double unit_hz_ = gigahertz;
  std::string format_ = "ma";
  bool s21_before_s12_ = true;
  bool in_data_ = true;
  std::vector<double> record_;
  std::vector<SweptChannel> channels_;
};

}  // namespace

std::vector<SweptChannel> read_touchstone(const std::filesystem::path& file) {
  TouchstoneReader reader(file);
  const std::string text = read_text(file, max_touchstone_bytes);
  for (TextLines lines(text); !lines.ended(); lines.advance()) {
    if (!reader.read_line(lines.text(), lines.number())) break;
  }
  return std::move(reader).channels();
}

}  // namespace endorange
