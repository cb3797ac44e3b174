#pragma once

#include <cstddef>
#include <new>

#include <hwy/aligned_allocator.h>

namespace cascade {

// Uninitialised memory, aligned for any vector. Kernels load whole vectors, so it has room before
// its start and after its end.
template <class T>
class AlignedBuffer {
 public:
  explicit AlignedBuffer(size_t size) : memory_(hwy::AllocateAligned<T>(size + 2 * kRoom)) {
    if (!memory_) throw std::bad_alloc();
  }

  T* data() const { return memory_.get() + kRoom; }

 private:
  static constexpr int kRoom = 256;

  hwy::AlignedFreeUniquePtr<T[]> memory_;
};

}  // namespace cascade
