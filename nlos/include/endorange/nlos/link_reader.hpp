#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

/// How a table's DW1000 registers become powers.
struct RadioSettings {
  std::vector<std::string> registers{};  ///< The columns of F1, F2, F3, C and N, if their names are unusual.
  int prf_mhz = 64;
};

struct LinkInput {
  std::vector<std::filesystem::path> paths;  ///< Tables, DecaRanging logs, or folders of them.
  std::filesystem::path file_table{};  ///< Names files in its first column, and describes them in the others.
  RadioSettings radio{};
};

/// Lines or files that were not used, for one reason.
struct Skipped {
  struct Run {
    std::string file;
    std::int64_t first_line = 0;  ///< 0 for a whole file.
    std::int64_t last_line = 0;

    [[nodiscard]] std::string place() const;
  };
  std::string reason;  ///< Goes on from "3 lines" or "3 files".
  std::size_t count = 0;
  std::vector<Run> runs{};

  [[nodiscard]] bool whole_files() const { return runs.front().first_line == 0; }
  /// With the count and the first few places.
  [[nodiscard]] std::string sentence() const;
};

void add_skipped(std::vector<Skipped>& skipped, const std::string& reason, const std::string& file,
                 std::int64_t line = 0);

struct WantedColumns {
  std::vector<std::string> numbers;
  std::vector<std::string> texts{};
  std::vector<std::string> carried{};  ///< Texts that may be empty or absent.
};

/// The rows that have all that was wanted.
struct LinkRows {
  struct Place {
    std::size_t file = 0;  ///< Among `files`.
    std::int64_t line = 0;
  };
  std::vector<double> values;                   ///< Row after row.
  std::vector<std::vector<std::string>> texts;  ///< By column: the texts, and then those carried.
  std::vector<Place> places;
  std::vector<std::string> files;
  std::vector<Skipped> skipped;
  std::size_t damaged = 0;  ///< Of the skipped lines.
};

class LinkFile;

/// Besides its own columns, a file offers the radio features that follow from its registers or impulse
/// responses, the columns of the file table, and its path: file, file_name, folder_1, folder_2 and so on.
class LinkReader {
 public:
  /// `expected` names help to find the headers. Throws InputError.
  LinkReader(const LinkInput& input, const std::vector<std::string>& expected);
  ~LinkReader();

  /// Whether some file does.
  [[nodiscard]] bool offers(const std::string& column) const;
  /// All that the first file with `column` offers, but for the samples of impulse responses.
  [[nodiscard]] std::vector<std::string> columns_beside(const std::string& column) const;

  /// Throws InputError if a column is missing, no row is left, or so many are damaged that the rest would
  /// mislead.
  [[nodiscard]] LinkRows read(const WantedColumns& wanted) const;

  /// The paths, for messages.
  [[nodiscard]] const std::string& place() const { return place_; }

 private:
  std::string place_;
  std::vector<LinkFile> files_;
  std::vector<bool> named_by_user_;
  std::vector<Skipped> skipped_files_;
};

/// Reads a table while it is being written. Lines of nothing but the features, in order, need no header.
class LinkStream {
 public:
  LinkStream(std::string name, std::vector<std::string> features, RadioSettings radio);

  /// The rows that `bytes` complete. Empty `bytes` end the stream. Throws InputError.
  [[nodiscard]] LinkRows read(std::string_view bytes);

 private:
  void look_for_header(std::string_view line, std::vector<Skipped>& skipped);
  void refuse_row_width() const;
  void refuse_header() const;

  std::string name_;
  std::vector<std::string> features_;
  RadioSettings radio_;
  std::string pending_;   ///< The start of a line.
  std::string preamble_;  ///< The lines up to the header; afterwards, the header.
  bool has_header_ = false;
  /// The separator and the number of cells of each line so far that could be a header with other names.
  std::vector<std::pair<char, std::size_t>> title_shapes_;
  std::vector<std::size_t> wrong_widths_;  ///< Of the lines of numbers so far.
  std::int64_t lines_left_out_ = 0;
};

}  // namespace endorange
