#include "cli/harness/generated_cases.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/harness/values.hpp"
#include "problem/text_words.hpp"

namespace tilefly::harness {
namespace {

bool is_fft(std::string_view operation) { return operation == "fft" || operation == "ifft"; }

bool is_convolution(std::string_view operation) {
  return operation == "convolve" || operation == "correlate";
}
bool is_short_time(std::string_view operation) {
  return operation.ends_with("stft") || operation == "spectrogram";
}

DType type_for(std::string_view operation, DType precision) {
  return is_fft(operation) ? complex_of(precision) : precision;
}

/// Draws straight from the generator, whose numbers the standard fixes, so that a seed means the same
/// problems everywhere. For the same reason no expression here draws twice.
class Inventor {
 public:
  Inventor(std::uint64_t seed, std::int64_t most_elements) : random_(seed), most_elements_(most_elements) {}

  Case invent(const std::vector<std::string>& operations, const std::vector<DType>& precisions) {
    const std::string& operation = operations[below(std::ssize(operations))];
    const DType precision = precisions[below(std::ssize(precisions))];
    Case problem = operation == "gemm"         ? product(precision)
                   : is_convolution(operation) ? convolution(operation, precision)
                   : is_short_time(operation)  ? short_time(operation, precision)
                                               : transform(operation, precision);
    return one_in(2) ? problem.with("threads", std::to_string(1 + below(3))) : problem;
  }

  Case vary(Case problem) {
    const Call call = problem.call();
    if (call.is<ShortTimeParameters>() && !call.as<ShortTimeParameters>().inverse && one_in(2))
      return problem.with("ends", "reflect");
    if (!call.is<TransformParameters>()) return problem;
    if (call.as<TransformParameters>().kinds && one_in(3))
      problem = problem.with("orthogonalize", pick({"yes", "no"}));
    if (call.in_place()) return problem;
    if (one_in(4)) problem = problem.with("in_valid", box(problem, call.inputs[0]));
    if (one_in(4)) problem = problem.with("out_valid", box(problem, call.output));
    return !is_double(type_of(call.output)) && one_in(2) ? narrowed(problem) : problem;
  }

 private:
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  bool one_in(std::int64_t times) { return below(times) == 0; }
  double fraction() { return static_cast<double>(below(1000) + 1) / 1000; }

  std::string pick(std::initializer_list<const char*> words) {
    return words.begin()[below(std::ssize(words))];
  }

  Sizes shuffled(std::size_t count) {
    Sizes order(count);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t left = count; left > 1; --left)
      std::swap(order[left - 1], order[below(static_cast<std::int64_t>(left))]);
    return order;
  }

  /// Powers of two, smooth lengths and any others, since each has solvers of its own.
  std::int64_t length_near(double size) {
    const auto length = std::max<std::int64_t>(1, std::llround(size));
    switch (below(3)) {
      case 0: return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length)));
      case 1: return next_smooth(length, one_in(2) ? 5 : 13);
      default: return length;
    }
  }

  Sizes shape(std::size_t rank, double most_elements) {
    const double elements = std::pow(most_elements, std::sqrt(fraction()));
    std::vector<double> shares(rank);
    for (double& share : shares) share = fraction();
    const double whole = std::reduce(shares.begin(), shares.end());
    Sizes lengths;
    for (const double share : shares) lengths.push_back(length_near(std::pow(elements, share / whole)));
    return lengths;
  }

  /// Permuted, spaced, padded, reversed or, for an input, repeated. Empty for the default layout.
  std::string strides(const tilefly_array& array, bool may_repeat) {
    if (one_in(2)) return "";
    const std::span<const std::int64_t> lengths = shape_of(array);
    Sizes order = shuffled(lengths.size());
    if (one_in(2)) std::ranges::sort(order, std::greater{});
    Sizes result(lengths.size());
    std::int64_t next = one_in(4) ? 2 + below(2) : 1;
    for (const std::int64_t axis : order) {
      result[axis] = one_in(8) ? -next : next;
      if (may_repeat && one_in(12)) result[axis] = 0;
      next = next * std::max<std::int64_t>(lengths[axis], 1) + (one_in(3) ? 1 + below(4) : 0);
    }
    return join(result, ',');
  }

  std::string axes_and_kinds(std::string_view operation, Sizes& lengths) {
    Sizes axes = shuffled(lengths.size());
    if (one_in(2)) std::ranges::sort(axes);
    axes.erase(axes.begin(), axes.begin() + below(std::ssize(axes)));
    std::string text = " axes=" + join(axes, ',');
    for (const std::int64_t axis : axes) {
      const auto kind = static_cast<RealKind>(1 + below(static_cast<int>(RealKind::from_halfcomplex)));
      const bool has_kinds = operation.ends_with("r2r");
      if (has_kinds) text += format("{}{}", axis == axes.front() ? " kinds=" : ",", name_of(kind));
      if (has_kinds ? kind == RealKind::dct1 : operation.ends_with("dct1")) {
        lengths[axis] = std::max<std::int64_t>(lengths[axis], 2);
      }
    }
    return text;
  }

  Case transform(std::string_view operation, DType precision) {
    const bool is_copy = operation == "copy";
    const std::size_t rank = 1 + below(one_in(5) ? TILEFLY_MAX_RANK : 3);
    Sizes lengths = shape(rank, static_cast<double>(most_elements_));
    std::string keys = is_copy ? "" : axes_and_kinds(operation, lengths);
    if (!is_copy) keys += pick({"", "", " norm=ortho", " norm=forward", " norm=none"});
    if (!is_copy && one_in(3)) keys += " place=in";
    if (operation.ends_with("fft") && one_in(4)) keys += " centered=" + pick({"in", "out", "in,out"});
    if (one_in(6)) keys += " conjugate=in";
    const DType type = is_copy && one_in(2) ? complex_of(precision) : type_for(operation, precision);

    const Case plain(format("{} {} {}{}", operation, name_of(type), join(lengths, 'x'), keys));
    const std::string in = strides(plain.call().inputs[0], !plain.call().in_place());
    const bool same_layout =
        plain.call().inputs[0].dtype == plain.call().output.dtype && plain.call().in_place() && !one_in(4);
    const std::string out = same_layout ? in : strides(plain.call().output, false);
    return plain.with("in_strides", in).with("out_strides", out);
  }

  /// At the start or round index 0, with a range for each axis in the order of the problem's key.
  std::string box(const Case& problem, const tilefly_array& array) {
    const Call& call = problem.call();
    const bool has_half = is_complex(type_of(array)) && call.inputs[0].dtype != call.output.dtype;
    const bool is_around_zero =
        !call.as<TransformParameters>().kinds && !has_flag(array, TILEFLY_CENTERED) && one_in(2);
    const Sizes axes =
        Word{.name = "axes", .text = problem.value_of("axes")}.integers(',', 0, TILEFLY_MAX_RANK);
    std::vector<std::string> ranges;
    for (const std::int64_t axis : axes) {
      const std::int64_t length = array.shape[axis];
      const std::int64_t places = one_in(3) ? divide_up(length, 1 + below(2)) : 1 + below(length);
      const bool is_halved = has_half && axis == axes.back();
      const std::int64_t tail = is_around_zero && !is_halved ? places / 2 : 0;
      ranges.push_back(tail == 0 ? std::to_string(places) : format("{}+{}", places - tail, tail));
    }
    return join(ranges, ',');
  }

  Case narrowed(const Case& problem) {
    constexpr double largest_half = 65504;
    const std::string in = pick({"", "f16", "bf16", "i8", "i16"});
    const std::string out = pick({"", "", "f16", "bf16"});
    // Each axis of a cosine transform or a half spectrum may double its sum.
    const tilefly_array& input = problem.call().inputs[0];
    const bool may_overflow =
        in.starts_with('i') || std::ldexp(element_count(input), input.rank) > largest_half;
    return problem.with("in_storage", in).with("out_storage", out == "f16" && may_overflow ? "bf16" : out);
  }

  Case product(DType precision) {
    std::string type(name_of(one_in(3) ? complex_of(precision) : precision));
    const bool complex = type.starts_with('c');
    std::string keys = " trans=" + pick({"nn", "nt", "tn", "tt", "cn", "nc", "ct"});
    if (type == "f32" && one_in(4)) {
      type = pick({"f16", "bf16"});
      keys += pick({"", " output=f32"});
    }
    // The lengths multiply to the count of terms, which may well exceed that of elements.
    Sizes sizes =
        shape(3 + (one_in(3) ? 1 + below(2) : 0), std::pow(static_cast<double>(most_elements_), 1.25));
    if (one_in(30)) sizes[2] = 0;
    if (sizes.size() > 3) keys += " batch=" + join({sizes.begin() + 3, sizes.end()}, 'x');
    sizes.resize(3);
    keys += pick({"", "", "", " alpha=0", complex ? " alpha=0.5,-1.25" : " alpha=-0.75"});
    keys += pick({"", "", " beta=1", complex ? " beta=-0.25,2" : " beta=1.5"});
    if (complex && one_in(4)) keys += " conjugate=" + pick({"a", "b", "alpha,beta", "a,b"});
    if (one_in(10)) keys += " device_scalars=" + pick({"alpha", "beta", "alpha,beta"});

    const Case plain(format("gemm {} {}{}", type, join(sizes, 'x'), keys));
    const std::string a = strides(plain.call().inputs[1], true);
    const std::string b = strides(plain.call().inputs[2], true);
    const std::string c = strides(plain.call().output, false);
    return plain.with("a_strides", a).with("b_strides", b).with("c_strides", c);
  }

  std::string real_or_complex(DType precision) {
    return std::string(name_of(one_in(2) ? complex_of(precision) : precision));
  }

  Case convolution(std::string_view operation, DType precision) {
    const std::string mode = pick({"full", "same", "valid", "circular"});
    const std::size_t convolved = one_in(2) ? 1 : 2 + below(2);
    const std::size_t rank = convolved + below(one_in(5) ? 4 : 2);
    // A long filter goes with a smaller signal, so that direct sums stay quick.
    const bool is_long = one_in(3);
    const bool covers_signal = is_long && one_in(2);
    Sizes signal = shape(rank, std::pow(static_cast<double>(most_elements_), is_long ? 0.7 : 1));
    Sizes axes = shuffled(rank);
    if (!one_in(3)) std::ranges::sort(axes, std::greater{});
    axes.resize(convolved);
    Sizes filter(rank, 1);
    for (std::int64_t axis = 0; axis < std::ssize(signal); ++axis) {
      const std::int64_t length = signal[axis];
      if (std::ranges::count(axes, axis) == 0) {
        if (one_in(2)) continue;
        filter[axis] = length;
        if (one_in(2)) signal[axis] = 1;
      } else if (covers_signal) {
        filter[axis] = length + (mode == "circular" ? 0 : below(length + 1));
      } else if (is_long) {
        filter[axis] = 1 + below(mode == "full" || mode == "same" ? 2 * length : length);
      } else {
        filter[axis] = 1 + below(std::min(length, 2 + static_cast<std::int64_t>(std::sqrt(length))));
      }
    }
    const std::string type = real_or_complex(precision);
    std::string keys = one_in(4) ? " filter_type=" + real_or_complex(precision) : "";
    if (one_in(2)) keys += " fixed=no";
    if (one_in(6)) keys += " conjugate=" + pick({"signal", "filter", "signal,filter"});

    const Case plain(format("{} {} {} axes={} filter={} mode={}{}", operation, type, join(signal, 'x'),
                            join(axes, ','), join(filter, 'x'), mode, keys));
    // If both repeated, a sum's terms would be equal, and its roundoff would not be random.
    const bool signal_repeats = one_in(2);
    const std::string of_signal = strides(plain.call().inputs[0], signal_repeats);
    const std::string of_filter = strides(plain.call().inputs[1], !signal_repeats);
    const std::string of_out = strides(plain.call().output, false);
    return plain.with("signal_strides", of_signal)
        .with("filter_strides", of_filter)
        .with("out_strides", of_out);
  }

  Case short_time(std::string_view operation, DType precision) {
    const bool inverse = operation == "istft";
    // Overlap and zeros make the spectra several times as large as the signal.
    const Sizes batch_and_frames = shape(2 + below(3), static_cast<double>(most_elements_) / 2);
    const std::int64_t frame = batch_and_frames.front();
    const std::string window = pick({"hann", "hamming", "blackman", "boxcar"});
    // Under a window that falls to 0, every sample must be well within some frame to be recovered.
    const bool is_tapered = inverse && (window == "hann" || window == "blackman");
    const std::int64_t most_hop = is_tapered ? divide_up(frame, 2) : inverse ? frame : frame + frame / 4 + 1;
    const std::int64_t hop = one_in(3) ? divide_up(frame, 2 + below(3)) : 1 + below(most_hop);
    const std::int64_t padding = is_tapered || one_in(3) ? frame / 2 : one_in(2) ? below(2 * frame) : 0;
    Sizes signal(batch_and_frames.begin() + 1, batch_and_frames.end());
    signal.back() = (signal.back() - 1) * hop + 1 + below(frame);
    if (padding == 0 && !one_in(8)) signal.back() += frame - 1;

    std::string keys = format("frame={} hop={} padding={} window={}", frame, hop, padding, window);
    if (one_in(3))
      keys +=
          format(" length={}", std::max(frame, length_near(static_cast<double>(frame + below(frame + 1)))));
    if (inverse || one_in(4)) {
      const std::int64_t reach = signal.back() + padding - (is_tapered ? frame / 2 + 1 : frame);
      keys += format(" frames={}",
                     divide_up(std::max<std::int64_t>(reach, 0), hop) + 1 + (one_in(3) ? below(4) : 0));
    }
    if (operation == "stft" && one_in(3)) keys += " spectrum=magnitude";
    if (one_in(6)) keys += " conjugate=in";

    const Case plain(format("{} {} {} {}", operation, real_or_complex(precision), join(signal, 'x'), keys));
    const std::string in = strides(plain.call().inputs[0], true);
    const std::string out = strides(plain.call().output, false);
    return plain.with("signal_strides", inverse ? out : in).with("spectra_strides", inverse ? in : out);
  }

  std::mt19937_64 random_;
  std::int64_t most_elements_;
};

std::vector<std::string> operations_or(const CaseChoices& choices, const std::vector<std::string>& usual) {
  return choices.operations.empty() ? usual : choices.operations;
}

/// The shape and keys of a sweep's problem. The length is that of a filter or a frame, where there is one.
std::string sweep_sizes(std::string_view operation, std::int64_t length, std::int64_t batch) {
  if (operation == "gemm") return format("{0}x{0}x{0} batch={1}", length, batch);
  // Several blocks or frames, and part of one more.
  const std::int64_t samples = 9 * length + 1;
  if (is_convolution(operation)) return format("{}x{} filter={}", batch, samples, length);
  if (!is_short_time(operation)) return format("{}x{}", batch, length);
  return format("{}x{} frame={} hop={} padding={} window=hamming", batch, samples, length,
                divide_up(length, 3), length / 2);
}

}  // namespace

std::vector<Case> sweep_cases(std::int64_t first, std::int64_t last, std::int64_t batch,
                              const CaseChoices& choices) {
  const std::vector<std::string> operations = operations_or(choices, {"fft", "rfft", "irfft"});
  std::vector<Case> cases;
  for (std::int64_t length = first; length <= last; ++length) {
    for (const std::string& operation : operations) {
      if (length == 1 && operation.ends_with("dct1")) continue;
      for (const DType precision : choices.precisions) {
        cases.emplace_back(format("{} {} {}", operation, name_of(type_for(operation, precision)),
                                  sweep_sizes(operation, length, batch)));
      }
    }
  }
  return cases;
}

std::vector<Case> random_cases(std::int64_t count, std::uint64_t seed, std::int64_t most_elements,
                               const CaseChoices& choices) {
  // Repeats make the common ones likelier.
  std::vector<std::string> usual{"fft",  "fft",   "fft", "ifft", "ifft", "rfft", "rfft", "irfft", "irfft",
                                 "hfft", "ihfft", "r2r", "r2r",  "ir2r", "gemm", "gemm", "gemm",  "copy"};
  if (choices.with_signals)
    usual.insert(usual.end(), {"convolve", "convolve", "correlate", "stft", "spectrogram", "istft"});
  const std::vector<std::string> operations = operations_or(choices, usual);
  Inventor inventor(seed, most_elements);
  Inventor varier(~seed, most_elements);
  std::vector<Case> cases;
  while (std::ssize(cases) < count) {
    const Case problem = inventor.invent(operations, choices.precisions);
    cases.push_back(choices.with_variations ? varier.vary(problem) : problem);
  }
  return cases;
}

}  // namespace tilefly::harness
