// One stage of a transform: every thread loads its butterflies, transforms them in registers, and stores
// them.
#pragma once

#include "kernels/fft/line_map.cuh"
#include "kernels/fft/real_butterfly.cuh"
#include "kernels/fft/stage_shape.cuh"
#include "kernels/fft/twiddles.cuh"
#include "kernels/outliers/screen.cuh"

namespace tilefly::kernels {

template <class Real, int Threads, AxisTransform Line, int Number>
class Stage {
  using Value = Complex<Real>;
  using Offset = OffsetFor<reach_of(Line.lines)>;

  static constexpr StageShape shape = stage_shape(Line, Number);
  static constexpr int radix = shape.radix;
  static constexpr int kept = shape.kept;
  static constexpr int loaded = shape.forward ? radix : kept;
  static constexpr int stored = shape.backward ? radix : kept;
  static constexpr int pitch = Line.digits[shape.digit].pitch;
  static constexpr int spacing = shape.spacing;
  static constexpr unsigned interleave = shape.interleave;
  static constexpr unsigned per_line = shape.per_line;
  static constexpr unsigned count = shape.butterflies;
  static constexpr int rounds = (count + Threads - 1) / Threads;
  static constexpr int held = held_rounds(shape.overwrites, rounds, kept * sizeof(Value));
  static constexpr bool may_overhang = is_ragged(Line.lines);
  static constexpr bool to_cluster = shape.last && Line.sink.space == Space::cluster;
  static constexpr bool has_barrier = shape.overwrites || (shape.first && shape.last);

  // Rader's algorithm convolves all values but the first. The line's first butterfly keeps that one in
  // the last place of the line's shared memory.
  static constexpr bool is_rader = Line.source.prime_method == PrimeMethod::permutation;
  static constexpr int spare_place = Line.line_pitch - 1;

  struct Butterfly {
    Value values[radix];
    Value spare;
    unsigned number;
    unsigned line_number;
    unsigned within;
    int index;
    bool inside;  // Lines that overhang the array read the tile's first line instead, and store nothing.
    Location<Offset> line;
    Value* work_line;
    Value* work;
  };

 public:
  TILEFLY_DEVICE_INLINE static void run(const Tile<Real>& tile) {
    TILEFLY_KEEP_LOOP
    for (int round = 0; round < rounds; round += held) {
      const int thread = fresh_thread_index(Threads);
      if (!has_barrier && static_cast<unsigned>(thread + round * Threads) >= count) break;
      // Zeroed, or the registers of a butterfly that may not exist would be live from the start of the
      // kernel.
      Butterfly butterflies[held]{};
      TILEFLY_UNROLL
      for (int slot = 0; slot < held; ++slot)
        place(butterflies[slot], tile, thread + (round + slot) * Threads);

      using Element = ElementOf<Real, Line.source>;
      by_alignment_at<Element, shape.first ? Line.source.space : Space::shared, true>(
          tile, [&](auto aligned) {
            for_each(butterflies, [&](Butterfly& one) { load<decltype(aligned)::value>(one, tile); });
          });
      if constexpr (to_cluster) {
        fence_block();
        announce_barriers();
      }
      if constexpr (shape.first) wait_at_gate(tile);

      for_each(butterflies, [&](Butterfly& one) { transform(one, tile); });

      if constexpr (to_cluster) {
        wait_cluster();
      } else if constexpr (shape.overwrites) {
        sync_block();
      }
      using Result = ElementOf<Real, Line.sink>;
      by_alignment_at<Result, shape.last ? Line.sink.space : Space::shared, false>(tile, [&](auto aligned) {
        for_each(butterflies, [&](Butterfly& one) { store<decltype(aligned)::value>(one, tile); });
      });
    }
  }

 private:
  static_assert(!to_cluster || held == rounds, "a cluster's blocks must hold their whole tiles in registers");

  template <class Work>
  TILEFLY_DEVICE_INLINE static void for_each(Butterfly (&butterflies)[held], Work work) {
    constexpr bool all_busy = count % (held * Threads) == 0;
    TILEFLY_UNROLL
    for (int slot = 0; slot < held; ++slot) {
      const bool is_sure = all_busy || (held == rounds && slot + 1 < held) || (slot == 0 && !has_barrier);
      if (is_sure || butterflies[slot].number < count) {
        work(butterflies[slot]);
      }
    }
  }

  /// One thread waits for the sink to be free, while the loads are in flight. The others meet it at a barrier
  /// before they store.
  TILEFLY_DEVICE_INLINE static void wait_at_gate(const Tile<Real>& tile) {
    if (tile.gate == nullptr) return;
    if (thread_index() == 0) wait_for_counter(tile.gate, tile.gate_value);
    if constexpr (shape.last) sync_block();
  }

  TILEFLY_DEVICE_INLINE static void place(Butterfly& one, const Tile<Real>& tile, int butterfly) {
    one.number = static_cast<unsigned>(butterfly);
    const unsigned group = small_quotient<interleave>(one.number);
    const unsigned line = one.number + (small_quotient<per_line>(group) - group) * interleave;
    one.within = small_remainder<per_line>(group);
    const Location<int> within = locate<shape.others, int>(one.within);
    one.index = within.position;
    one.line = locate<Line.lines>(line);
    one.inside = !may_overhang || one.line.ragged < tile.ragged_limit;
    if (!one.inside) one.line = {0, 0, 0, 0};
    one.line_number = one.inside ? line : 0;
    one.work_line = reinterpret_cast<Value*>(shared_memory()) + static_cast<int>(line) * Line.line_pitch;
    one.work = one.work_line + within.in;
  }

  /// The index along the line of one of a butterfly's values.
  TILEFLY_DEVICE_INLINE static Index<int> index_of(const Butterfly& one, int slot) {
    return {slot * spacing, one.index, spacing};
  }

  template <Access End>
  TILEFLY_DEVICE_INLINE static LineMap<Real, End> map_of(const Butterfly& one, const Tile<Real>& tile) {
    return {tile, static_cast<typename LineMap<Real, End>::Integer>(tile.position + one.line.position)};
  }

  template <bool Aligned>
  TILEFLY_DEVICE_INLINE static void load(Butterfly& one, const Tile<Real>& tile) {
    if constexpr (shape.first) {
      const LineReader<Real, Line.source, Aligned> reader(tile, one.line.in,
                                                          position_of<Line.lines>(one.line_number));
      const auto map = map_of<Line.source>(one, tile);
      TILEFLY_UNROLL
      for (int slot = 0; slot < loaded; ++slot) {
        const Index<int> index = index_of(one, slot);
        if (map.exists(index)) one.values[slot] = reader.fetch(map.on_axis(index));
      }
      if (is_rader && one.within == 0) one.spare = reader.fetch(map.spare());
    } else {
      TILEFLY_UNROLL
      for (int slot = 0; slot < loaded; ++slot) one.values[slot] = load_aligned(one.work + slot * pitch);
      if (is_rader && shape.last && one.within == 0) one.spare = load_aligned(one.work_line + spare_place);
    }
  }

  TILEFLY_DEVICE_INLINE static void finish_load(Butterfly& one, const Tile<Real>& tile) {
    using Reader = LineReader<Real, Line.source, true>;
    const auto map = map_of<Line.source>(one, tile);
    TILEFLY_UNROLL
    for (int slot = 0; slot < loaded; ++slot) {
      const Index<int> index = index_of(one, slot);
      if (map.exists(index))
        one.values[slot] = map.weighted(index, Reader::finish(tile, map.on_axis(index), one.values[slot]));
    }
    if (is_rader && one.within == 0) one.spare = Reader::finish(tile, map.spare(), one.spare);
  }

  template <bool Aligned>
  TILEFLY_DEVICE_INLINE static void store(Butterfly& one, const Tile<Real>& tile) {
    if constexpr (shape.last) {
      if (!one.inside) return;
      const LineWriter<Real, Line.sink, Aligned> writer(tile, one.line.out,
                                                        position_of<Line.lines>(one.line_number));
      const auto map = map_of<Line.sink>(one, tile);
      TILEFLY_UNROLL
      for (int slot = 0; slot < stored; ++slot) {
        const Index<int> index = index_of(one, slot);
        // A prime method's convolution leaves the conjugate of its result.
        const Value value =
            Line.sink.prime_method == PrimeMethod::none ? one.values[slot] : conjugate(one.values[slot]);
        if (map.exists(index)) writer.output(map.on_axis(index), map.position, map.weighted(index, value));
      }
      if (is_rader && one.within == 0) writer.output(map.spare(), map.position, one.spare);
    } else {
      TILEFLY_UNROLL
      for (int slot = 0; slot < stored; ++slot) store_aligned(one.work + slot * pitch, one.values[slot]);
      if (is_rader && shape.first && one.within == 0) store_aligned(one.work_line + spare_place, one.spare);
    }
  }

  TILEFLY_DEVICE_INLINE static void transform(Butterfly& one, const Tile<Real>& tile) {
    constexpr bool halved = shape.digit == 0 && is_halved(Line.core);
    if constexpr (shape.first) finish_load(one, tile);
    if constexpr (shape.first && Line.source.screening != outliers::Screening::none) screen(one, tile);
    if constexpr (shape.first) twiddle_between_passes<Line.source>(one, tile);
    if constexpr (shape.forward) {
      if constexpr (halved) {
        butterfly_from_real(one.values);
      } else {
        butterfly(one.values);
      }
    }
    if constexpr (shape.columns > 1) {
      constexpr Digit digit = Line.digits[shape.digit];
      constexpr unsigned columns = shape.columns;
      twiddle_stage<kept, columns, digit.factored>(
          one.values, tile.table(digit.table) + small_remainder<columns>(one.within));
    }
    if constexpr (shape.forward && shape.backward && Line.fused_middle) {
      using Middle = typename Fused<Real>::Middle;
      by_alignment_in<Middle>(
          tile.bindings(), [&](auto aligned) { apply_middle<Middle, decltype(aligned)::value>(one, tile); });
    } else if constexpr (shape.forward && shape.backward) {
      middle_step(one, tile);
    }
    if constexpr (shape.backward) {
      if constexpr (halved) {
        butterfly_to_real(one.values);
      } else {
        butterfly(one.values);
      }
    }
    if constexpr (shape.last) twiddle_between_passes<Line.sink>(one, tile);
  }

  TILEFLY_DEVICE_INLINE static void screen(Butterfly& one, const Tile<Real>& tile) {
    const auto sample_of = [](Value& value) -> auto& {
      if constexpr (holds_complex(Line.source)) {
        return value;
      } else {
        return value.re;
      }
    };
    outliers::screen_samples<Real, loaded, Line.source.screening>(tile.arguments->screen, one.values,
                                                                  sample_of);
  }

  template <Access End>
  TILEFLY_DEVICE_INLINE static void twiddle_between_passes(Butterfly& one, const Tile<Real>& tile) {
    if constexpr (End.twiddle_order != 0 && !has_weights(End)) {
      const auto position = static_cast<OffsetFor<End.twiddle_order>>(tile.position + one.line.position);
      twiddle_pass<radix, End.twiddle_order>(one.values, tile.table(End.twiddle_table), position * one.index,
                                             position * spacing);
    }
  }

  /// Multiplies by the filter's spectrum: the run's, or a table with a row for each position. The conjugate
  /// then makes the stages that follow an inverse transform.
  TILEFLY_DEVICE_INLINE static void middle_step(Butterfly& one, const Tile<Real>& tile) {
    constexpr int length = radix * spacing;
    constexpr Int64 stride = Line.given_filter ? Line.source.segment_stride.filter : 1;
    const Int64 row = Line.source.prime_method == PrimeMethod::none ? tile.position + one.line.position : 0;
    const Value* filter = Line.given_filter ? tile.filter + tile.segment.filter +
                                                  position_of<Line.lines>(one.line_number).filter
                                            : tile.table(Line.middle_table) + row * length;
    const Value sum = one.values[0];
    TILEFLY_UNROLL
    for (int slot = 0; slot < kept; ++slot) {
      const Index<int> index = index_of(one, slot);
      // Of a real filter's spectrum, only the lower half is there.
      const bool lower = !is_halved(Line.core) || index.at_most(length / 2);
      const Value factor = load_constant(filter + (lower ? index.value() : length - index.value()) * stride);
      one.values[slot] = conjugate(one.values[slot] * (lower ? factor : conjugate(factor)));
    }
    if (is_rader && one.within == 0) {
      const Value spare = load_aligned(one.work_line + spare_place);
      one.values[0] = one.values[0] + conjugate(spare);
      store_aligned(one.work_line + spare_place, spare + sum);
    }
  }

  /// The same with a fused function, which knows only the lower half of a real line's spectrum.
  template <class Middle, bool Aligned>
  TILEFLY_DEVICE_INLINE static void apply_middle(Butterfly& one, const Tile<Real>& tile) {
    constexpr int length = radix * spacing;
    const Int64 line = tile.segment.filter + position_of<Line.lines>(one.line_number).filter;
    TILEFLY_UNROLL
    for (int slot = 0; slot < kept; ++slot) {
      const Index<int> index = index_of(one, slot);
      const bool lower = !is_halved(Line.core) || index.at_most(length / 2);
      const Int64 place =
          line + (lower ? index.value() : length - index.value()) * Line.source.segment_stride.filter;
      Value value = Middle::template apply<Aligned>(tile.bindings(),
                                                    lower ? one.values[slot] : conjugate(one.values[slot]),
                                                    static_cast<typename Middle::Index>(place));
      if (is_halved(Line.core) && (index.is(0) || (length % 2 == 0 && index.is(length / 2)))) value.im = 0;
      one.values[slot] = lower ? conjugate(value) : value;
    }
  }
};

}  // namespace tilefly::kernels
