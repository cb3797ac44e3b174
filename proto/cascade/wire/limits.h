#pragma once

#include <cstddef>
#include <cstdint>

// The limits that the .proto files state.
namespace cascade::wire {

inline constexpr int kMaxMessageBytes = 128 << 20;
inline constexpr size_t kMaxChunkBytes = 1 << 20;
inline constexpr int kMaxChunksPerCall = 10'000;
inline constexpr int64_t kMaxItemBytes = 1 << 30;
inline constexpr size_t kMaxManifestBytes = 128 << 20;
inline constexpr int kMaxBatchImages = 256;
inline constexpr int kMaxRequestModels = 16;
inline constexpr size_t kMaxReplyDetections = 100'000;
inline constexpr int kMaxMarginMapSide = 4096;
inline constexpr int kMaxMarginMapSideOfSeveral = 1024;
inline constexpr int64_t kMaxMarginMapPixels = 64'000'000;

}  // namespace cascade::wire
