#include "readers/grey_png.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <new>
#include <span>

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

  std::variant<GreyPicture, std::string> decode(std::optional<PictureSize> wanted) {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) return problem_;
    png_set_read_fn(png_, this, on_read);
    png_read_info(png_, info_);
    if ((png_get_color_type(png_, info_) & (PNG_COLOR_MASK_COLOR | PNG_COLOR_MASK_PALETTE)) ==
        PNG_COLOR_MASK_COLOR) {
      return "is in full colour, so it holds no labels";
    }
    const png_uint_32 columns = png_get_image_width(png_, info_);
    const png_uint_32 rows = png_get_image_height(png_, info_);
    if (std::max(columns, rows) > max_picture_side) {
      return fmt::format("has {} x {} pixels, and the limit is {} a side", columns, rows, max_picture_side);
    }
    picture_.size = {static_cast<int>(columns), static_cast<int>(rows)};
    if (picture_.size == wanted.value_or(picture_.size)) read_pixels();
    return std::move(picture_);
  }

 private:
  void read_pixels() {
    const bool has_palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
    picture_.is_16_bit = png_get_bit_depth(png_, info_) == 16;
    has_palette ? png_set_packing(png_) : png_set_expand_gray_1_2_4_to_8(png_);
    png_set_strip_alpha(png_);
    if (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    picture_.pixels.resize(row_bytes * picture_.size[1]);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t start = 0; start < picture_.pixels.size(); start += row_bytes) {
        png_read_row(png_, &picture_.pixels[start], nullptr);
      }
    }
    png_read_end(png_, nullptr);
    if (has_palette) undo_grey_palette();
  }

  /// Programs that shrink files turn a few greys into a palette, and then the greys are the labels.
  void undo_grey_palette() {
    png_colorp first = nullptr;
    int count = 0;
    png_get_PLTE(png_, info_, &first, &count);
    const std::span palette(first, count);
    const auto is_grey = [](const png_color& colour) {
      return colour.red == colour.green && colour.red == colour.blue;
    };
    if (!std::ranges::all_of(palette, is_grey)) return;
    for (std::uint8_t& pixel : picture_.pixels) pixel = pixel < count ? palette[pixel].red : pixel;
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

std::variant<GreyPicture, std::string> decode_grey_png(std::string_view bytes,
                                                       std::optional<PictureSize> wanted) {
  return GreyPngDecoder(bytes).decode(wanted);
}

}  // namespace endorange
