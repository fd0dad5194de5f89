// The references for the short-time transform, which samples whole frames, and for its inverse, which samples
// stretches of the signal that are as long as the window.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checked.hpp"
#include "cli/harness/data.hpp"
#include "cli/harness/fourier_sums.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {
namespace {

struct Framing {
  explicit Framing(const Call& call)
      : given(call.as<ShortTimeParameters>()),
        signal(given.inverse ? call.output : call.inputs[0]),
        spectra(given.inverse ? call.inputs[0] : call.output),
        loops(signal.rank - 1),
        members(element_count(signal) / signal.shape[signal.rank - 1]),
        window(std::ssize(given.window)),
        length(transform_length(call)),
        samples(signal.shape[signal.rank - 1]),
        sample_stride(signal.stride[signal.rank - 1]),
        frames(spectra.shape[spectra.rank - 2]),
        frame_stride(spectra.stride[spectra.rank - 2]),
        bins(spectra.shape[spectra.rank - 1]),
        bin_stride(spectra.stride[spectra.rank - 1]) {
    std::iota(loops.begin(), loops.end(), 0);
  }

  const ShortTimeParameters& given;
  tilefly_array signal;
  tilefly_array spectra;
  std::vector<int> loops;
  std::int64_t members;
  std::int64_t window;
  std::int64_t length;
  std::int64_t samples;
  std::int64_t sample_stride;
  std::int64_t frames;
  std::int64_t frame_stride;
  std::int64_t bins;
  std::int64_t bin_stride;
};

/// Calls `visit(member, piece)` for a sample of the `pieces` that each member has. Each takes `work`, and
/// gives `each` values; a member's last may give fewer.
template <class Visit>
void for_each_sampled_piece(std::int64_t members, std::int64_t pieces, double work, std::int64_t each,
                            const Sampling& sampling, const Draw& draw, const Visit& visit) {
  std::mt19937_64 random(draw.number);
  const std::int64_t wanted = batches_to_sample(members * pieces, work, each, sampling);
  const std::int64_t of_each = divide_up(wanted, std::min<std::int64_t>(members, 2));
  const Indices chosen = choose_indices(pieces, of_each + 1, random);
  for (const std::int64_t member :
       choose_indices(members, divide_up(wanted, std::min(of_each, pieces)), random)) {
    for (const std::int64_t piece : chosen) visit(member, piece);
  }
}

/// Which of the samples from 0 to `last` an index shows, between two mirrors that stand on those ends.
std::int64_t mirrored(std::int64_t index, std::int64_t last) {
  if (last == 0) return 0;
  const std::int64_t distance = std::abs(index);
  return distance / last % 2 == 0 ? distance % last : last - distance % last;
}

Value as_stored(Value bin, std::int32_t spectrum) {
  if (spectrum == TILEFLY_SPECTRUM_COMPLEX) return bin;
  const long double power = squared_magnitude(bin);
  return {.re = spectrum == TILEFLY_SPECTRUM_POWER ? power : std::sqrt(power), .im = 0};
}

Expected expected_spectra(const Call& call, const Draw& draw, const Sampling& sampling) {
  const Framing framing(call);
  const RandomArray signal(call, 0, draw);
  FourierSums sums(framing.length);
  std::vector<Value> frame(framing.length);
  std::vector<Value> spectrum(framing.length);
  Expected expected;
  long double weights = 0;
  const auto add_frame = [&](std::int64_t member, std::int64_t number) {
    const std::int64_t start = batch_offset(framing.signal, framing.loops, member);
    long double weight = 0;
    for (std::int64_t index = 0; index < framing.window; ++index) {
      std::int64_t sample = number * framing.given.hop - framing.given.padding + index;
      if (has_flag(framing.signal, TILEFLY_REFLECT)) sample = mirrored(sample, framing.samples - 1);
      frame[index] = {};
      if (sample < 0 || sample >= framing.samples) continue;
      frame[index] = signal.read(start + sample * framing.sample_stride) * framing.given.window[index];
      weight += framing.given.window[index] * framing.given.window[index];
    }
    sums(frame.data(), spectrum.data());
    const std::int64_t out =
        batch_offset(framing.spectra, framing.loops, member) + number * framing.frame_stride;
    for (std::int64_t bin = 0; bin < framing.bins; ++bin) {
      expected.samples.push_back({.offset = out + bin * framing.bin_stride,
                                  .value = as_stored(spectrum[bin], framing.given.spectrum)});
    }
    weights += weight * static_cast<long double>(framing.bins);
  };
  for_each_sampled_piece(framing.members, framing.frames, FourierSums::work(framing.length, framing.length),
                         framing.bins, sampling, draw, add_frame);
  // The data's mean square is 1/3.
  const Value typical_bin{.re = std::sqrt(weights / 3 / static_cast<long double>(expected.samples.size())),
                          .im = 0};
  expected.typical_size = as_stored(typical_bin, framing.given.spectrum).re;
  return expected;
}

/// Takes single spectra back to their frames.
class FrameSums {
 public:
  FrameSums(const Call& call, const Draw& draw)
      : framing_(call),
        spectra_(call, 0, draw),
        sums_(framing_.length),
        bins_(framing_.length),
        frame_(framing_.length) {}

  /// `start` is the offset of the spectrum's first bin.
  const std::vector<Value>& operator()(std::int64_t start) {
    const std::int64_t length = framing_.length;
    // A forward transform of the bins at negated indices is the inverse.
    for (std::int64_t bin = 0; bin < length; ++bin) {
      bins_[(length - bin) % length] =
          bin < framing_.bins ? spectra_.read(start + bin * framing_.bin_stride)
                              : conjugate(spectra_.read(start + (length - bin) * framing_.bin_stride));
    }
    sums_(bins_.data(), frame_.data());
    for (Value& value : frame_) {
      value = value * (1 / static_cast<long double>(length));
      if (!is_complex(type_of(framing_.signal))) value.im = 0;
    }
    return frame_;
  }

 private:
  Framing framing_;
  RandomArray spectra_;
  FourierSums sums_;
  std::vector<Value> bins_;
  std::vector<Value> frame_;
};

Expected expected_signal(const Call& call, const Draw& draw, const Sampling& sampling) {
  const Framing framing(call);
  FrameSums frame_at(call, draw);
  Expected expected;
  long double inverse_weights = 0;
  const auto add_stretch = [&](std::int64_t member, std::int64_t stretch) {
    const std::int64_t begin = stretch * framing.window;
    const std::int64_t count = std::min(framing.window, framing.samples - begin);
    std::vector<Value> sums(count);
    std::vector<long double> weights(count);
    const std::int64_t start = batch_offset(framing.spectra, framing.loops, member);
    const std::int64_t first = divide_up(
        std::max<std::int64_t>(0, begin + framing.given.padding - framing.window + 1), framing.given.hop);
    const std::int64_t end =
        std::min(framing.frames, divide_up(begin + count + framing.given.padding, framing.given.hop));
    for (std::int64_t number = first; number < end; ++number) {
      const std::vector<Value>& frame = frame_at(start + number * framing.frame_stride);
      for (std::int64_t index = 0; index < framing.window; ++index) {
        const std::int64_t place = number * framing.given.hop - framing.given.padding + index - begin;
        if (place < 0 || place >= count) continue;
        const long double factor = framing.given.window[index];
        sums[place] = sums[place] + frame[index] * factor;
        weights[place] += factor * factor;
      }
    }
    const std::int64_t out = batch_offset(framing.signal, framing.loops, member);
    for (std::int64_t place = 0; place < count; ++place) {
      expected.samples.push_back({.offset = out + (begin + place) * framing.sample_stride,
                                  .value = sums[place] * (1 / weights[place])});
      inverse_weights += 1 / weights[place];
    }
  };
  const double work =
      FourierSums::work(framing.length, framing.length) *
      static_cast<double>(std::min(framing.frames, divide_up(2 * framing.window, framing.given.hop)));
  const std::int64_t stretches = divide_up(framing.samples, framing.window);
  for_each_sampled_piece(framing.members, stretches, work, framing.samples / stretches, sampling, draw,
                         add_stretch);
  // A frame's mean square is 2/3 over its length, and a sample's is that over its weight.
  expected.typical_size = std::sqrt(2 * inverse_weights / 3 / static_cast<long double>(framing.length) /
                                    static_cast<long double>(expected.samples.size()));
  return expected;
}

}  // namespace

Expected expected_short_time(const Call& call, const Draw& draw, const Sampling& sampling) {
  return call.as<ShortTimeParameters>().inverse ? expected_signal(call, draw, sampling)
                                                : expected_spectra(call, draw, sampling);
}

}  // namespace tilefly::harness
