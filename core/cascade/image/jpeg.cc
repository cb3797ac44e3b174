#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

// jerror.h depends on the settings in jpeglib.h.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"
#include "cascade/image/encode.h"
#include "cascade/image/orientation.h"

namespace cascade {
namespace {

// Encoders write about ten. Each costs a pass over the picture, and can be a few bytes long.
constexpr int kMaxScans = 100;

// Turns libjpeg's errors, which must not return, into a status.
class ErrorTrap : public jpeg_error_mgr {
 public:
  ErrorTrap() {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr info) { Fail(info, nullptr); };
    emit_message = OnMessage;
  }

  // An error jumps out of `calls`, so nothing within it may need a destructor.
  template <class Calls>
  absl::Status Run(const Calls& calls) {
    if (setjmp(jump_) != 0) {
      if (msg_code == JERR_OUT_OF_MEMORY) return absl::ResourceExhaustedError("not enough memory");
      return absl::InvalidArgumentError(cause_);
    }
    calls();
    return absl::OkStatus();
  }

  // Without a cause, libjpeg's own message is used.
  [[noreturn]] static void Fail(j_common_ptr info, const char* cause) {
    auto* trap = static_cast<ErrorTrap*>(info->err);
    trap->format_message(info, trap->message_);
    trap->cause_ = cause != nullptr ? cause : trap->message_;
    std::longjmp(trap->jump_, 1);
  }

  // Whether the file may stop short of its end marker, as long as no pixel is missing.
  bool end_marker_optional = false;

 private:
  // libjpeg only warns where it makes up pixels.
  static void OnMessage(j_common_ptr info, int level) {
    if (level >= 0) return;
    switch (info->err->msg_code) {
      case JWRN_JPEG_EOF:
        if (static_cast<ErrorTrap*>(info->err)->end_marker_optional) break;
        [[fallthrough]];
      case JWRN_HIT_MARKER:
        Fail(info, kCutOff);
      case JWRN_MUST_RESYNC:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_ARITH_BAD_CODE:
        Fail(info, "the file is damaged or cut off");
      default:
        break;
    }
  }

  std::jmp_buf jump_;
  char message_[JMSG_LENGTH_MAX];
  const char* cause_ = "";
};

struct Decompressor {
  ~Decompressor() { jpeg_destroy_decompress(&info); }

  absl::Status Open(std::string_view bytes) {
    info.err = &trap;
    return trap.Run([&] {
      jpeg_create_decompress(&info);
      jpeg_mem_src(&info, AsBytes(bytes), bytes.size());
      jpeg_save_markers(&info, JPEG_APP0 + 1, 0xFFFF);
      jpeg_read_header(&info, TRUE);
    });
  }

  ErrorTrap trap;
  jpeg_decompress_struct info{};
};

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  Decompressor jpeg;
  CASCADE_RETURN_IF_ERROR(jpeg.Open(bytes));
  ImageHeader header{
      {static_cast<int>(jpeg.info.image_width), static_cast<int>(jpeg.info.image_height)}};
  if (jpeg_has_multiple_scans(&jpeg.info)) {  // Every coefficient is kept until the last scan.
    for (const jpeg_component_info& plane :
         std::span(jpeg.info.comp_info, jpeg.info.num_components)) {
      header.scratch_bytes +=
          int64_t{sizeof(JBLOCK)} * plane.width_in_blocks * plane.height_in_blocks;
    }
  }
  // Arithmetic decoding runs on without data, so hold it to the bit a block that Huffman's needs.
  if (jpeg.info.arith_code && std::cmp_greater(header.size.area() / (64 * 8), bytes.size())) {
    return absl::InvalidArgumentError(kCutOff);
  }
  for (auto* marker = jpeg.info.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(kExifPrefix)) {
      header.orientation = ReadExifOrientation(data);
      break;
    }
  }
  return header;
}

void LimitScans(j_common_ptr info) {
  if (reinterpret_cast<j_decompress_ptr>(info)->input_scan_number > kMaxScans) {
    ErrorTrap::Fail(info, "it has more than 100 progressive scans");
  }
}

// The inks are stored inverted, as Adobe's programs write them.
void StoreCmykRow(const uint8_t* inks, Image& image, int y) {
  for (int x = 0; x < image.width(); ++x, inks += 4) {
    const auto light = [black = inks[3]](int ink) { return black - ((255 - ink) * black >> 8); };
    StorePixel(light(inks[0]), light(inks[1]), light(inks[2]), image.format(), image.row(y), x);
  }
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  Decompressor jpeg;
  CASCADE_RETURN_IF_ERROR(jpeg.Open(bytes));
  jpeg_decompress_struct& info = jpeg.info;
  jpeg_progress_mgr progress{.progress_monitor = LimitScans};
  info.progress = &progress;
  const bool cmyk = info.num_components == 4;
  const bool grey = image.format() == PixelFormat::kGrey;
  info.out_color_space = cmyk ? JCS_CMYK : grey ? JCS_GRAYSCALE : JCS_RGB;
  std::vector<uint8_t> inks(cmyk ? 4 * image.width() : 0);
  return jpeg.trap.Run([&] {
    // Only in a single Huffman-coded scan does libjpeg notice that data is missing.
    jpeg.trap.end_marker_optional = !jpeg_has_multiple_scans(&info) && !info.arith_code;
    jpeg_start_decompress(&info);
    for (int y = 0; y < image.height(); ++y) {
      JSAMPROW row = cmyk ? inks.data() : image.row(y);
      jpeg_read_scanlines(&info, &row, 1);
      if (cmyk) StoreCmykRow(row, image, y);
    }
  });
}

}  // namespace

const Codec kJpegCodec{"JPEG", ReadHeader, ReadPixels};

absl::StatusOr<std::string> EncodeJpeg(ImageView image, int quality) {
  ErrorTrap trap;
  jpeg_compress_struct info{};
  info.err = &trap;
  char* buffer = nullptr;
  size_t size = 0;
  FILE* stream = open_memstream(&buffer, &size);
  if (stream == nullptr) return absl::ResourceExhaustedError("not enough memory");
  const absl::Status status = trap.Run([&] {
    jpeg_create_compress(&info);
    jpeg_stdio_dest(&info, stream);
    info.image_width = image.width;
    info.image_height = image.height;
    info.input_components = ChannelCount(image.format);
    info.in_color_space = image.format == PixelFormat::kGrey  ? JCS_GRAYSCALE
                          : image.format == PixelFormat::kRgb ? JCS_RGB
                                                              : JCS_EXT_BGR;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, quality, TRUE);
    jpeg_start_compress(&info, TRUE);
    for (int y = 0; y < image.height; ++y) {
      auto* row = const_cast<uint8_t*>(image.row(y));
      jpeg_write_scanlines(&info, &row, 1);
    }
    jpeg_finish_compress(&info);
  });
  jpeg_destroy_compress(&info);
  std::fclose(stream);
  const std::unique_ptr<char, decltype(&std::free)> owner(buffer, std::free);
  CASCADE_RETURN_IF_ERROR(status);
  return std::string(buffer, size);
}

}  // namespace cascade
