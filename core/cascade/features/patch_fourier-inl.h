// The Fourier transform of a tile of 64x64 complex values. It takes its input from one function and
// gives its output to another, so that the steps before and after it need no pass of their own.
// Highway includes this once for each instruction set.

#if defined(CASCADE_FEATURES_PATCH_FOURIER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_FEATURES_PATCH_FOURIER_INL_H_
#undef CASCADE_FEATURES_PATCH_FOURIER_INL_H_
#else
#define CASCADE_FEATURES_PATCH_FOURIER_INL_H_
#endif

#include <array>
#include <complex>
#include <numbers>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE::fourier {

inline constexpr int kRadix = 8;
inline constexpr int kSide = kRadix * kRadix;
inline constexpr int kLanes = kLanesOf<F32>;
inline constexpr int kLineFloats = 16;
inline constexpr int kTileFloats = 2 * kSide * kSide;

using Floats = hn::Vec<F32>;

// Lanes are neighbouring columns.
struct Complex {
  Floats re;
  Floats im;
};

HWY_INLINE Complex Load(const float* from) {
  return {Held(hn::Load(F32(), from)), Held(hn::Load(F32(), from + kLanes))};
}

HWY_INLINE void Store(Complex value, float* to) {
  hn::Store(value.re, F32(), to);
  hn::Store(value.im, F32(), to + kLanes);
}

// conj(a) * b
HWY_INLINE Complex ConjugateTimes(Complex a, Complex b) {
  a = {Held(a.re), Held(a.im)};
  return {hn::MulAdd(a.im, b.im, a.re * b.re), hn::NegMulAdd(a.im, b.re, a.re * b.im)};
}

// Where a tile keeps the row `low + 8 * high` of the vector of columns that starts at `column`:
// in the order in which a transform reads and writes them.
constexpr int Place(int column, int low, int high) {
  return 2 * (column * kSide + (low * kRadix + high) * kLanes);
}

// exp(2 pi i * j * k / 64) at 8 * j + k.
inline const std::array<std::complex<float>, kSide>& Turns() {
  static const auto turns = [] {
    std::array<std::complex<float>, kSide> all;
    for (int j = 0; j < kRadix; ++j) {
      for (int k = 0; k < kRadix; ++k) {
        all[kRadix * j + k] = std::polar(1.0, 2 * std::numbers::pi * j * k / kSide);
      }
    }
    return all;
  }();
  return turns;
}

struct Butterfly {
  Complex sum;
  Complex difference;
};

HWY_INLINE Butterfly Plain(Complex a, Complex b) {
  return {{a.re + b.re, a.im + b.im}, {a.re - b.re, a.im - b.im}};
}

// With b turned by -90 degrees first.
HWY_INLINE Butterfly Turned(Complex a, Complex b) {
  return {{a.re + b.im, a.im - b.re}, {a.re - b.im, a.im + b.re}};
}

// With b divided by the root of 2 first.
HWY_INLINE Butterfly Scaled(Complex a, Complex b) {
  const Floats factor = hn::Set(F32(), std::numbers::sqrt2_v<float> / 2);
  return {{hn::MulAdd(factor, b.re, a.re), hn::MulAdd(factor, b.im, a.im)},
          {hn::NegMulAdd(factor, b.re, a.re), hn::NegMulAdd(factor, b.im, a.im)}};
}

// The transform of load(0) to load(7), given to store(i, value). Both are called between the sums,
// so that the multipliers that they use work at the same time as the adders.
template <class Loader, class Storer>
HWY_INLINE void TransformEight(Loader load, Storer store) {
  const auto first = [&](int i) HWY_ATTR { return Plain(load(i), load(i + 4)); };
  const auto last = [&](int i, Butterfly result) HWY_ATTR {
    store(i, result.sum);
    store(i + 4, result.difference);
  };
  Butterfly v0 = first(0);
  Butterfly v2 = first(2);
  Butterfly even = Plain(v0.sum, v2.sum);
  Butterfly v1 = first(1);
  Butterfly even_turned = Turned(v0.difference, v2.difference);
  Butterfly v3 = first(3);
  Butterfly odd = Plain(v1.sum, v3.sum);
  last(0, Plain(even.sum, odd.sum));
  auto [one, three] = Turned(v1.difference, v3.difference);
  last(2, Turned(even.difference, odd.difference));
  // These two are turned by -45 and -135 degrees.
  last(1, Scaled(even_turned.sum, {one.re + one.im, one.im - one.re}));
  Butterfly negated = Scaled(even_turned.difference, {three.re - three.im, three.re + three.im});
  last(3, {negated.difference, negated.sum});
}

// Transforms one vector of columns. load(low, high) gives the row low + 8 * high, and
// store(low, high, value) takes it. `work` is as large as a vector of a tile's columns. The turns
// between the two passes belong to the first if kTurnEarly, else to the second.
template <bool kTurnEarly, class Loader, class Storer>
HWY_INLINE void TransformColumns(Loader load, float* work, Storer store) {
  const std::complex<float>* turns = Turns().data();
  const auto turned = [=](bool now, int low, int i, Complex value) HWY_ATTR {
    if (!now || i == 0) return value;
    const std::complex<float>& turn = turns[low * kRadix + i];
    return ConjugateTimes({hn::Set(F32(), turn.real()), hn::Set(F32(), turn.imag())}, value);
  };
#pragma GCC unroll 1
  for (int low = 0; low < kRadix; ++low) {
    TransformEight([&](int i) HWY_ATTR { return load(low, i); },
                   [&](int i, Complex value) HWY_ATTR {
                     Store(turned(kTurnEarly, low, i, value), work + Place(0, i, low));
                   });
  }
#pragma GCC unroll 1
  for (int low = 0; low < kRadix; ++low) {
    TransformEight(
        [&](int i) HWY_ATTR { return turned(!kTurnEarly, low, i, Load(work + Place(0, low, i))); },
        [&](int i, Complex value) HWY_ATTR { store(low, i, value); });
  }
}

// Transposes a square of kLanes rows. Both places are those of its first row.
HWY_INLINE void Transpose(const float* from, float* to) {
  const F32 d;
  constexpr int kBlocks = kLanes / 4;
  const auto place = [](int row) { return Place(0, row % kRadix, row / kRadix); };
  // First each fourth row is shuffled with its like, until a vector has a block of 16 bytes from
  // each of them. parts[i][j] then holds the columns j + kBlocks * (0, 1, 2, 3).
  Floats parts[4][kBlocks];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    Floats* v = parts[i];
    for (int j = 0; j < kBlocks; ++j) v[j] = hn::Load(d, from + place(4 * j + i));
    for (int apart = 1; apart < kBlocks; apart *= 2) {
      for (int j = 0; j < kBlocks; ++j) {
        if ((j & apart) != 0) continue;
        const Floats even = hn::ConcatEven(d, v[j + apart], v[j]);
        v[j + apart] = hn::ConcatOdd(d, v[j + apart], v[j]);
        v[j] = even;
      }
    }
  }
  // The rest happens within blocks, which is cheaper.
#pragma GCC unroll 4
  for (int j = 0; j < kBlocks; ++j) {
    const auto finish = [&](int first, Floats even, Floats odd) HWY_ATTR {
      hn::Store(hn::InterleaveLower(d, even, odd), d, to + place(j + kBlocks * first));
      hn::Store(hn::InterleaveUpper(d, even, odd), d, to + place(j + kBlocks * (first + 1)));
    };
    finish(0, hn::InterleaveLower(d, parts[0][j], parts[2][j]),
           hn::InterleaveLower(d, parts[1][j], parts[3][j]));
    finish(2, hn::InterleaveUpper(d, parts[0][j], parts[2][j]),
           hn::InterleaveUpper(d, parts[1][j], parts[3][j]));
  }
}

// The transform, transposed, so that a second one restores the axes. Only the first `columns` are
// made, from the right to the left. load(column, low, high) and store(column, low, high, value)
// count as Place does. They may work on the same tile. prefetch(place) is told of each cache line
// that will soon be loaded.
template <class Loader, class Storer, class Prefetcher>
HWY_INLINE void Transform(Loader load, int columns, Storer store, Prefetcher prefetch) {
  HWY_ALIGN float work[2 * kSide * kLanes];
  HWY_ALIGN float halfway[kTileFloats];
  for (int column = 0; column < kSide; column += kLanes) {
    TransformColumns<false>([&](int low, int high) HWY_ATTR { return load(column, low, high); },
                            work,
                            [&](int low, int high, Complex value) HWY_ATTR {
                              Store(value, work + Place(0, low, high));
                              for (int line = 0; line < 2 * kLanes; line += kLineFloats) {
                                prefetch(Place(column + kLanes, low, high) + line);
                              }
                            });
    for (int row = 0; row < columns; row += kLanes) {
      for (int part = 0; part <= kLanes; part += kLanes) {
        Transpose(work + Place(0, row % kRadix, row / kRadix) + part,
                  halfway + Place(row, column % kRadix, column / kRadix) + part);
      }
    }
  }
  for (int column = (columns - 1) / kLanes * kLanes; column >= 0; column -= kLanes) {
    TransformColumns<true>(
        [&](int low, int high) HWY_ATTR { return Load(halfway + Place(column, low, high)); }, work,
        [&](int low, int high, Complex value) HWY_ATTR { store(column, low, high, value); });
  }
}

}  // namespace cascade::HWY_NAMESPACE::fourier
HWY_AFTER_NAMESPACE();

#endif
