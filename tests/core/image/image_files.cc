#include "tests/core/image/image_files.h"

#include <jpeglib.h>
#include <png.h>
#include <tiffio.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>

#include <absl/strings/str_cat.h>
#include <opencv2/imgcodecs.hpp>

#include "cascade/dataset/files.h"
#include "tests/support/status.h"
#include "tests/support/temp_dir.h"

namespace cascade::test {
namespace {

using std::string_literals::operator""s;

std::string LittleEndian(size_t value, int bytes) {
  std::string result;
  for (int i = 0; i < bytes; ++i) result += static_cast<char>(value >> 8 * i);
  return result;
}

std::string BigEndian(size_t value, int bytes) {
  const std::string little = LittleEndian(value, bytes);
  return {little.rbegin(), little.rend()};
}

std::string Exif(int orientation) {
  return "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1"s + BigEndian(orientation, 2) + std::string(6, 0);
}

}  // namespace

cv::Mat Noise(int type, cv::Size size) {
  cv::Mat image(size, type);
  cv::RNG(7).fill(image, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
  return image;
}

std::string EncodeWithOpenCv(const char* extension, const cv::Mat& image,
                             const std::vector<int>& options) {
  std::vector<uint8_t> bytes;
  cv::imencode(extension, image, bytes, options);
  return {bytes.begin(), bytes.end()};
}

std::string CmykJpeg() {
  cv::Mat inks = Noise(CV_8UC4);
  jpeg_error_mgr errors;
  jpeg_compress_struct info{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&info);
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &buffer, &size);
  info.image_width = inks.cols;
  info.image_height = inks.rows;
  info.input_components = 4;
  info.in_color_space = JCS_CMYK;
  jpeg_set_defaults(&info);
  jpeg_start_compress(&info, TRUE);
  for (int y = 0; y < inks.rows; ++y) {
    JSAMPROW row = inks.ptr(y);
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  std::string bytes(buffer, buffer + size);
  std::free(buffer);
  return bytes;
}

std::string PngOfType(int colour_type, int bit_depth, bool interlaced) {
  cv::Mat pixels = Noise(CV_16UC4);  // Wide enough for any type.
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp png, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(data, data + size);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  png_set_IHDR(png, info, pixels.cols, pixels.rows, bit_depth, colour_type, interlaced ? 1 : 0, 0,
               0);
  if (colour_type == PNG_COLOR_TYPE_PALETTE) {
    png_set_PLTE(png, info, pixels.ptr<png_color>(), 1 << bit_depth);
    png_set_tRNS(png, info, pixels.ptr(), 2, nullptr);
  }
  if (interlaced) png_set_gAMA(png, info, 0.45455);  // It changes how libpng makes grey.
  std::vector<png_bytep> rows(pixels.rows);
  for (int y = 0; y < pixels.rows; ++y) rows[y] = pixels.ptr(y);
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

std::string TiledTiff(int orientation) {
  constexpr int kTile = 16;
  const TempDir folder;
  const std::string path = folder.path() / "tiled.tif";
  TIFF* tiff = TIFFOpen(path.c_str(), "wb");
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 53},
                                   {TIFFTAG_IMAGELENGTH, 37},
                                   {TIFFTAG_TILEWIDTH, kTile},
                                   {TIFFTAG_TILELENGTH, kTile},
                                   {TIFFTAG_SAMPLESPERPIXEL, 3},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                   {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                                   {TIFFTAG_ORIENTATION, orientation}}) {
    TIFFSetField(tiff, tag, value);
  }
  const int tiles = static_cast<int>(TIFFNumberOfTiles(tiff));
  cv::Mat pixels = Noise(CV_8UC3, {kTile * kTile, tiles});
  for (int i = 0; i < tiles; ++i) TIFFWriteEncodedTile(tiff, i, pixels.ptr(i), 3 * pixels.cols);
  TIFFClose(tiff);
  return Must(ReadFile(path));
}

std::string JpegWithOrientation(std::string jpeg, int orientation) {
  const std::string exif = "Exif\0\0"s + Exif(orientation);
  return jpeg.insert(2, "\xFF\xE1" + BigEndian(exif.size() + 2, 2) + exif);
}

std::string PngWithOrientation(std::string png, int orientation) {
  const std::string chunk = "eXIf" + Exif(orientation);
  const auto sum = crc32(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  return png.insert(png.size() - 12, BigEndian(chunk.size() - 4, 4) + chunk + BigEndian(sum, 4));
}

std::string WebpWithOrientation(const std::string& webp, cv::Size size, int orientation) {
  const std::string exif = Exif(orientation);
  const std::string body =
      absl::StrCat("WEBPVP8X", LittleEndian(10, 4), LittleEndian(8, 4),
                   LittleEndian(size.width - 1, 3), LittleEndian(size.height - 1, 3),
                   webp.substr(12), "EXIF", LittleEndian(exif.size(), 4), exif);
  return absl::StrCat("RIFF", LittleEndian(body.size(), 4), body);
}

std::vector<NamedFile> EveryKindOfImage() {
  const cv::Mat grey = Noise(CV_8UC1);
  const cv::Mat colour = Noise(CV_8UC3);
  const cv::Mat alpha = Noise(CV_8UC4);
  return {
      {"grey JPEG", EncodeWithOpenCv(".jpg", grey)},
      {"colour JPEG", EncodeWithOpenCv(".jpg", colour)},
      {"progressive JPEG", EncodeWithOpenCv(".jpg", colour, {cv::IMWRITE_JPEG_PROGRESSIVE, 1})},
      {"JPEG with restarts", EncodeWithOpenCv(".jpg", colour, {cv::IMWRITE_JPEG_RST_INTERVAL, 2})},
      {"CMYK JPEG", CmykJpeg()},
      {"1-bit PNG", PngOfType(PNG_COLOR_TYPE_GRAY, 1, false)},
      {"16-bit grey PNG", PngOfType(PNG_COLOR_TYPE_GRAY, 16, false)},
      {"grey and alpha PNG", PngOfType(PNG_COLOR_TYPE_GRAY_ALPHA, 8, false)},
      {"palette PNG", PngOfType(PNG_COLOR_TYPE_PALETTE, 4, false)},
      {"colour PNG", PngOfType(PNG_COLOR_TYPE_RGB, 8, false)},
      {"interlaced PNG", PngOfType(PNG_COLOR_TYPE_RGB, 8, true)},
      {"16-bit alpha PNG", PngOfType(PNG_COLOR_TYPE_RGB_ALPHA, 16, false)},
      {"lossy WebP", EncodeWithOpenCv(".webp", colour, {cv::IMWRITE_WEBP_QUALITY, 80})},
      {"lossless alpha WebP", EncodeWithOpenCv(".webp", alpha)},
      {"grey TIFF", EncodeWithOpenCv(".tif", grey)},
      {"TIFF in strips", EncodeWithOpenCv(".tif", Noise(CV_8UC3, {301, 47}))},
      {"16-bit TIFF", EncodeWithOpenCv(".tif", Noise(CV_16UC3))},
      {"alpha TIFF", EncodeWithOpenCv(".tif", alpha)},
      {"tiled TIFF", TiledTiff(1)},
      {"palette BMP", EncodeWithOpenCv(".bmp", grey)},
      {"colour BMP", EncodeWithOpenCv(".bmp", colour)},
      {"alpha BMP", EncodeWithOpenCv(".bmp", alpha)},
      {"PGM", EncodeWithOpenCv(".pgm", grey)},
      {"PPM", EncodeWithOpenCv(".ppm", colour)},
      {"16-bit PGM", EncodeWithOpenCv(".pgm", Noise(CV_16UC1))},
      {"16-bit PPM", EncodeWithOpenCv(".ppm", Noise(CV_16UC3))},
  };
}

}  // namespace cascade::test
