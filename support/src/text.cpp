#include "endorange/support/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>

#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"

namespace endorange {

std::string read_text(const std::filesystem::path& file, std::uintmax_t max_bytes) {
  std::string text = read_file(file, max_bytes);
  check_is_text(text, file.string());
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  return text;
}

void check_is_text(std::string_view bytes, const std::string& place) {
  const std::size_t at = bytes.find('\0');
  if (at == std::string_view::npos) return;
  throw InputError(
      place,
      fmt::format("this is not UTF-8 text, as line {} has a NUL byte; it may be UTF-16, a workbook "
                  "or an archive",
                  1 + std::ranges::count(bytes.substr(0, at), '\n')),
      "save it as plain text or CSV, in UTF-8");
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

void TextLines::advance() {
  for (text_ = {}; text_.empty() && !rest_.empty(); ++number_) {
    const auto* end =
        std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; });
    text_ = trimmed({rest_.begin(), end});
    rest_ = {end, rest_.end()};
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  }
}

std::vector<std::string> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::optional<double> number_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> whole_number_in(std::string_view word) {
  const std::optional<double> number = number_in(word);
  if (!number || !(std::abs(*number) < 0x1p53) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::string folded(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (std::ranges::all_of(lower, [](unsigned char letter) { return letter < 0x80; })) return lower;
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> result(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(lower.c_str())), std::free);
  return result ? reinterpret_cast<const char*>(result.get()) : lower;
}

std::string bare_letters(std::string_view text) {
  std::string letters;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 120;
  const auto continues_a_letter = [](unsigned char byte) { return byte >> 6U == 2; };
  std::size_t size = std::min(text.size(), longest);
  while (size > 0 && size < text.size() && continues_a_letter(text[size])) --size;
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return std::string(trimmed(shown));
}

std::string shown_text(std::string_view text) { return fmt::format("\"{}\"", printable(text)); }

}  // namespace endorange
