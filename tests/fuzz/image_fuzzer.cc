// Images and .vec files: what is read has the size that its header gave, and every pixel is there.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "tests/fuzz/require.h"

namespace cascade::fuzz {
namespace {

void FuzzImage(std::string_view bytes) {
  constexpr int64_t kMaxPixels = 1 << 20;  // More would only slow the search.
  const absl::StatusOr<Size> size = ReadImageSize(bytes);
  if (!size.ok() || size->area() > kMaxPixels) return;
  const auto format = static_cast<PixelFormat>(bytes.size() % 3);
  const absl::StatusOr<Image> image = DecodeImage(bytes, format);
  if (image.ok()) Require(image->size() == *size && image->format() == format);
}

void FuzzVec(std::string_view bytes) {
  const absl::StatusOr<VecInfo> info = InspectVec(bytes);
  if (!info.ok()) return;
  const absl::StatusOr<std::vector<Image>> samples = ReadVec(bytes, info->size);
  Require(samples.ok() && std::ssize(*samples) == info->count);
  constexpr size_t kHeaderBytes = 12;
  const std::string written = WriteVec(std::vector<ImageView>(samples->begin(), samples->end()));
  Require(bytes.substr(kHeaderBytes).starts_with(written.substr(kHeaderBytes)));
}

}  // namespace
}  // namespace cascade::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  cascade::fuzz::FuzzImage({data, size});
  cascade::fuzz::FuzzVec({data, size});
  return 0;
}
