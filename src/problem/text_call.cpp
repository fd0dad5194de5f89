#include "problem/text_call.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>

#include "base/error.hpp"
#include "problem/convolution_mode.hpp"
#include "problem/fused_function.hpp"
#include "problem/stft_problem.hpp"
#include "problem/text_windows.hpp"
#include "problem/text_words.hpp"

namespace tilefly {
namespace {

/// No array is this long, and sums of a few such sizes still fit in 64 bits.
constexpr std::int64_t largest_size = std::int64_t{1} << 60;

/// The three words that start every line, and the rest.
struct Line {
  Word operation;
  Word type;
  Word shape;
  Keys keys;
};

DType read_type(const Word& word) {
  return static_cast<DType>(word.one_of({{"f32", TILEFLY_F32},
                                         {"f64", TILEFLY_F64},
                                         {"c64", TILEFLY_C64},
                                         {"c128", TILEFLY_C128},
                                         {"f16", TILEFLY_F16},
                                         {"bf16", TILEFLY_BF16}}));
}

Sizes read_shape(const Word& word, std::size_t most_axes) {
  Sizes shape = word.integers('x', 1, largest_size);
  if (shape.size() > most_axes) word.refuse(format("at most {} lengths", most_axes));
  return shape;
}

tilefly_array view(DType type, const Sizes& shape, Sizes strides, const std::optional<Word>& given_strides) {
  if (given_strides) {
    strides = given_strides->integers(',', -largest_size, largest_size);
    if (strides.size() != shape.size()) given_strides->refuse(format("{} strides", shape.size()));
  }
  tilefly_array array{};
  array.dtype = static_cast<std::int32_t>(type);
  array.rank = static_cast<std::int32_t>(shape.size());
  std::ranges::copy(shape, std::begin(array.shape));
  std::ranges::copy(strides, std::begin(array.stride));
  return array;
}

/// The values of the names that a key lists.
std::vector<std::int32_t> take_list(Keys& keys, std::string_view key, Word::Choices choices) {
  std::vector<std::int32_t> values;
  if (const auto word = keys.take(key)) {
    for (const Word& part : word->parts(',')) values.push_back(part.one_of(choices));
  }
  return values;
}

// ---- Operands

/// The ranges of its box are for every axis.
Sizes stored_shape(Sizes shape, const Operand& operand) {
  std::ranges::transform(operand.valid, shape.begin(), &ValidRange::length);
  return shape;
}

/// `axes` are those of `shape` along which it may have a valid box. `role` is as for ramp_function.
Operand read_operand(Keys& keys, std::string_view array, std::string_view role, DType type,
                     const Sizes& shape, const Sizes& axes) {
  Operand operand;
  operand.storage = static_cast<Storage>(keys.take_one_of(
      format("{}_storage", array),
      {{storage_names[1], 1}, {storage_names[2], 2}, {storage_names[3], 3}, {storage_names[4], 4}}));
  if (const auto word = axes.empty() ? std::nullopt : keys.take(format("{}_valid", array))) {
    const std::vector<Word> ranges = word->parts(',');
    if (ranges.size() != axes.size())
      word->refuse(format("HEAD or HEAD+TAIL for each of {} axes", axes.size()));
    for (const std::int64_t length : shape) operand.valid.push_back({.head = length});
    for (std::size_t index = 0; index < axes.size(); ++index) {
      const std::int64_t length = shape[axes[index]];
      const Sizes ends = ranges[index].integers('+', 1, length);
      const ValidRange range{.head = ends.front(), .tail = ends.size() > 1 ? ends.back() : 0};
      if (ends.size() > 2 || range.length() > length)
        ranges[index].refuse(format("HEAD or HEAD+TAIL, {} at most in all", length));
      operand.valid[axes[index]] = range;
    }
  }
  if (keys.take_one_of(format("{}_function", array), {{"ramp", 1}}) == 0) return operand;
  if (operand.storage != Storage::native)
    fail(Status::invalid, "a function does its own loads or stores; leave out {0}_storage or {0}_function",
         array);
  const Sizes stored = stored_shape(shape, operand);
  operand.function =
      ramp_function(role, type, std::accumulate(stored.begin(), stored.end(), 1.0, std::multiplies{}));
  return operand;
}

void set_operands(Call& call, std::vector<Operand> operands) {
  if (std::ranges::all_of(operands, &Operand::is_plain)) return;
  if (call.in_place())
    fail(Status::invalid, "storage, valid boxes and functions need two arrays; leave out place=in");
  call.operands = std::move(operands);
}

// ---- Transforms and copies

struct TransformName {
  FftKind kind = FftKind::real_to_real;
  bool inverse = false;
  std::optional<RealKind> real_kind{};
};

TransformName read_transform_name(const Word& word) {
  const bool inverse = word.text.starts_with('i');
  const std::string_view forward = word.text.substr(inverse ? 1 : 0);
  if (forward == "fft") return {.kind = FftKind::complex, .inverse = inverse};
  if (forward == "rfft" || forward == "hfft") {
    const bool from_real = (forward == "rfft") != inverse;
    return {.kind = from_real ? FftKind::real_to_complex : FftKind::complex_to_real, .inverse = inverse};
  }
  const std::optional<RealKind> real_kind = real_kind_named(forward);
  if (!real_kind && forward != "r2r") {
    word.refuse(
        "gemm, copy, roundtrip, convolve, correlate, spectrogram, or one of fft, rfft, hfft, stft, dct1 to "
        "dct4, "
        "dst1 to dst4, hartley, r2hc, hc2r and r2r, with an i in front for its inverse");
  }
  return {.kind = FftKind::real_to_real, .inverse = inverse, .real_kind = real_kind};
}

DType read_transform_type(const Line& line, FftKind kind) {
  const DType type = read_type(line.type);
  if (kind == FftKind::complex && !is_complex(type)) line.type.refuse("c64 or c128; rfft is for real data");
  if (kind != FftKind::complex && (is_complex(type) || is_half(type))) {
    line.type.refuse("f32 or f64, the type of the real array");
  }
  return type;
}

/// In the order given, which matters: kinds follow it, and a real transform halves the last.
Sizes read_axes(Keys& keys, std::int64_t rank) {
  const auto word = keys.take("axes");
  if (!word) return {rank - 1};
  if (word->text == "none") return {};
  Sizes axes = word->integers(',', 0, rank - 1);
  for (const std::int64_t axis : axes) {
    if (std::ranges::count(axes, axis) > 1) word->refuse("each axis once");
  }
  return axes;
}

TransformParameters::Kinds read_kinds(Keys& keys, const TransformName& name, const Sizes& axes) {
  TransformParameters::Kinds by_axis{};
  if (name.real_kind) {
    for (const std::int64_t axis : axes) by_axis.at(axis) = static_cast<std::int32_t>(*name.real_kind);
  } else if (!axes.empty()) {
    const Word word = keys.take("kinds").value_or(Word{.name = "kinds", .text = ""});
    const std::vector<Word> parts = word.parts(',');
    if (parts.size() != axes.size()) word.refuse(format("a kind for each of the {} axes", axes.size()));
    for (std::size_t index = 0; index < parts.size(); ++index) {
      by_axis.at(axes[index]) = read_real_kind(parts[index]);
    }
  }
  return by_axis;
}

std::optional<double> read_scale(Keys& keys) {
  const auto word = keys.take("scale");
  return word ? std::optional(word->number()) : std::nullopt;
}

/// What transforms and copies have in common.
Call read_views(Keys& keys, DType in_type, DType out_type, const TransformLayout& layout,
                const std::vector<Operand>& operands = {{}, {}}) {
  const auto usual = [](const Operand& operand, const Sizes& shape, const Sizes& strides) {
    return operand.valid.empty() ? strides : dense_strides(stored_shape(shape, operand));
  };
  Call call;
  call.inputs = {view(in_type, layout.in_shape, usual(operands.front(), layout.in_shape, layout.in_strides),
                      keys.take("in_strides"))};
  call.output = view(out_type, layout.out_shape, usual(operands.back(), layout.out_shape, layout.out_strides),
                     keys.take("out_strides"));
  call.inputs[0].flags = keys.take_one_of("conjugate", {{"in", TILEFLY_CONJUGATE}});
  return call;
}

Call read_transform(Line& line) {
  const TransformName name = read_transform_name(line.operation);
  const FftProblem types{.kind = name.kind, .precision = real_of(read_transform_type(line, name.kind))};
  const Sizes shape = read_shape(line.shape, TILEFLY_MAX_RANK);
  const Sizes axes = read_axes(line.keys, std::ssize(shape));
  if (axes.empty() && input_type(types) != output_type(types)) {
    fail(Status::invalid, "{} needs an axis to halve, but has axes=none", line.operation.text);
  }

  TransformParameters transform{.inverse = name.inverse};
  for (const std::int64_t axis : axes) transform.axes |= TILEFLY_AXIS(axis);
  if (const auto norm = line.keys.take("norm")) transform.norm = read_norm(*norm);
  const bool in_place = line.keys.take_one_of("place", {{"out", 0}, {"in", 1}}) != 0;
  const TransformLayout layout = default_layout(name.kind, shape, axes.empty() ? 0 : axes.back(), in_place);
  const std::vector operands{
      read_operand(line.keys, "in", "Load", input_type(types), layout.in_shape, axes),
      read_operand(line.keys, "out", "Store", output_type(types), layout.out_shape, axes)};
  Call call = read_views(line.keys, input_type(types), output_type(types), layout, operands);
  if (in_place) call.output.flags |= TILEFLY_IN_PLACE;
  transform.scale = read_scale(line.keys);

  if (name.kind == FftKind::real_to_real) {
    transform.kinds = read_kinds(line.keys, name, axes);
    transform.norm |= line.keys.take_one_of(
        "orthogonalize", {{"yes", TILEFLY_ORTHOGONALIZE}, {"no", TILEFLY_NO_ORTHOGONALIZE}});
  } else {
    for (const std::int32_t side : take_list(line.keys, "centered", {{"in", 0}, {"out", 1}})) {
      (side == 0 ? call.inputs[0] : call.output).flags |= TILEFLY_CENTERED;
    }
  }
  if (name.kind == FftKind::complex_to_real) {
    transform.scratch_input = line.keys.take_one_of("input", {{"kept", 0}, {"scratch", 1}}) != 0;
  }
  call.parameters = transform;
  set_operands(call, operands);
  return call;
}

Call read_round_trip(Line& line) {
  const DType type = read_type(line.type);
  const Sizes shape = read_shape(line.shape, TILEFLY_MAX_RANK);
  const Sizes axes = read_axes(line.keys, std::ssize(shape));
  if (axes.empty() || !std::ranges::is_sorted(axes))
    fail(Status::invalid, "roundtrip needs at least one axis, and its axes in rising order");
  line.keys.take_one_of("function", {{"ramp", 1}});
  TransformParameters trip{.scale = read_scale(line.keys),
                           .middle = ramp_function("Middle", complex_of(type), 0)};
  for (const std::int64_t axis : axes) trip.axes |= TILEFLY_AXIS(axis);
  const std::vector operands{read_operand(line.keys, "in", "Load", type, shape, axes),
                             read_operand(line.keys, "out", "Store", type, shape, axes)};
  Call call = read_views(line.keys, type, type, default_layout(FftKind::complex, shape, 0, false), operands);
  call.parameters = trip;
  set_operands(call, operands);
  return call;
}

Call read_copy(Line& line) {
  const DType type = read_type(line.type);
  const Sizes shape = read_shape(line.shape, TILEFLY_MAX_RANK);
  Call call = read_views(line.keys, type, type, default_layout(FftKind::complex, shape, 0, false));
  const CopyParameters copy{.scale = read_scale(line.keys)};
  if (copy.scale && is_half(type)) line.type.refuse("a wider type, since half precision cannot be scaled");
  call.parameters = copy;
  return call;
}

// ---- Products

std::complex<double> read_scalar(Keys& keys, std::string_view key, DType type, double usual) {
  const auto word = keys.take(key);
  if (!word) return usual;
  const std::vector<Word> parts = word->parts(',');
  if (parts.size() > (is_complex(type) ? 2U : 1U)) word->refuse("a number, or re,im for a complex type");
  return {parts[0].number(), parts.size() > 1 ? parts[1].number() : 0};
}

Call read_product(Line& line) {
  const Sizes sizes = line.shape.integers('x', 0, largest_size);
  if (sizes.size() != 3 || sizes[0] == 0 || sizes[1] == 0) line.shape.refuse("MxNxK, where only K may be 0");
  const Word trans = line.keys.take("trans").value_or(Word{.name = "trans", .text = "nn"});
  if (trans.text.size() != 2 || trans.text.find_first_not_of("ntc") != std::string_view::npos) {
    trans.refuse("two of the letters n, t and c");
  }
  const auto batch_word = line.keys.take("batch");
  const Sizes batch = batch_word ? read_shape(*batch_word, TILEFLY_MAX_RANK - 2) : Sizes{};
  const DType type = read_type(line.type);
  const auto output_word = line.keys.take("output");

  std::vector<Operand> operands(most_problem_arrays);
  const auto matrix = [&](std::string_view name, std::size_t index, DType element, Sizes shape, char letter) {
    shape.insert(shape.begin(), batch.begin(), batch.end());
    operands[index] = read_operand(line.keys, name, name == "c" ? "Store" : "Load", element, shape,
                                   {std::ssize(batch), std::ssize(batch) + 1});
    tilefly_array array =
        view(element, shape, matrix_strides(stored_shape(shape, operands[index]), letter != 'n'),
             line.keys.take(format("{}_strides", name)));
    array.flags = letter == 'c' ? TILEFLY_CONJUGATE : 0;
    return array;
  };
  tilefly_array scalar = view(is_half(type) ? DType::f32 : type, {}, {}, std::nullopt);
  scalar.memory = TILEFLY_MEMORY_HOST;

  Call call;
  call.inputs = {scalar, matrix("a", 1, type, {sizes[0], sizes[2]}, trans.text[0]),
                 matrix("b", 2, type, {sizes[2], sizes[1]}, trans.text[1]), scalar};
  call.output = matrix("c", 4, output_word ? read_type(*output_word) : type, {sizes[0], sizes[1]}, 'n');
  call.parameters = ProductParameters{.alpha = read_scalar(line.keys, "alpha", type, 1),
                                      .beta = read_scalar(line.keys, "beta", type, 0)};
  for (const auto input :
       take_list(line.keys, "conjugate", {{"a", 1}, {"b", 2}, {"alpha", 0}, {"beta", 3}})) {
    call.inputs[input].flags |= TILEFLY_CONJUGATE;
  }
  for (const auto input : take_list(line.keys, "device_scalars", {{"alpha", 0}, {"beta", 3}})) {
    call.inputs[input].memory = TILEFLY_MEMORY_DEVICE;
  }
  for (const auto array : take_list(line.keys, "tables", {{"a", 1}, {"b", 2}, {"c", 4}})) {
    (array < std::ssize(call.inputs) ? call.inputs[array] : call.output).flags |= TILEFLY_POINTER_TABLE;
  }
  set_operands(call, operands);
  return call;
}

// ---- Convolutions and short-time transforms

tilefly_array dense_view(Keys& keys, std::string_view strides_key, DType type, const Sizes& shape) {
  return view(type, shape, dense_strides(shape), keys.take(strides_key));
}

/// For a key that has no default.
Word take_needed(Line& line, std::string_view key) {
  const std::optional<Word> word = line.keys.take(key);
  if (!word) fail(Status::invalid, "{0} needs the key {1}, as in {1}=64", line.operation.text, key);
  return *word;
}

std::int64_t take_integer(Keys& keys, std::string_view key, std::int64_t least, std::int64_t usual) {
  const std::optional<Word> word = keys.take(key);
  return word ? word->integer(least, largest_size) : usual;
}

/// With as many axes as the signal.
Sizes read_filter_shape(Line& line, const Sizes& signal, const Sizes& axes, bool is_circular) {
  const std::optional<Word> word = is_circular ? line.keys.take("filter") : take_needed(line, "filter");
  Sizes lengths = word ? read_shape(*word, TILEFLY_MAX_RANK) : Sizes{};
  if (lengths.size() == signal.size()) return lengths;
  if (word && lengths.size() != axes.size()) {
    word->refuse(
        format("a length for each of the {} convolved axes, or for all {}", axes.size(), signal.size()));
  }
  Sizes shape(signal.size(), 1);
  for (std::size_t index = 0; index < axes.size(); ++index) {
    shape[axes[index]] = word ? lengths[index] : signal[axes[index]];
  }
  return shape;
}

Call read_convolution(Line& line) {
  Keys& keys = line.keys;
  const Sizes signal = read_shape(line.shape, TILEFLY_MAX_RANK);
  Sizes axes = read_axes(keys, std::ssize(signal));
  std::ranges::sort(axes);
  Call call;
  auto& convolution = call.parameters.emplace<ConvolutionParameters>();
  convolution.correlates = line.operation.text == "correlate";
  for (const std::int64_t axis : axes) convolution.axes |= TILEFLY_AXIS(axis);
  convolution.mode = keys.take_one_of("mode", {{mode_names[TILEFLY_MODE_FULL], TILEFLY_MODE_FULL},
                                               {mode_names[TILEFLY_MODE_SAME], TILEFLY_MODE_SAME},
                                               {mode_names[TILEFLY_MODE_VALID], TILEFLY_MODE_VALID},
                                               {mode_names[TILEFLY_MODE_CIRCULAR], TILEFLY_MODE_CIRCULAR}});
  const Sizes filter = read_filter_shape(line, signal, axes, convolution.mode == TILEFLY_MODE_CIRCULAR);
  Sizes out;
  for (int axis = 0; axis < std::ssize(signal); ++axis) {
    out.push_back(call.transforms(axis) ? axis_in_mode(convolution.mode, signal[axis], filter[axis]).length
                                        : std::max(signal[axis], filter[axis]));
  }

  const ConvolutionProblem types{.signal_type = read_type(line.type),
                                 .filter_type = read_type(keys.take("filter_type").value_or(line.type))};
  call.inputs = {dense_view(keys, "signal_strides", types.signal_type, signal),
                 dense_view(keys, "filter_strides", types.filter_type, filter)};
  call.output = dense_view(keys, "out_strides", output_type(types), out);
  if (keys.take_one_of("fixed", {{"yes", 0}, {"no", 1}}) == 0) call.inputs[1].flags = TILEFLY_FIXED;
  for (const auto input : take_list(keys, "conjugate", {{"signal", 0}, {"filter", 1}})) {
    call.inputs[input].flags |= TILEFLY_CONJUGATE;
  }
  set_operands(call, {read_operand(keys, "signal", "Load", types.signal_type, signal, {}),
                      {},
                      read_operand(keys, "out", "Store", output_type(types), out, {})});
  return call;
}

Call read_short_time(Line& line) {
  Keys& keys = line.keys;
  const Sizes signal = read_shape(line.shape, TILEFLY_MAX_RANK - 1);
  Call call;
  auto& transform = call.parameters.emplace<ShortTimeParameters>();
  transform.inverse = line.operation.text == "istft";
  const std::int64_t frame = take_needed(line, "frame").integer(1, max_window_length);
  transform.hop = take_needed(line, "hop").integer(1, largest_size);
  transform.length = take_integer(keys, "length", frame, frame);
  transform.padding = take_integer(keys, "padding", 0, 0);
  transform.window =
      read_window(keys.take("window").value_or(Word{.name = "window", .text = default_window_name}), frame);
  if (line.operation.text == "spectrogram") transform.spectrum = TILEFLY_SPECTRUM_POWER;
  if (const auto word = transform.inverse ? std::nullopt : keys.take("spectrum")) {
    transform.spectrum = word->one_of({{"complex", TILEFLY_SPECTRUM_COMPLEX},
                                       {"magnitude", TILEFLY_SPECTRUM_MAGNITUDE},
                                       {"power", TILEFLY_SPECTRUM_POWER}});
  }

  const StftProblem sizes{.signal_type = read_type(line.type),
                          .spectrum = static_cast<Spectrum>(transform.spectrum),
                          .length = transform.length};
  Sizes spectra = signal;
  spectra.back() = take_integer(keys, "frames", 1,
                                frames_that_fit(signal.back(), frame, transform.hop, transform.padding));
  spectra.push_back(bin_count(sizes));
  call.inputs = {dense_view(keys, "signal_strides", sizes.signal_type, signal)};
  call.output = dense_view(keys, "spectra_strides", spectrum_type(sizes), spectra);
  if (transform.inverse) std::swap(call.inputs[0], call.output);
  call.inputs[0].flags = keys.take_one_of("conjugate", {{"in", TILEFLY_CONJUGATE}});
  if (!transform.inverse)
    call.inputs[0].flags |= keys.take_one_of("ends", {{"zeros", 0}, {"reflect", TILEFLY_REFLECT}});
  return call;
}

// ---- Keys that every operation has

void read_options(Keys& keys, Call& call) {
  tilefly_options& options = call.options;
  options.size = sizeof options;
  if (const auto word = keys.take("backend")) options.backend = read_backend(*word);
  options.effort = keys.take_one_of(
      "effort", {{"estimate", TILEFLY_EFFORT_ESTIMATE}, {"measure", TILEFLY_EFFORT_MEASURE}});
  options.accuracy = keys.take_one_of(
      "accuracy",
      {{"full", TILEFLY_ACCURACY_FULL}, {"ieee", TILEFLY_ACCURACY_IEEE}, {"fast", TILEFLY_ACCURACY_FAST}});
  if (const auto word = keys.take("threads")) {
    options.threads = static_cast<std::int32_t>(word->integer(1, std::numeric_limits<std::int32_t>::max()));
  }
  if (const auto word = keys.take("max_device_bytes"))
    options.max_device_bytes = word->integer(1, largest_size);
  if (const auto word = keys.take("solver")) call.solver = word->text;
  call.positive_data = keys.take_one_of("data", {{"signed", 0}, {"positive", 1}}) != 0;

  const std::int32_t memory =
      keys.take_one_of("memory", {{"host", TILEFLY_MEMORY_HOST}, {"device", TILEFLY_MEMORY_DEVICE}});
  const bool on_cpu = options.backend == TILEFLY_BACKEND_CPU;
  if (on_cpu && memory == TILEFLY_MEMORY_DEVICE) {
    fail(Status::invalid, "backend=cpu cannot compute on memory=device; leave one of them out");
  }
  call.set_memory(on_cpu ? TILEFLY_MEMORY_HOST : memory);
}

Call read_operation(Line& line) {
  const std::string_view name = line.operation.text;
  if (name == "gemm") return read_product(line);
  if (name == "convolve" || name == "correlate") return read_convolution(line);
  if (name == "stft" || name == "istft" || name == "spectrogram") return read_short_time(line);
  if (name == "roundtrip") return read_round_trip(line);
  return name == "copy" ? read_copy(line) : read_transform(line);
}

}  // namespace

bool Call::transforms(int axis) const {
  const auto axes_of = [](const auto& given) -> std::uint32_t {
    if constexpr (requires { given.axes; }) return given.axes;
    return 0;
  };
  return (std::visit(axes_of, parameters) & TILEFLY_AXIS(axis)) != 0;
}

tilefly_array Call::stored_array(std::size_t index) const {
  tilefly_array stored = array(index);
  if (operands.empty()) return stored;
  std::ranges::transform(operands[index].valid, std::begin(stored.shape), &ValidRange::length);
  stored.dtype = static_cast<std::int32_t>(stored_type(type_of(stored), operands[index].storage));
  return stored;
}

tilefly_array spectrum_of(const Call& round_trip) {
  const tilefly_array& in = round_trip.inputs[0];
  const auto type = static_cast<DType>(in.dtype);
  Sizes shape(std::begin(in.shape), std::begin(in.shape) + in.rank);
  std::int64_t& last = shape[std::bit_width(round_trip.as<TransformParameters>().axes) - 1];
  if (!is_complex(type)) last = last / 2 + 1;
  return view(complex_of(type), shape, dense_strides(shape), std::nullopt);
}

tilefly_options Call::all_options() const {
  tilefly_options all = options;
  if (!solver.empty()) all.solver = solver.c_str();
  return all;
}

void Call::set_memory(std::int32_t memory) {
  output.memory = memory;
  for (tilefly_array& input : inputs) {
    if (input.rank > 0) input.memory = memory;
  }
}

Call parse_call(std::string_view text) {
  if (text.size() > max_problem_text_bytes) {
    fail(Status::invalid, "the problem is {} bytes long; the limit is {}", text.size(),
         max_problem_text_bytes);
  }
  const std::vector<std::string_view> words = split_words(text);
  if (words.size() < 3) {
    fail(Status::invalid,
         "{} is not a problem; expected OP DTYPE SHAPE [key=value ...], such as 'fft c64 1024'",
         in_quotes(text));
  }
  Line line{.operation = {.name = "the operation", .text = words[0]},
            .type = {.name = "the dtype", .text = words[1]},
            .shape = {.name = "the shape", .text = words[2]},
            .keys = Keys({words.begin() + 3, words.end()})};
  Call call = read_operation(line);
  read_options(line.keys, call);
  line.keys.finish(line.operation.text);
  return call;
}

}  // namespace tilefly
