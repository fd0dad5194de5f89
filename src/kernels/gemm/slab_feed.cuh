// The loading warpgroup of an unpacked product whose blocks are persistent, and whose warps are specialised.
// It is the block's first, and alone knows the tiles. It needs Hopper.
#pragma once

#include "kernels/gemm/barrier_ring.cuh"
#include "kernels/gemm/output_tile.cuh"
#include "kernels/gemm/unpacked_grid.cuh"

namespace tilefly::kernels {

/// A slab's tag is the place of its tile, with no columns but in the tile's last slab. No rows end the
/// kernel.
using SlabTag = OutputPlace;

template <class Value, UnpackedShape Shape, int NotesOffset>
struct SlabFeed {
  using Ring = Stages<Value, Shape>;
  using SlabRing = BarrierRing<Shape.stages, NotesOffset, stage_notes_bytes>;

  /// A selective launch nearly always has nothing to do, and its time is then that of fetching its code. So
  /// the whole block asks this first.
  TILEFLY_DEVICE_INLINE static bool is_idle(const PlainArguments& arguments) {
    if (!Shape.is_selective || arguments.selection.any == nullptr) return false;
    release_successor();
    wait_for_predecessor();
    return lanes_where(*arguments.selection.any != 0 || is_zero(value_of<Value>(arguments.product.alpha))) ==
           0;
  }

  /// One thread calls it, with the number of warps that release each slab.
  TILEFLY_DEVICE_INLINE static void initialize(int warps) {
    SlabRing().initialize(warpgroup_threads + 1, warps);
  }

  TILEFLY_DEVICE_INLINE static void load(const PlainArguments& arguments) {
    SlabRing slabs;
    const auto announce = [&](SlabTag tag) {
      arrive_after_copies(slabs.full());
      if (thread_index() == 0) {
        slabs.template tag<SlabTag>() = tag;
        arrive_at(slabs.full());
      }
      slabs.advance();
    };
    overlap_launches();
    for_each_unpacked_tile<Value, Shape, true>(arguments, [&](const Product& product, Corner corner) {
      const OutputPlace place = output_place<Value, Shape>(product, corner);
      SlabLoader<Value, Shape, warpgroup_threads> loader(product, corner, 0, static_cast<int>(product.depth));
      // A tile with no depth gets one slab of zeros.
      TILEFLY_KEEP_LOOP
      for (bool is_last = false; !is_last;) {
        slabs.wait_until_empty();
        loader.start_loading(slabs.stage() * Ring::bytes);
        is_last = !loader.has_more();
        announce({place.start, place.rows, is_last ? place.columns : 0});
      }
    });
    slabs.wait_until_empty();
    announce({});
    commit_copies();
    wait_for_copies<0>();
  }

  /// Waits for the next slab. False if there is none.
  TILEFLY_DEVICE_INLINE static bool receive(const SlabRing& slabs, SlabTag& tag) {
    slabs.wait_until_full();
    tag = slabs.template tag<SlabTag>();
    return lanes_where(tag.rows > 0) != 0;
  }

  /// The same for the tile's next slab, after the one with `tag`. Nothing waits for the new tag.
  TILEFLY_DEVICE_INLINE static bool receive_more(const SlabRing& slabs, SlabTag& tag) {
    if (lanes_where(tag.columns != 0) != 0) return false;
    slabs.wait_until_full();
    tag = slabs.template tag<SlabTag>();
    return true;
  }
};

}  // namespace tilefly::kernels
