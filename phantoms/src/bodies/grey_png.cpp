#include "bodies/grey_png.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <new>

namespace endorange {
namespace {

constexpr png_uint_32 max_picture_side = 4096;

/// libpng's simplified interface would convert the gamma, so this uses the full one. That reports errors by
/// longjmp, and so everything with a destructor lives here and not on the stack that is skipped.
class GreyPngDecoder {
 public:
  explicit GreyPngDecoder(std::string_view bytes)
      : unread_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {})),
        info_(png_create_info_struct(png_)) {}
  GreyPngDecoder(const GreyPngDecoder&) = delete;
  GreyPngDecoder& operator=(const GreyPngDecoder&) = delete;
  ~GreyPngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  std::variant<GreyPicture, std::string> decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) return problem_;
    png_set_read_fn(png_, this, on_read);
    png_read_info(png_, info_);
    if (png_get_color_type(png_, info_) != PNG_COLOR_TYPE_GRAY || png_get_bit_depth(png_, info_) > 8) {
      return "is not 8-bit greyscale, with the label as the grey value";
    }
    const png_uint_32 columns = png_get_image_width(png_, info_);
    const png_uint_32 rows = png_get_image_height(png_, info_);
    if (std::max(columns, rows) > max_picture_side) {
      return fmt::format("has {} x {} pixels, and the limit is {} a side", columns, rows, max_picture_side);
    }
    read_pixels(static_cast<int>(rows), static_cast<int>(columns));
    return std::move(picture_);
  }

 private:
  void read_pixels(int rows, int columns) {
    picture_ = {rows, columns, std::vector<std::uint8_t>(static_cast<std::size_t>(rows) * columns)};
    png_set_expand_gray_1_2_4_to_8(png_);
    for (int passes = png_set_interlace_handling(png_); passes > 0; --passes) {
      for (std::size_t start = 0; start < picture_.pixels.size(); start += columns) {
        png_read_row(png_, &picture_.pixels[start], nullptr);
      }
    }
    png_read_end(png_, nullptr);
  }

  static void on_error(png_structp png, const char* message) {
    static_cast<GreyPngDecoder*>(png_get_error_ptr(png))->problem_ =
        fmt::format("is not a readable PNG picture ({})", message);
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep into, std::size_t count) {
    std::string_view& unread = static_cast<GreyPngDecoder*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "it is cut short");
    std::copy_n(unread.begin(), count, into);
    unread.remove_prefix(count);
  }

  std::string_view unread_;
  std::string problem_;
  GreyPicture picture_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

std::variant<GreyPicture, std::string> decode_grey_png(std::string_view bytes) {
  return GreyPngDecoder(bytes).decode();
}

}  // namespace endorange
