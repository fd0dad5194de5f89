// Cooley and Tukey's algorithm on a bundle of lines, one in each SIMD lane, by decimation in frequency. A
// pass of radix r leaves r shorter transforms in a buffer of its own, and each is finished before the next
// begins, so that all but the first passes stay in L1. The first pass reads the input and the last writes the
// output, in order.
#include <limits>

#include "base/factors.hpp"
#include "base/roots.hpp"
#include "base/text.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

bool is_unrolled(const Kernels& kernels, std::int64_t radix) {
  return radix <= largest_unrolled_radix && kernels.unrolled[radix].to_packed != nullptr;
}

/// Tries every way to write a length as a product of unrolled radices.
class RadixSearch {
 public:
  RadixSearch(const Kernels& kernels, std::int64_t length) : kernels_(&kernels) {
    extend(length, largest_unrolled_radix, 0);
  }

  /// Rising, so that the largest has the last pass, which needs no twiddles.
  [[nodiscard]] const std::vector<int>& best() const { return best_; }

 private:
  void extend(std::int64_t rest, int largest, double cycles) {
    if (cycles >= best_cycles_) return;
    if (rest == 1) {
      best_.assign(chosen_.rbegin(), chosen_.rend());
      best_cycles_ = cycles;
    }
    for (int radix = largest; radix > 1; --radix) {
      if (rest % radix != 0 || !is_unrolled(*kernels_, radix)) continue;
      chosen_.push_back(radix);
      extend(rest / radix, radix, cycles + pass_cycles(radix));
      chosen_.pop_back();
    }
  }

  const Kernels* kernels_;
  std::vector<int> chosen_;
  std::vector<int> best_;
  double best_cycles_ = std::numeric_limits<double>::infinity();
};

class MixedRadix final : public Transform {
 public:
  MixedRadix(const Kernels& kernels, const std::vector<int>& radices, std::int64_t last_factor)
      : width_(Width::bundle(kernels)), length_(last_factor) {
    for (const int radix : radices) length_ *= radix;
    std::int64_t rest = length_;
    for (const int radix : radices) {
      rest /= radix;
      passes_.push_back({.kernels = is_unrolled(kernels, radix) ? &kernels.unrolled[radix] : &kernels.looped,
                         .radix = radix,
                         .rest = rest,
                         .pitch = width_.buffer_bytes(rest),
                         .twiddles = Table(kernels),
                         .roots = Table(kernels)});
    }
    if (last_factor > 1) child_ = choose_complex(width_, last_factor);
    staging_bytes_ = width_.buffer_bytes(length_);
  }

  [[nodiscard]] double cycles() const override {
    const auto length = static_cast<double>(length_);
    double total = child_ ? child_->cycles() * length / static_cast<double>(passes_.back().rest) : 0;
    double calls = 1;
    for (const Pass& pass : passes_) {
      total += length * pass_cycles(pass.radix) + call_cycles * calls +
               cache_cycles(length_ * width_.step(), 2 * pass.radix * pass.rest * width_.step());
      calls =
          length / static_cast<double>(pass.rest * (pass.rest <= largest_unrolled_radix ? pass.radix : 1));
    }
    return total;
  }

  [[nodiscard]] std::int64_t scratch_bytes(int /*threads*/) const override {
    std::int64_t bytes = staging_bytes_ + (child_ ? child_->scratch_bytes(1) : 0);
    for (const Pass& pass : passes_) bytes += pass.rest > 1 ? pass.radix * pass.pitch : 0;
    return bytes;
  }

  [[nodiscard]] std::string describe() const override {
    const std::string text = join(passes_, '*', &Pass::radix);
    return child_ ? text + "*" + child_->describe() : text;
  }

  std::size_t make_tables() override {
    std::size_t bytes = child_ ? child_->make_tables() : 0;
    for (Pass& pass : passes_) {
      const UnitRoots roots(pass.radix * pass.rest);
      if (pass.rest > 1) {
        pass.twiddles.reserve(pass.rest * (pass.radix - 1));
        for (std::int64_t butterfly = 0; butterfly < pass.rest; ++butterfly) {
          for (int output = 1; output < pass.radix; ++output) pass.twiddles.append(roots(butterfly * output));
        }
      }
      if (pass.kernels == &width_.kernels().looped) {
        for (int power = 0; power < pass.radix; ++power) pass.roots.append(roots(power * pass.rest));
      }
      bytes += pass.twiddles.bytes() + pass.roots.bytes();
    }
    return bytes;
  }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Pass& first = passes_.front();
    const bool lone_pass = first.rest == 1;
    if (lone_pass && first.kernels->contiguous != nullptr && is_contiguous(in) && is_contiguous(out)) {
      first.kernels->contiguous(in, out);
      return;
    }
    const Lines staging = width_.buffer(resources.take(staging_bytes_));
    const bool direct_in = in.packed || (is_adjacent(in) && !lone_pass);
    const bool direct_out = out.packed || is_adjacent(out);
    if (!direct_in) width_.copy(in, staging, length_, 1);
    const Lines& source = direct_in ? in : staging;
    const Lines& sink = direct_out ? out : staging;
    if (lone_pass) {
      last_pass(first, source.data, 0, sink, sink.data, sink.step, 1);
    } else {
      descend(passes_.data(), source, sink, sink.data, sink.step, resources.scratch);
    }
    if (!direct_out) width_.copy(staging, out, length_, 1);
  }

 private:
  struct Pass {
    const RadixKernels* kernels;
    int radix;
    std::int64_t rest;   ///< The length of the transforms that it leaves.
    std::int64_t pitch;  ///< From one of them to the next.
    Table twiddles;
    Table roots;
  };

  [[nodiscard]] bool is_adjacent(const Lines& lines) const {
    return lines.lanes == width_.lanes() && lines.lane_step * lines.lanes == width_.step() &&
           lines.origin == 0;
  }

  [[nodiscard]] bool is_contiguous(const Lines& lines) const {
    return lines.lanes == width_.lanes() && lines.step * lines.lanes == width_.step() && lines.origin == 0;
  }

  /// Runs `pass` and all after it. The results go to `out` and every `out_step` after it, within `sink`.
  void descend(const Pass* pass, const Lines& in, const Lines& sink, std::byte* out, std::int64_t out_step,
               std::byte* rows) const {
    (in.packed ? pass->kernels->from_packed
               : pass->kernels->from_adjacent)({.in = in.data,
                                                .in_step = in.step,
                                                .in_leg = in.step * pass->rest,
                                                .out = rows,
                                                .out_step = width_.step(),
                                                .out_leg = pass->pitch,
                                                .count = pass->rest,
                                                .twiddles = pass->twiddles.data(),
                                                .roots = pass->roots.data(),
                                                .ahead = in.ahead,
                                                .scale = 1,
                                                .radix = pass->radix,
                                                .conjugate = in.conjugate});
    const bool child_follows = pass == &passes_.back();
    if (!child_follows && pass[1].rest == 1) {
      last_pass(pass[1], rows, pass->pitch, sink, out, out_step, pass->radix);
      return;
    }
    std::byte* const spare = rows + pass->radix * pass->pitch;
    for (int row = 0; row < pass->radix; ++row, out += out_step) {
      const Lines shorter = width_.buffer(rows + row * pass->pitch);
      if (child_follows) {
        Lines part = sink;
        part.data = out;
        part.step = out_step * pass->radix;
        child_->run(shorter, part, {.scratch = spare, .threads = 1});
      } else {
        descend(pass + 1, shorter, sink, out, out_step * pass->radix, spare);
      }
    }
  }

  void last_pass(const Pass& pass, const std::byte* rows, std::int64_t pitch, const Lines& sink,
                 std::byte* out, std::int64_t out_step, int count) const {
    (sink.packed ? pass.kernels->to_packed : pass.kernels->to_adjacent)({.in = rows,
                                                                         .in_step = pitch,
                                                                         .in_leg = width_.step(),
                                                                         .out = out,
                                                                         .out_step = out_step,
                                                                         .out_leg = out_step * count,
                                                                         .count = count,
                                                                         .twiddles = nullptr,
                                                                         .roots = pass.roots.data(),
                                                                         .ahead = sink.ahead,
                                                                         .scale = sink.scale,
                                                                         .radix = pass.radix,
                                                                         .conjugate = sink.conjugate});
  }

  Width width_;
  std::int64_t length_;
  std::int64_t staging_bytes_ = 0;  ///< For lines that a pass cannot reach directly.
  std::vector<Pass> passes_;
  TransformPointer child_;
};

}  // namespace

double pass_cycles(int radix) {
  // Measured with 16 vector registers, in L1.
  constexpr std::array<double, largest_unrolled_radix + 1> unrolled{
      0, 2, 2.5, 2.8, 2.8, 3.4, 3.4, 4.4, 3.7, 5.2, 4.6, 7.7, 4.8, 9.2, 6, 5.8, 5.3};
  constexpr double looped_base = 3;
  constexpr double looped_slope = 0.7;
  return radix <= largest_unrolled_radix ? unrolled[radix] : looped_base + looped_slope * radix;
}

std::vector<int> choose_radices(const Kernels& kernels, std::int64_t length) {
  if (length == 1) return {1};
  std::vector<int> looped;
  for (const std::int64_t prime : prime_factors(length)) {
    if (is_unrolled(kernels, prime)) continue;
    looped.push_back(static_cast<int>(prime));
    length /= prime;
  }
  std::vector<int> radices = RadixSearch(kernels, length).best();
  radices.insert(radices.end(), looped.begin(), looped.end());
  return radices;
}

TransformPointer make_mixed_radix(const Kernels& kernels, const std::vector<int>& radices,
                                  std::int64_t last_factor) {
  return std::make_unique<MixedRadix>(kernels, radices, last_factor);
}

}  // namespace tilefly::cpu_fft
