#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "case/described_case.hpp"
#include "case/key_records.hpp"
#include "endorange/report/json_lines.hpp"
#include "endorange/study/case_reference.hpp"
#include "endorange/support/files.hpp"

namespace endorange {
namespace {

constexpr std::string_view starting_case_head =
    "# A case for endorange. A key behind # has the default shown, or none. To change it, remove the #.\n"
    "# `endorange keys` gives the allowed values, and `endorange tissue` the tissues.\n"
    "# Any key that determines the fields can be swept: give a list, or { from = 1, to = 9, step = 2 }.\n\n";

std::vector<std::string> starting_body(const std::string& body) {
  if (body == "torso") return {"body.kind=torso"};
  if (body == "layers") {
    return {"body.kind=layers", R"(body.layers=[{ tissue = "skin_dry", thickness_mm = 2 },
                                                { tissue = "fat", thickness_mm = 8 }, { tissue = "muscle" }])"};
  }
  if (std::error_code ignored; !std::filesystem::exists(body, ignored)) {
    throw InputError("--body " + body, "this is neither a kind of body nor a file",
                     "give layers, torso, or the path of a segmented body or a CT");
  }
  return {"body.kind=voxels", "body.file=" + toml_string(body)};
}

/// Takes the name in one step, so that not even another process's file is replaced.
void claim_new_file(const std::filesystem::path& file) {
  constexpr mode_t anyone = 0666;  // As far as the umask allows.
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, anyone);
  if (descriptor < 0 && errno == EEXIST) {
    throw InputError(file.string(), "this exists already, and is left as it is", "give another name");
  }
  if (descriptor < 0) {
    throw InputError(file.string(), std::generic_category().message(errno),
                     "give a file in a folder that you can write to");
  }
  ::close(descriptor);
}

}  // namespace

Printout write_starting_case(const std::filesystem::path& file, const std::string& body,
                             std::span<const std::string> overrides) {
  std::vector<std::string> given = starting_body(body);
  given.insert(given.end(), overrides.begin(), overrides.end());
  static_cast<void>(parse_case("", file, given));
  const std::string text = std::string(starting_case_head) + commented_case(DescribedCase("", given).root());
  claim_new_file(file);
  write_file(file, text);
  return {fmt::format(
              "Wrote {0}. Edit it, and then:\n  endorange check {0}\n  endorange run {0} -o results/{1}\n",
              file.string(), file.stem().string()),
          json_line({{"file", file.string()}})};
}

}  // namespace endorange
