// The last step of an inverse short-time transform. A tile is a run of frames in shared memory, and makes the
// samples that no other frame covers. So tiles overlap, and no block adds to another's results.
#pragma once

#include "kernels/fft/tile.cuh"

namespace tilefly::kernels {

/// The sink's limits are the samples', and along axis 1 the source's are the frames'.
template <class Element, int Threads, Overlap Frames, class Real>
TILEFLY_DEVICE_INLINE void overlap_add(const Tile<Real>& tile) {
  constexpr int terms = overlapping_frames(Frames);
  constexpr int begin = (terms - 1) * Frames.hop;
  const Limits& frames = tile.source_box->along[1];
  const Limits& samples = tile.sink_box->along[0];
  const Int64 first_frame = frames.shift + tile.segment.along[1];
  const Int64 first_sample = samples.shift + tile.segment.along[1] * Frames.hop;
  const int low_frame = clamped_index(-first_frame);
  const int high_frame = clamped_index(frames.length - first_frame);
  const int low = clamped_index(-first_sample);
  const int high = clamped_index(samples.length - first_sample);
  const auto* const values = reinterpret_cast<const Element*>(shared_memory());

  by_alignment<Element, Space::device>(tile.sink, [&](auto aligned) {
    TILEFLY_UNROLL_BY_FOUR
    for (int place = begin + fresh_thread_index(Threads); place < Frames.count * Frames.hop;
         place += Threads) {
      const auto last = static_cast<int>(static_cast<unsigned>(place) / Frames.hop);
      Element sum{};
      Real weights = 0;
      TILEFLY_UNROLL
      for (int term = 0; term < terms; ++term) {
        const int frame = last - term;
        const int index = place - frame * Frames.hop;
        if (frame < low_frame || frame >= high_frame || (term + 1 == terms && index >= Frames.length))
          continue;
        const Real weight = load_constant(tile.template table<Real>(Frames.window_table) + index);
        const Element* value = values + frame * Frames.frame_pitch + index * Frames.index_pitch;
        sum = sum + scaled(load_element<Space::shared, true>(value), weight);
        weights += weight * weight;
      }
      if (place >= low && place < high) {
        store_element<Space::device, decltype(aligned)::value>(
            reinterpret_cast<Element*>(tile.sink) + place * samples.stride, scaled(sum, 1 / weights));
      }
    }
  });
}

}  // namespace tilefly::kernels
