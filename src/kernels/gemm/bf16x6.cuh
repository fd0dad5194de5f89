// The unpacked product in single precision on Hopper's tensor cores. As a slab arrives, each value is split
// into three bf16 pieces that add up to it exactly: a's into registers, and b's into shared memory. Of the
// nine products of pieces, the six largest are summed, and promoted to an ordinary sum after each slab.
//
// bf16 has the range of single precision, so nothing is scaled. Only Inf, NaN and values under about 2^-110
// do not split exactly. A slab that has one is multiplied by add_dmma_step instead.
#pragma once

#include "kernels/gemm/dmma.cuh"

#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/wgmma.cuh"

namespace tilefly::kernels {

template <class Value, UnpackedShape Shape>
class Bf16x6 {
  using Ring = SlabRing<Value, Shape>;
  using Pair = DepthPair<float>;
  static constexpr int parts = parts_of<Value>;
  static constexpr int steps = bf16x6_depth / fragment_side;
  static constexpr int groups = Shape.columns / fragment_side;
  static constexpr int warpgroups = block_threads(Shape) / warpgroup_threads;
  static constexpr int planes_offset = ring_bytes(Shape, sizeof(Value));
  using Planes = PanelLayout<Shape.columns * parts, bf16x6_pieces, steps>;

 public:
  TILEFLY_DEVICE_INLINE void multiply(Ring& ring) {
    constexpr int stages = Shape.stages;
    // Each turn multiplies one slab, splits the next, and starts to load a later one over the first.
    TILEFLY_KEEP_LOOP
    for (int slab = -stages; slab < ring.slabs(); ++slab) {
      const float factor = is_lifted_ ? 1 / (lift * lift) : 1;
      bool is_split = false;
      if (slab >= -1) {
        wait_for_copies<stages - 2>();
        fence_shared_for_wgmma();
        is_split = count_in_block((remainders_ & low_half) != 0) == 0;
      }
      remainders_ = 0;
      const bool splits_next = slab >= -1 && slab + 1 < ring.slabs();
      const auto prepare_next = [&] {
        ring.start_loading(slab + stages);
        if (splits_next) split_b(ring, slab + 1);
      };
      if (slab >= 0 && is_split) {
        Accumulator slab_sums;
        start_products(slab_sums, slab);
        prepare_next();
        wgmma_wait<0>();
        promote(slab_sums, factor);
      } else {
        if (slab >= 0) add_in_double(ring, slab);
        prepare_next();
      }
      if (splits_next) split_a(ring, slab + 1);
    }
  }

  template <class Visit>
  TILEFLY_DEVICE_INLINE void for_each_sum(Visit visit) const {
    sums_.for_each(first_row(), 0, visit);
  }

 private:
  static constexpr unsigned low_half = 0xffff;

  // Tiny values seldom come alone. After a slab that does not split, the next ones are multiplied by `lift`,
  // which makes every finite value split, until one has a value whose products could then overflow.
  static constexpr float lift = 0x1p16F;
  static constexpr float most_lifted = 0x1p44F;

  TILEFLY_DEVICE_INLINE static int warp() {
    return static_cast<int>(static_cast<unsigned>(thread_index()) / warp_threads);
  }
  TILEFLY_DEVICE_INLINE static int first_row() { return warp() * warp_rows; }
  TILEFLY_DEVICE_INLINE static char* planes_of(int slab) {
    return shared_memory() + planes_offset + (slab & 1) * Planes::step_bytes;
  }

  template <int Count>
  TILEFLY_DEVICE_INLINE void lift_if_wanted(Pair (&pairs)[Count]) {
    if (!is_lifted_) return;
    TILEFLY_UNROLL
    for (Pair& pair : pairs) {
      if (fmaxf(fabsf(pair.first), fabsf(pair.second)) > most_lifted) remainders_ = low_half;
      pair = {pair.first * lift, pair.second * lift};
    }
  }

  /// Each piece's word has `first` in its low half.
  TILEFLY_DEVICE_INLINE void split(Pair pair, unsigned (&pieces)[bf16x6_pieces]) {
    TILEFLY_UNROLL
    for (int piece = 0; piece < bf16x6_pieces - 1; ++piece) {
      pieces[piece] = to_bfloats(pair.first, pair.second);
      pair = {pair.first - same_bits<float>(pieces[piece] << 16),
              pair.second - same_bits<float>(pieces[piece] & ~low_half)};
    }
    // What is left is a bf16, unless the value does not split. Of Inf or NaN it is a NaN whose low bits are
    // set.
    const unsigned first = bits_of_result(pair.first);
    const unsigned second = bits_of_result(pair.second);
    pieces[bf16x6_pieces - 1] = pick_bytes(first, second, 0x7632);
    remainders_ |= first | second;
  }

  TILEFLY_DEVICE_INLINE void split_a(const Ring& ring, int slab) {
    Pair pairs[2 * steps];
    TILEFLY_UNROLL
    for (int index = 0; index < 2 * steps; ++index)
      pairs[index] = ring.read_a(slab, first_row() + index % 2 * fragment_side, index / 2);
    lift_if_wanted(pairs);
    TILEFLY_UNROLL
    for (int index = 0; index < 2 * steps; ++index) {
      unsigned pieces[bf16x6_pieces];
      split(pairs[index], pieces);
      TILEFLY_UNROLL
      for (int piece = 0; piece < bf16x6_pieces; ++piece)
        a_[index / 4][piece].words[index % 4] = pieces[piece];
    }
  }

  /// Each warp of a warpgroup takes one step, and the warpgroups share out the columns.
  TILEFLY_DEVICE_INLINE void split_b(const Ring& ring, int slab) {
    constexpr int share = tiles_over(groups, warpgroups);
    constexpr int batch = tiles_over(share, tiles_over(share, 4));
    constexpr int group_words = fragment_side * slice_line_bytes / sizeof(unsigned);
    const int step = warp() % steps;
    const int own = warp() / steps;
    auto* const words = reinterpret_cast<unsigned*>(planes_of(slab) + step * Planes::slice_bytes) +
                        own * parts * group_words + thread_index() % warp_threads;
    const auto exists = [&](int number) {
      return number < share && ((number + 1) * warpgroups <= groups || own + number * warpgroups < groups);
    };
    TILEFLY_UNROLL
    for (int first = 0; first < share; first += batch) {
      Pair pairs[batch]{};
      TILEFLY_UNROLL
      for (int index = 0; index < batch; ++index) {
        if (exists(first + index))
          pairs[index] = ring.read_b(slab, (own + (first + index) * warpgroups) * fragment_side, step);
      }
      lift_if_wanted(pairs);
      TILEFLY_UNROLL
      for (int index = 0; index < batch; ++index) {
        if (!exists(first + index)) continue;
        unsigned pieces[bf16x6_pieces];
        split(pairs[index], pieces);
        TILEFLY_UNROLL
        for (int piece = 0; piece < bf16x6_pieces; ++piece) {
          unsigned* const to = words + piece * Planes::plane_bytes / sizeof(unsigned) +
                               (first + index) * warpgroups * parts * group_words;
          to[0] = parts == 2 ? pieces[piece] ^ sign_bit : pieces[piece];
          if constexpr (parts == 2) to[group_words] = pick_bytes(pieces[piece], 0, 0x1032);
        }
      }
    }
  }

  /// The smallest terms come first, since the tensor cores cut each off at the size of the sum so far.
  TILEFLY_DEVICE_INLINE void start_products(Accumulator& slab_sums, int slab) const {
    const SharedMatrix<Planes::slice_bytes> b(planes_of(slab));
    wgmma_fence();
    TILEFLY_UNROLL
    for (int order = bf16x6_pieces - 1; order >= 0; --order) {
      TILEFLY_UNROLL
      for (int piece = 0; piece <= order; ++piece) {
        TILEFLY_UNROLL
        for (int mma = 0; mma < Planes::step_mmas; ++mma) {
          const bool is_first = order == bf16x6_pieces - 1 && piece == 0 && mma == 0;
          wgmma_bfloats<Planes::lines>(slab_sums, a_[mma][piece],
                                       b + (mma * Planes::mma_bytes + (order - piece) * Planes::plane_bytes),
                                       is_first ? Accumulate::no : Accumulate::yes);
        }
      }
    }
    wgmma_commit();
  }

  TILEFLY_DEVICE_INLINE void promote(Accumulator& slab_sums, float factor) {
    fence_registers<Planes::lines / 2>(slab_sums);
    TILEFLY_UNROLL
    for (int index = 0; index < Planes::lines / 2; ++index) {
      float& sum = sums_.at[0][index / 4][index % 4];
      sum = fmaf(slab_sums[index], factor, sum);
    }
  }

  /// It ends with a barrier, since the slab's stage is about to be loaded again.
  TILEFLY_DEVICE_INLINE void add_in_double(const Ring& ring, int slab) {
    constexpr int batch = groups * parts % 4 == 0 ? 4 / parts : (groups % 3 == 0 ? 3 : 2 - groups % 2);
    TILEFLY_UNROLL
    for (int first = 0; first < groups; first += batch) {
      FragmentSums<Value, double, warp_rows, batch * fragment_side> exact;
      TILEFLY_KEEP_LOOP
      for (int step = 0; step < steps; ++step)
        add_dmma_step(exact, ring, slab, step, first_row(), first * fragment_side);
      TILEFLY_UNROLL
      for (int index = 0; index < batch * parts * 4; ++index) {
        sums_.at[0][first * parts + index / 4][index % 4] +=
            static_cast<float>(exact.at[0][index / 4][index % 4]);
      }
    }
    is_lifted_ = !is_lifted_;
    sync_block();
  }

  FragmentSums<Value, float, warp_rows, Shape.columns> sums_;
  RegisterMatrix a_[Planes::step_mmas][bf16x6_pieces]{};
  unsigned remainders_ = 0;  ///< Of the slab that is being split.
  bool is_lifted_ = false;
};

}  // namespace tilefly::kernels
