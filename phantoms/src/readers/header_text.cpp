#include "readers/header_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "endorange/support/text.hpp"
#include "readers/formats.hpp"

namespace endorange {

HeaderText::HeaderText(std::filesystem::path file)
    : file_(std::move(file)), stream_(file_, std::ios::binary) {}

std::optional<std::string> HeaderText::next_line() {
  std::string line;
  for (char letter = 0; !line.ends_with('\n') && stream_.get(letter);) {
    if (letter == '\0')
      refuse_file(file_, "the header is not UTF-8 text, or runs into the data without an end");
    if (++bytes_read_ > max_list_bytes) refuse_file(file_, "the header is longer than 16 MB, the limit");
    if (line.ends_with('\r') && letter != '\n' && letter != '\r') {
      refuse_file(file_, "the header's lines end with a carriage return alone",
                  "save it with LF or CRLF line ends");
    }
    line += letter;
  }
  if (line.empty()) return std::nullopt;
  return boost::algorithm::trim_copy(std::string(without_byte_order_mark(line)));
}

void HeaderText::add(std::string_view name, std::string_view value) {
  const std::string text = boost::algorithm::trim_copy(std::string(value));
  if (fields_.try_emplace(bare_letters(name), text).first->second != text) {
    refuse(name, fmt::format("is also given as {}", shown_text(text)));
  }
}

std::optional<std::string> HeaderText::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const auto field = fields_.find(bare_letters(name)); field != fields_.end()) return field->second;
  }
  return std::nullopt;
}

std::string HeaderText::require(std::string_view name) const {
  const std::optional<std::string> value = find({name});
  if (!value) refuse_file(file_, fmt::format("the header has no \"{}\"; it may be cut short", name));
  return *value;
}

std::vector<double> HeaderText::numbers(std::initializer_list<std::string_view> names,
                                        std::size_t count) const {
  const auto* name = std::ranges::find_if(names, [this](auto each) { return find({each}).has_value(); });
  if (name == names.end()) return {};
  std::vector<double> values;
  for (const std::string& word : words_of(require(*name), " \t(),")) {
    if (bare_letters(word) == "none") continue;
    const std::optional<double> value = number_in(word);
    if (!value) refuse(*name, fmt::format("has {}, which is not a number", shown_text(word)));
    values.push_back(*value);
  }
  if (values.size() != count) refuse(*name, fmt::format("has {} numbers, not {}", values.size(), count));
  return values;
}

std::int64_t HeaderText::whole(std::string_view name, std::int64_t least, std::int64_t if_absent) const {
  if (!find({name})) return if_absent;
  const std::optional<std::int64_t> value = whole_number_in(require(name));
  if (!value || *value < least) refuse(name, fmt::format("is not a whole number from {} up", least));
  return *value;
}

// The pattern is the file's text, so it never reaches printf.
std::vector<std::string> HeaderText::numbered_files(std::string_view name, int slices) const {
  constexpr std::int64_t most_digits = 20;
  const std::vector<std::string> words = words_of(require(name));
  const std::string& pattern = words.front();
  const std::size_t mark = pattern.find('%');
  const std::size_t end = pattern.find_first_not_of("0123456789.", mark + 1);
  const auto number = [&](std::size_t word, std::int64_t if_absent) {
    return word < words.size() ? whole_number_in(words[word]).value_or(0) : if_absent;
  };
  const std::int64_t first = number(1, 1);
  const std::int64_t step = number(3, 1);
  const std::int64_t count = step == 0 ? 0 : (number(2, first + slices - 1) - first) / step + 1;
  if (end == std::string::npos || (pattern[end] != 'd' && pattern[end] != 'i') || count < 1 ||
      count > slices) {
    refuse(name,
           fmt::format("is not a pattern for up to {} files, such as \"s%03d.raw 1 {} 1\"", slices, slices));
  }
  const std::vector<std::string> width = words_of(pattern.substr(mark + 1, end - mark - 1), ".");
  const std::int64_t digits = width.empty() ? 1 : whole_number_in(width.back()).value_or(1);
  std::vector<std::string> names;
  for (std::int64_t n = 0; n < count; ++n) {
    names.push_back(fmt::format("{}{:0{}}{}", pattern.substr(0, mark), first + n * step,
                                std::clamp<std::int64_t>(digits, 1, most_digits), pattern.substr(end + 1)));
  }
  return names;
}

std::vector<std::filesystem::path> HeaderText::data_files(std::string_view name, int slices) {
  const std::vector<std::string> words = words_of(require(name));
  std::vector<std::string> names{require(name)};
  std::error_code ignored;
  if (words.empty()) refuse(name, "is empty");
  if (words[0] == "LIST") {
    names.clear();
    for (auto line = next_line(); line; line = next_line()) {
      if (!line->empty()) names.push_back(*line);
      if (std::ssize(names) > slices)
        refuse(name, fmt::format("lists more files than the {} slices", slices));
    }
  } else if (words[0].find('%') != std::string::npos &&
             !std::filesystem::exists(file_.parent_path() / names[0], ignored)) {
    names = numbered_files(name, slices);
  }
  std::vector<std::filesystem::path> files(names.size());
  std::ranges::transform(names, files.begin(),
                         [this](const auto& each) { return file_.parent_path() / each; });
  return files;
}

void HeaderText::refuse(std::string_view name, const std::string& problem, const std::string& remedy) const {
  refuse_file(
      file_,
      fmt::format("the header's {}, {}, {}", printable(name), shown_text(find({name}).value_or("")), problem),
      remedy);
}

}  // namespace endorange
