#include <tiffio.h>

#include <algorithm>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <string>

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"

namespace cascade {
namespace {

constexpr int kMessageBytes = 1024;  // What TIFFRGBAImageBegin may write.

// The first page of a TIFF file in memory.
class TiffReader {
 public:
  explicit TiffReader(std::string_view bytes) : bytes_(bytes) {}
  TiffReader(const TiffReader&) = delete;
  TiffReader& operator=(const TiffReader&) = delete;
  ~TiffReader() {
    TIFFRGBAImageEnd(&page_);
    if (tiff_ != nullptr) TIFFClose(tiff_);
  }

  // `max_allocation` keeps a header from claiming strips or tiles far larger than it can have.
  absl::Status Open(int64_t max_allocation) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), max_allocation);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), OnError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_ = TIFFClientOpenExt(
        "TIFF", "r", this, OnRead, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; },
        OnSeek, [](thandle_t) { return 0; },
        [](thandle_t self) -> toff_t { return From(self).bytes_.size(); }, OnMap,
        [](thandle_t, void*, toff_t) {}, options.get());
    if (tiff_ == nullptr || TIFFRGBAImageBegin(&page_, tiff_, /*stop_on_error=*/1, cause_) == 0) {
      return Failure();
    }
    page_.req_orientation = page_.orientation;  // libtiff can mirror, but not turn.
    return absl::OkStatus();
  }

  ImageHeader header() const {
    const auto side = [](uint32_t n) { return static_cast<int>(std::min<uint32_t>(n, INT_MAX)); };
    const Size size{side(page_.width), side(page_.height)};
    const double band = 1.0 * size.width * BandRows(size.height);
    const double stored_bytes = page_.samplesperpixel * (page_.bitspersample / 8.0);
    return {size, page_.orientation,
            static_cast<int64_t>(std::min(band * (4 + stored_bytes), 1e18))};
  }

  // A strip or a row of tiles at a time, since libtiff gives four bytes a pixel.
  absl::Status Read(Image& image) {
    const int band = BandRows(image.height());
    const auto colours =
        std::make_unique_for_overwrite<uint32_t[]>(static_cast<size_t>(band) * image.width());
    for (int top = 0; top < image.height(); top += band) {
      const int rows = std::min(band, image.height() - top);
      page_.row_offset = top;
      if (TIFFRGBAImageGet(&page_, colours.get(), image.width(), rows) == 0) return Failure();
      const uint32_t* colour = colours.get();
      for (int y = top; y < top + rows; ++y) {
        for (int x = 0; x < image.width(); ++x, ++colour) {
          StorePixel(TIFFGetR(*colour), TIFFGetG(*colour), TIFFGetB(*colour), image.format(),
                     image.row(y), x);
        }
      }
    }
    return absl::OkStatus();
  }

 private:
  int BandRows(int height) const {
    uint32_t rows = 0;
    TIFFGetFieldDefaulted(tiff_, TIFFIsTiled(tiff_) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &rows);
    return std::max(1, static_cast<int>(std::min<uint32_t>(rows, height)));
  }

  static TiffReader& From(void* self) { return *static_cast<TiffReader*>(self); }

  static int OnError(TIFF*, void* self, const char*, const char* format, va_list arguments) {
    char message[kMessageBytes];
    std::vsnprintf(message, sizeof message, format, arguments);
    std::snprintf(From(self).cause_, kMessageBytes, "the file is damaged or cut off (%.200s)",
                  message);
    return 1;
  }

  static tmsize_t OnRead(thandle_t self, void* target, tmsize_t count) {
    TiffReader& reader = From(self);
    if (reader.position_ > reader.bytes_.size()) return 0;
    const size_t copied = reader.bytes_.copy(static_cast<char*>(target), count, reader.position_);
    reader.position_ += copied;
    return static_cast<tmsize_t>(copied);
  }

  static toff_t OnSeek(thandle_t self, toff_t offset, int origin) {
    TiffReader& reader = From(self);
    if (origin == SEEK_CUR) offset += reader.position_;
    if (origin == SEEK_END) offset += reader.bytes_.size();
    return reader.position_ = offset;
  }

  static int OnMap(thandle_t self, void** start, toff_t* size) {
    *start = const_cast<char*>(From(self).bytes_.data());
    *size = From(self).bytes_.size();
    return 1;
  }

  absl::Status Failure() const { return absl::InvalidArgumentError(cause_); }

  std::string_view bytes_;
  toff_t position_ = 0;
  TIFF* tiff_ = nullptr;
  TIFFRGBAImage page_{};
  char cause_[kMessageBytes] = "the file is damaged";
};

constexpr int64_t kBaseAllocation = 32 << 20;

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  TiffReader reader(bytes);
  CASCADE_RETURN_IF_ERROR(reader.Open(kBaseAllocation));
  return reader.header();
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  constexpr int kMaxBytesPerPixel = 8;   // Four channels of 16 bits.
  constexpr int kMaxCompression = 1100;  // Just over what Deflate can reach.
  const int64_t largest_strip = std::min<int64_t>(kMaxBytesPerPixel * image.size().area(),
                                                  kMaxCompression * std::ssize(bytes));
  TiffReader reader(bytes);
  CASCADE_RETURN_IF_ERROR(reader.Open(kBaseAllocation + largest_strip));
  return reader.Read(image);
}

}  // namespace

const Codec kTiffCodec{"TIFF", ReadHeader, ReadPixels};

}  // namespace cascade
