#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <csetjmp>
#include <string>
#include <utility>

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"
#include "cascade/image/encode.h"
#include "cascade/image/orientation.h"

namespace cascade {
namespace {

// Turns libpng's errors, which must not return, into a status.
class PngCalls {
 public:
  PngCalls(const PngCalls&) = delete;
  PngCalls& operator=(const PngCalls&) = delete;

  // An error jumps out of `calls`, so nothing within it may need a destructor.
  template <class Calls>
  absl::Status Run(const Calls& calls) {
    if (info == nullptr) return absl::ResourceExhaustedError("not enough memory");
    if (setjmp(png_jmpbuf(png)) != 0) return absl::InvalidArgumentError(cause_);
    calls();
    return absl::OkStatus();
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 protected:
  explicit PngCalls(decltype(png_create_read_struct) create) {
    png = create(PNG_LIBPNG_VER_STRING, this, OnError, [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
  }

 private:
  static void OnError(png_structp png, png_const_charp cause) {
    static_cast<PngCalls*>(png_get_error_ptr(png))->cause_ = cause;
    png_longjmp(png, 1);
  }

  std::string cause_;
};

class PngReader : public PngCalls {
 public:
  explicit PngReader(std::string_view bytes) : PngCalls(png_create_read_struct), rest_(bytes) {}
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  // Reads up to the first pixel.
  absl::Status Open() {
    return Run([&] {
      png_set_read_fn(png, this, OnRead);
      png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // The caller has its own.
      // Text is of no use here, and a thousand compressed chunks of it can fill the memory.
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, AsBytes("zTXt\0iTXt\0tEXt"), 3);
      png_read_info(png, info);
    });
  }

 private:
  static void OnRead(png_structp png, png_bytep target, size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, kCutOff);
    std::copy_n(AsBytes(rest), count, target);
    rest.remove_prefix(count);
  }

  std::string_view rest_;
};

struct PngWriter : PngCalls {
  PngWriter() : PngCalls(png_create_write_struct) {
    const auto append = [](png_structp png, png_bytep data, size_t count) {
      static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(data), count);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
  }
  ~PngWriter() { png_destroy_write_struct(&png, &info); }

  std::string bytes;
};

// Steps through the chunks, and gives the EXIF data if there is any. libpng would allocate whatever
// length a chunk claims, and reaches EXIF data after the pixels only by inflating them.
absl::StatusOr<std::string_view> CheckChunks(std::string_view bytes) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kFrameBytes = 12;  // Length, type and checksum.
  std::string_view exif;
  for (size_t at = kSignatureBytes; at + 8 <= bytes.size();) {
    const size_t length = png_get_uint_32(AsBytes(bytes) + at);
    const std::string_view type = bytes.substr(at + 4, 4);
    if (type == "IEND") break;
    if (at + kFrameBytes + length > bytes.size()) return absl::InvalidArgumentError(kCutOff);
    if (type == "eXIf") exif = bytes.substr(at + 8, length);
    at += kFrameBytes + length;
  }
  return exif;
}

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  CASCADE_ASSIGN_OR_RETURN(const std::string_view exif, CheckChunks(bytes));
  PngReader reader(bytes);
  CASCADE_RETURN_IF_ERROR(reader.Open());
  return ImageHeader{{static_cast<int>(png_get_image_width(reader.png, reader.info)),
                      static_cast<int>(png_get_image_height(reader.png, reader.info))},
                     ReadExifOrientation(exif)};
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  PngReader reader(bytes);
  CASCADE_RETURN_IF_ERROR(reader.Open());
  return reader.Run([&] {
    png_structp png = reader.png;
    png_set_strip_16(png);
    png_set_strip_alpha(png);
    png_set_expand(png);
    if (image.format() == PixelFormat::kGrey) {
      png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
    } else {
      png_set_gray_to_rgb(png);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader.info);
    if (png_get_rowbytes(png, reader.info) != image.stride()) png_error(png, "unusual pixel type");
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < image.height(); ++y) png_read_row(png, image.row(y), nullptr);
    }
  });
}

}  // namespace

const Codec kPngCodec{"PNG", ReadHeader, ReadPixels};

absl::StatusOr<std::string> EncodePng(ImageView image) {
  PngWriter writer;
  png_structp png = writer.png;
  CASCADE_RETURN_IF_ERROR(writer.Run([&] {
    png_set_IHDR(png, writer.info, image.width, image.height, 8,
                 image.format == PixelFormat::kGrey ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // In a photo, deflate's search for matches takes most of the time and finds little.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, writer.info);
    if (image.format == PixelFormat::kBgr) png_set_bgr(png);
    for (int y = 0; y < image.height; ++y) png_write_row(png, image.row(y));
    png_write_end(png, nullptr);
  }));
  return std::move(writer.bytes);
}

}  // namespace cascade
