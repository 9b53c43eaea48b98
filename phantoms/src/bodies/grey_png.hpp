#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace endorange {

struct GreyPicture {
  int rows = 0;
  int columns = 0;
  std::vector<std::uint8_t> pixels;  ///< Row by row from the top.
};

/// The grey values as stored, with no gamma applied, since they are labels. Otherwise what is wrong with the
/// picture, worded to follow its name.
[[nodiscard]] std::variant<GreyPicture, std::string> decode_grey_png(std::string_view bytes);

}  // namespace endorange
