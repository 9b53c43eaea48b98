// Touchstone, by the IBIS Open Forum's specifications 1.1, 2.0 and 2.1.

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "endorange/postproc/recording_files.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

constexpr std::uintmax_t max_touchstone_bytes = 200'000'000;
constexpr std::int64_t most_touchstone_ports = 1000;

/// An antenna's feed: one port, or the differential mode of two.
struct AntennaPort {
  std::int64_t number = 0;  ///< The lower of two.
  std::size_t index = 0;    ///< In the matrix.
  double sign = 1;
};

class TouchstoneReader {
 public:
  explicit TouchstoneReader(const std::filesystem::path& file)
      : file_(file.string()), extension_(file.extension().string()) {}

  /// Returns false at the end of the network data.
  bool read_line(std::string_view text, std::int64_t number) {
    line_ = number;
    const std::string line = boost::algorithm::to_lower_copy(std::string(text.substr(0, text.find('!'))));
    if (line.starts_with('[')) return read_keyword(line);
    if (line.empty() || section_ == "begininformation") return true;
    if (line.starts_with('#')) {
      read_options(line);
    } else if (section_ == "mixedmodeorder") {
      modes_ += " " + line;
    } else if (section_ != "reference") {
      return read_values(words_of(line));
    }
    return true;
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
      fail(shown_text(word) + " ports hold no S21", "give 2 to 1000 ports, with the implant at port 1");
    ports_ = static_cast<std::size_t>(ports);
  }

  bool read_keyword(const std::string& line) {
    const std::size_t end = std::min(line.find(']'), line.size() - 1);
    const std::string keyword = bare_letters(line.substr(0, end + 1)),
                      shown = printable(line.substr(0, end + 1));
    const std::string value(trimmed(std::string_view(line).substr(end + 1)));
    if (section_ == "begininformation" && keyword != "endinformation") return true;
    if (keyword == "end" || keyword == "noisedata") return false;
    if (!channels_.empty()) fail(shown + " follows the data", "move it above [Network Data]");
    const auto one_of = [&](bool valid, const char* choices) -> const std::string& {
      if (!valid)
        fail(fmt::format("{} cannot be {}", shown, shown_text(value)), fmt::format("give {}", choices));
      return value;
    };
    section_ = keyword;
    if (keyword == "version") {
      one_of(number_in(value) == 2.0 || number_in(value) == 2.1, "2.0 or 2.1; version 1 has no such line");
      version_2_ = true;
    } else if (keyword == "numberofports") {
      set_ports(value);
    } else if (keyword == "numberoffrequencies") {
      stated_frequencies_ = whole_number_in(one_of(whole_number_in(value).has_value(), "a whole number"));
    } else if (keyword == "twoportdataorder") {
      s21_before_s12_ = one_of(value == "21_12" || value == "12_21", "12_21 or 21_12") == "21_12";
    } else if (keyword == "matrixformat") {
      matrix_ = one_of(value == "full" || value == "lower" || value == "upper", "Full, Lower or Upper");
    } else if (keyword == "mixedmodeorder") {
      modes_ = value;
      modes_line_ = line_;
    } else if (keyword != "reference" && keyword != "networkdata" && keyword != "numberofnoisefrequencies" &&
               keyword != "begininformation" && keyword != "endinformation") {
      fail(shown + " is no keyword of Touchstone 2.0 or 2.1", "correct or remove it");
    }
    return true;
  }

  /// Option lines after the first are to be ignored.
  void read_options(const std::string& line) {
    if (std::exchange(has_options_, true)) return;
    if (!channels_.empty()) fail("the option line follows the data", "move it to the top");
    const std::map<std::string, double> units_hz{{"hz", 1}, {"khz", 1e3}, {"mhz", 1e6}, {"ghz", gigahertz}};
    for (const std::string& word : words_of(line, "# \t")) {
      if (units_hz.contains(word)) {
        unit_hz_ = units_hz.at(word);
      } else if (word == "ma" || word == "db" || word == "ri") {
        format_ = word;
      } else if (word != "s" && word != "r" && !number_in(word)) {
        fail(fmt::format("the option {} is not for S-parameters", shown_text(word)),
             "export S-parameters, as in \"# GHz S RI R 50\"");
      }
    }
  }

  /// Each port must be named once as S, or once each as D and C. Common modes feed no antenna.
  void read_modes() {
    line_ = modes_line_;
    const std::vector<std::string> modes = words_of(modes_);
    std::vector<std::string> uses(ports_);
    const std::string remedy = fmt::format("name each of the {} ports, as in \"D1,2 C1,2 S3\"", ports_);
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const char kind = modes[i].front();
      std::vector<std::int64_t> numbers;
      for (const std::string& word : words_of(modes[i].substr(1), ",")) {
        const std::int64_t port = whole_number_in(word).value_or(0);
        if (port < 1 || port > std::ssize(uses))
          fail(shown_text(modes[i]) + " is no mode of these ports", remedy);
        uses[static_cast<std::size_t>(port - 1)] += kind;
        numbers.push_back(port);
      }
      if (numbers.size() != (kind == 's' ? 1U : 2U)) fail(shown_text(modes[i]) + " is no mode", remedy);
      if (kind != 'c')
        antennas_.push_back({std::ranges::min(numbers), i, numbers.front() > numbers.back() ? -1.0 : 1.0});
    }
    const auto is_whole = [](const std::string& use) { return use == "s" || use == "dc" || use == "cd"; };
    if (!std::ranges::all_of(uses, is_whole)) fail("[Mixed-Mode Order] does not name each port once", remedy);
    if (antennas_.size() < 2) {
      fail("by [Mixed-Mode Order], ports 1 and 2 are one balanced port, so there is no path to a receiver",
           "export single-ended S-parameters, with the implant at port 1");
    }
    std::ranges::sort(antennas_, {}, &AntennaPort::number);
  }

  void begin_data() {
    if (ports_ == 0 && extension_.size() > 3) set_ports(extension_.substr(2, extension_.size() - 3));
    if (ports_ == 0) fail("the number of ports is not given", "add [Number of Ports], or name the file .s2p");
    if (modes_line_ > 0) {
      const std::int64_t line = line_;
      read_modes();
      line_ = line;
    } else {
      for (std::size_t i = 0; i < ports_; ++i) antennas_.push_back({.index = i});
    }
    channels_.resize(antennas_.size() - 1);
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
    if (channels_.empty()) begin_data();
    for (const std::string& word : words) record_.push_back(finite_value(word));
    const std::size_t wanted = 1 + (matrix_ == "full" ? 2 * ports_ * ports_ : ports_ * (ports_ + 1));
    const double hz = record_.front() * unit_hz_;
    const double last_hz = frequencies_ == 0 ? -1 : channels_.front().frequencies_hz.back();
    if (!version_2_ && ports_ == 2 && hz <= last_hz && record_.size() == noise_values &&
        words.size() == noise_values) {
      record_.clear();
      return false;  // Version 1's sign that noise parameters follow.
    }
    if (hz < last_hz) fail("the frequencies do not rise", "sort them, and check the number of ports");
    if (record_.size() > wanted) {
      fail(fmt::format("the frequency {:g} GHz has not the {} values of {} ports", hz / gigahertz, wanted - 1,
                       ports_),
           "complete its lines, and check the number of ports in the file's name");
    }
    if (record_.size() < wanted) return true;
    // Where two segments of a sweep meet, the instrument writes a frequency twice.
    for (std::size_t i = 1; i < antennas_.size() && hz > last_hz; ++i) {
      const std::size_t entry = entry_of(antennas_[i].index, antennas_[0].index);
      channels_[i - 1].frequencies_hz.push_back(hz);
      channels_[i - 1].s21.push_back(antennas_[i].sign * antennas_[0].sign *
                                     value_of(record_[1 + 2 * entry], record_[2 + 2 * entry]));
    }
    ++frequencies_;
    record_.clear();
    return true;
  }

  /// Half a matrix is that of a reciprocal network.
  [[nodiscard]] std::size_t entry_of(std::size_t row, std::size_t column) const {
    const auto [low, high] = std::minmax(row, column);
    if (matrix_ == "lower") return high * (high + 1) / 2 + low;
    if (matrix_ == "upper") return low * ports_ - low * (low + 1) / 2 + high;
    return ports_ == 2 && s21_before_s12_ ? column * ports_ + row : row * ports_ + column;
  }

  [[nodiscard]] Complex value_of(double first, double second) const {
    if (format_ == "ri") return {first, second};
    return (format_ == "db" ? std::pow(10, first / 20) : first) * std::polar(1.0, second * degree);
  }

  std::string file_;
  std::string extension_;
  std::int64_t line_ = 0;
  std::string section_;  ///< The latest keyword, whose values may run on.
  bool version_2_ = false;
  bool has_options_ = false;
  double unit_hz_ = gigahertz;
  std::string format_ = "ma";
  std::string matrix_ = "full";
  bool s21_before_s12_ = true;
  std::string modes_;
  std::int64_t modes_line_ = 0;
  std::size_t ports_ = 0;
  std::optional<std::int64_t> stated_frequencies_;
  std::int64_t frequencies_ = 0;
  std::vector<AntennaPort> antennas_;  ///< The implant's first.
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
