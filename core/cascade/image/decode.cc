#include "cascade/image/decode.h"

#include <new>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"
#include "cascade/image/orientation.h"

namespace cascade {
namespace {

using std::string_view_literals::operator""sv;

// A kind of file. Those that we do not read are listed so that the refusal can name them.
struct Signature {
  size_t offset;
  std::string_view magic;
  const Codec* codec;
  const char* description;
};

constexpr Signature kSignatures[] = {
    {0, "\xFF\xD8\xFF", &kJpegCodec},
    {0, "\x89PNG", &kPngCodec},
    {8, "WEBP", &kWebpCodec},
    {0, "II*\0"sv, &kTiffCodec},
    {0, "MM\0*"sv, &kTiffCodec},
    {0, "II+\0"sv, &kTiffCodec},
    {0, "MM\0+"sv, &kTiffCodec},
    {0, "BM", &kBmpCodec},
    {0, "P5", &kPnmCodec},
    {0, "P6", &kPnmCodec},
    {0, "P1", nullptr, "a PBM bitmap"},
    {0, "P4", nullptr, "a PBM bitmap"},
    {0, "P2", nullptr, "a PGM image in text form"},
    {0, "P3", nullptr, "a PPM image in text form"},
    {0, "GIF8", nullptr, "a GIF image"},
    {4, "ftypavi", nullptr, "an AVIF image"},
    {4, "ftyphei", nullptr, "a HEIC image"},
    {4, "ftypmif1", nullptr, "a HEIC image"},
    {4, "ftyp", nullptr, "a video"},
    {128, "DICM", nullptr, "a DICOM file"},
    {0, "%PDF", nullptr, "a PDF document"},
    {0, "PK\3\4", nullptr, "a ZIP archive"},
    {0, "<", nullptr, "an HTML or XML page"},
    {0, "version https://git-lfs", nullptr, "a Git LFS pointer"},
};

absl::StatusOr<const Codec*> FindCodec(std::string_view bytes) {
  if (bytes.empty()) return absl::InvalidArgumentError("the image file is empty");
  if (bytes.size() > kMaxImageBytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the image file has %d bytes, over the limit of %d", bytes.size(), kMaxImageBytes));
  }
  const char* description = "of an unknown kind";
  for (const Signature& signature : kSignatures) {
    if (bytes.size() > signature.offset &&
        bytes.substr(signature.offset).starts_with(signature.magic)) {
      if (signature.codec != nullptr) return signature.codec;
      description = signature.description;
      break;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the file is ", description,
                   ", not a JPEG, PNG, WebP, TIFF, BMP or binary PGM or PPM image"));
}

absl::Status CheckSize(Size size) {
  if (size.empty()) {
    return absl::InvalidArgumentError(
        absl::StrFormat("an image of %dx%d has no pixels", size.width, size.height));
  }
  if (size.area() > kMaxImagePixels || std::max(size.width, size.height) > kMaxImageSide) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the image is too large: %dx%d pixels, where the limit is %d megapixels and %d a side",
        size.width, size.height, kMaxImagePixels / 1'000'000, kMaxImageSide));
  }
  return absl::OkStatus();
}

absl::Status Refusal(const Codec& codec, const absl::Status& cause) {
  return {cause.code(), absl::StrCat("cannot read the ", codec.name, " image: ", cause.message())};
}

absl::StatusOr<ImageHeader> ReadHeader(const Codec& codec, std::string_view bytes) {
  absl::StatusOr<ImageHeader> header = codec.read_header(bytes);
  if (!header.ok()) return Refusal(codec, header.status());
  CASCADE_RETURN_IF_ERROR(CheckSize(header->size));
  if (header->scratch_bytes > kMaxDecoderScratch) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the image is too large for this kind of %s: decoding %dx%d pixels takes "
                        "%d MiB, over the limit of %d; save it as a baseline JPEG or a PNG",
                        codec.name, header->size.width, header->size.height,
                        header->scratch_bytes >> 20, kMaxDecoderScratch >> 20));
  }
  return header;
}

void SwapRedAndBlue(ImageView source, Image& target) {
  for (int y = 0; y < source.height; ++y) {
    for (size_t x = 0; x < target.stride(); x += 3) {
      std::reverse_copy(source.row(y) + x, source.row(y) + x + 3, target.row(y) + x);
    }
  }
}

}  // namespace

absl::StatusOr<Image> DecodeImage(std::string_view bytes, PixelFormat format) {
  CASCADE_ASSIGN_OR_RETURN(const Codec* codec, FindCodec(bytes));
  CASCADE_ASSIGN_OR_RETURN(const ImageHeader header, ReadHeader(*codec, bytes));
  try {
    Image image(header.size, format == PixelFormat::kGrey ? format : PixelFormat::kRgb);
    if (const absl::Status read = codec->read_pixels(bytes, image); !read.ok()) {
      return Refusal(*codec, read);
    }
    if (format == PixelFormat::kBgr) {
      Image swapped(header.size, format);
      SwapRedAndBlue(image, swapped);
      image = std::move(swapped);
    }
    return TurnUpright(std::move(image), header.orientation);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "not enough memory for an image of %dx%d pixels", header.size.width, header.size.height));
  }
}

absl::StatusOr<ImageHeader> ReadImageHeader(std::string_view bytes) {
  CASCADE_ASSIGN_OR_RETURN(const Codec* codec, FindCodec(bytes));
  return ReadHeader(*codec, bytes);
}

absl::StatusOr<Size> ReadImageSize(std::string_view bytes) {
  CASCADE_ASSIGN_OR_RETURN(const ImageHeader header, ReadImageHeader(bytes));
  return UprightSize(header.size, header.orientation);
}

absl::StatusOr<ImageView> ViewRawPixels(std::string_view bytes, Size size, PixelFormat format,
                                        size_t stride) {
  CASCADE_RETURN_IF_ERROR(CheckSize(size));
  const size_t row = static_cast<size_t>(size.width) * ChannelCount(format);
  if (stride == 0) stride = row;
  if (stride < row || stride > kMaxImageBytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("a stride of %d bytes does not suit rows of %d bytes", stride, row));
  }
  // Too many bytes are refused as well: they mean a wrong size or format, and a garbled picture.
  const size_t needed = stride * (size.height - 1) + row;
  if (bytes.size() < needed || bytes.size() > stride * size.height) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%dx%d raw pixels with a stride of %d take %d bytes, but %d were given",
                        size.width, size.height, stride, stride * size.height, bytes.size()));
  }
  return ImageView{AsBytes(bytes), size.width, size.height, stride, format};
}

}  // namespace cascade
