// Tilefly for C++17: typed views, owners for plans and memory, and exceptions in place of statuses. It is all
// inline, over the C interface, and tilefly.h gives the meaning of each call.
#ifndef TILEFLY_TILEFLY_HPP
#define TILEFLY_TILEFLY_HPP

#include <tilefly/tilefly.h>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces, modernize-use-constraints): these would need C++20
namespace tilefly {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  Error(tilefly_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] tilefly_status status() const noexcept { return status_; }

 private:
  tilefly_status status_;
};

/// Throws the failure of a call to the C interface.
inline void check(tilefly_status status) {
  if (status != TILEFLY_OK) throw Error(status, tilefly_last_error());
}

/// The release of the library in use, as "major.minor.patch".
inline const char* version() noexcept { return tilefly_version(); }

// ==== Arrays

/// Storage for the two 16-bit types.
struct Half {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

/// Storage for a complex value of Half, BFloat16, std::int8_t or std::int16_t, which std::complex cannot
/// hold.
template <class Part>
struct NarrowComplex {
  Part re;
  Part im;
};

/// The dtype of an element type. Specialise it for others with the same bits, such as CUDA's float2.
template <class Element>
inline constexpr std::int32_t dtype_of = 0;
template <>
inline constexpr std::int32_t dtype_of<float> = TILEFLY_F32;
template <>
inline constexpr std::int32_t dtype_of<double> = TILEFLY_F64;
template <>
inline constexpr std::int32_t dtype_of<std::complex<float>> = TILEFLY_C64;
template <>
inline constexpr std::int32_t dtype_of<std::complex<double>> = TILEFLY_C128;
template <>
inline constexpr std::int32_t dtype_of<Half> = TILEFLY_F16;
template <>
inline constexpr std::int32_t dtype_of<BFloat16> = TILEFLY_BF16;
template <>
inline constexpr std::int32_t dtype_of<int> = TILEFLY_I32;
template <>
inline constexpr std::int32_t dtype_of<long> = sizeof(long) == sizeof(int) ? TILEFLY_I32 : TILEFLY_I64;
template <>
inline constexpr std::int32_t dtype_of<long long> = TILEFLY_I64;
template <>
inline constexpr std::int32_t dtype_of<bool> = TILEFLY_BOOL;
template <>
inline constexpr std::int32_t dtype_of<NarrowComplex<Half>> = TILEFLY_CF16;
template <>
inline constexpr std::int32_t dtype_of<NarrowComplex<BFloat16>> = TILEFLY_CBF16;
template <>
inline constexpr std::int32_t dtype_of<std::int8_t> = TILEFLY_I8;
template <>
inline constexpr std::int32_t dtype_of<std::int16_t> = TILEFLY_I16;
template <>
inline constexpr std::int32_t dtype_of<NarrowComplex<std::int8_t>> = TILEFLY_CI8;
template <>
inline constexpr std::int32_t dtype_of<NarrowComplex<std::int16_t>> = TILEFLY_CI16;

enum class Memory : std::int32_t { host = TILEFLY_MEMORY_HOST, device = TILEFLY_MEMORY_DEVICE };

using Shape = std::vector<std::int64_t>;

/// A tilefly_array that knows its element type. A view of const elements cannot be an output.
template <class Element>
class View {
  static_assert(dtype_of<std::remove_const_t<Element>> != 0, "this type has no tilefly::dtype_of");

 public:
  /// Contiguous and row-major.
  View(Element* data, const Shape& shape) {
    const auto rank = static_cast<std::int32_t>(std::min<std::size_t>(shape.size(), TILEFLY_MAX_RANK + 1));
    array_ = tilefly_dense(data, dtype_of<std::remove_const_t<Element>>, rank, shape.data());
  }

  /// Strides count elements.
  View(Element* data, const Shape& shape, const Shape& strides) : View(data, shape) {
    if (strides.size() != shape.size())
      throw Error(TILEFLY_INVALID, "tilefly::View: give one stride for each axis");
    std::copy_n(strides.begin(), std::min<std::size_t>(strides.size(), TILEFLY_MAX_RANK), array_.stride);
  }

  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, Element>>>
  View(const View<Other>& other) : array_(*other.get()) {}

  /// A batch of `count` matrices of this view's layout, each found through `pointers`. For products only.
  [[nodiscard]] View through_table(Element* const* pointers, std::int64_t count) const {
    if (array_.rank != 2) throw Error(TILEFLY_INVALID, "tilefly::View: a table's members must be matrices");
    View view(nullptr, {count, array_.shape[0], array_.shape[1]}, {1, array_.stride[0], array_.stride[1]});
    view.array_.data = const_cast<void*>(static_cast<const void*>(pointers));
    view.array_.memory = array_.memory;
    return view.with_flags(array_.flags | TILEFLY_POINTER_TABLE);
  }

  [[nodiscard]] View transposed() const { return View(tilefly_transpose(array_)); }
  [[nodiscard]] View conjugated() const { return with_flags(array_.flags ^ TILEFLY_CONJUGATE); }
  [[nodiscard]] View centered() const { return with_flags(array_.flags | TILEFLY_CENTERED); }
  [[nodiscard]] View around_zero() const { return with_flags(array_.flags | TILEFLY_AROUND_ZERO); }
  [[nodiscard]] View reflected() const { return with_flags(array_.flags | TILEFLY_REFLECT); }

  /// For planning with a filter that the plan is to keep.
  [[nodiscard]] View fixed() const { return with_flags(array_.flags | TILEFLY_FIXED); }

  // For planning with null data.
  [[nodiscard]] View in_place() const { return with_flags(array_.flags | TILEFLY_IN_PLACE); }
  [[nodiscard]] View in(Memory memory) const {
    View view = *this;
    view.array_.memory = static_cast<std::int32_t>(memory);
    return view;
  }

  [[nodiscard]] Element* data() const noexcept { return static_cast<Element*>(array_.data); }
  [[nodiscard]] const tilefly_array* get() const noexcept { return &array_; }

 private:
  explicit View(const tilefly_array& array) : array_(array) {}

  [[nodiscard]] View with_flags(std::uint32_t flags) const {
    View view = *this;
    view.array_.flags = flags;
    return view;
  }

  tilefly_array array_{};
};

/// A row-major view of the start of anything with data() and size(), such as a std::vector or a Buffer.
template <class Container>
auto view(Container& container, const Shape& shape) {
  double count = 1;
  for (const std::int64_t length : shape) count *= static_cast<double>(length);
  if (count > static_cast<double>(container.size())) {
    throw Error(TILEFLY_INVALID, "tilefly::view: the shape has more elements than the container's " +
                                     std::to_string(container.size()));
  }
  return View<std::remove_pointer_t<decltype(container.data())>>(container.data(), shape);
}

/// All of it, as a vector.
template <class Container>
auto view(Container& container) {
  return view(container, {static_cast<std::int64_t>(container.size())});
}

// ==== Choices

/// Each starts with every field at its default.
struct Options : tilefly_options {
  Options() : tilefly_options{} { size = sizeof(tilefly_options); }
};
struct Launch : tilefly_launch {
  Launch() : tilefly_launch{} { size = sizeof(tilefly_launch); }
};

/// A set of axes, written as a list such as {0, 2}. -1 is the last axis.
class Axes {
 public:
  constexpr Axes(std::initializer_list<int> axes) {
    for (const int axis : axes) {
      if (axis < -1 || axis >= TILEFLY_MAX_RANK) {
        throw Error(TILEFLY_INVALID, "tilefly::Axes: an axis is from 0 to 7, or -1 for the last");
      }
      mask_ |= axis == -1 ? TILEFLY_LAST_AXIS : TILEFLY_AXIS(axis);
    }
  }

  static constexpr Axes from_mask(std::uint32_t mask) {
    Axes axes{};
    axes.mask_ = mask;
    return axes;
  }

  [[nodiscard]] constexpr std::uint32_t mask() const noexcept { return mask_; }

 private:
  std::uint32_t mask_ = 0;
};

inline constexpr Axes last_axis = Axes::from_mask(TILEFLY_LAST_AXIS);
inline constexpr Axes all_axes = Axes::from_mask(TILEFLY_ALL_AXES);

enum class Norm : std::int32_t {
  backward = TILEFLY_NORM_BACKWARD,
  ortho = TILEFLY_NORM_ORTHO,
  forward = TILEFLY_NORM_FORWARD,
  none = TILEFLY_NORM_NONE,
};

/// For a real-to-real transform: the norm with SciPy's `orthogonalize` on or off.
constexpr Norm orthogonalize(Norm norm, bool is_on = true) {
  return static_cast<Norm>(static_cast<std::int32_t>(norm) |
                           (is_on ? TILEFLY_ORTHOGONALIZE : TILEFLY_NO_ORTHOGONALIZE));
}

enum class Kind : std::int32_t {
  none = TILEFLY_KIND_NONE,
  dct1 = TILEFLY_KIND_DCT1,
  dct2 = TILEFLY_KIND_DCT2,
  dct3 = TILEFLY_KIND_DCT3,
  dct4 = TILEFLY_KIND_DCT4,
  dst1 = TILEFLY_KIND_DST1,
  dst2 = TILEFLY_KIND_DST2,
  dst3 = TILEFLY_KIND_DST3,
  dst4 = TILEFLY_KIND_DST4,
  hartley = TILEFLY_KIND_HARTLEY,
  to_halfcomplex = TILEFLY_KIND_TO_HALFCOMPLEX,
  from_halfcomplex = TILEFLY_KIND_FROM_HALFCOMPLEX,
};

/// One for each axis of the arrays.
using Kinds = std::vector<Kind>;

enum class Mode : std::int32_t {
  full = TILEFLY_MODE_FULL,
  same = TILEFLY_MODE_SAME,
  valid = TILEFLY_MODE_VALID,
  circular = TILEFLY_MODE_CIRCULAR,
};

enum class Spectrum : std::int32_t {
  complex = TILEFLY_SPECTRUM_COMPLEX,
  magnitude = TILEFLY_SPECTRUM_MAGNITUDE,
  power = TILEFLY_SPECTRUM_POWER,
};

/// Where the frames of a short-time transform lie, written as {hop} or {hop, length, padding}.
struct Framing {
  std::int64_t hop = 0;
  std::int64_t length = 0;  ///< 0 for the window's.
  std::int64_t padding = 0;
};

/// The type of alpha and beta in a product whose c has these elements.
template <class Element>
using Scalar = std::conditional_t<sizeof(Element) == sizeof(Half), float, Element>;

namespace detail {

template <class Element>
const tilefly_array* output(const View<Element>& view) {
  static_assert(!std::is_const_v<Element>, "an output cannot be a view of const elements");
  return view.get();
}

inline std::vector<std::int32_t> kinds_for(const Kinds& kinds, const tilefly_array* array) {
  if (kinds.size() != static_cast<std::size_t>(array->rank)) {
    throw Error(TILEFLY_INVALID,
                "tilefly::Kinds: give one for each axis, and Kind::none for an axis to leave");
  }
  std::vector<std::int32_t> values;
  values.reserve(kinds.size());
  for (const Kind kind : kinds) values.push_back(static_cast<std::int32_t>(kind));
  return values;
}

inline const std::int64_t* lengths_for(const Shape& lengths, const tilefly_array* array) {
  if (lengths.size() != static_cast<std::size_t>(array->rank))
    throw Error(TILEFLY_INVALID,
                "tilefly: give one of the lengths for each axis, and 0 for an axis to leave");
  return lengths.data();
}

template <class Choice>
constexpr std::int32_t value(Choice choice) {
  return static_cast<std::int32_t>(choice);
}

struct Release {
  void operator()(tilefly_plan* plan) const noexcept { tilefly_plan_destroy(plan); }
  void operator()(tilefly_filter* state) const noexcept { tilefly_filter_destroy(state); }
  void operator()(void* memory) const noexcept { tilefly_free(memory); }
};

}  // namespace detail

// ==== Operations

template <class In, class Out>
void fft(const View<In>& in, const View<Out>& out, Axes axes = last_axis, Norm norm = Norm::backward,
         const Options& options = {}) {
  check(tilefly_fft(in.get(), detail::output(out), axes.mask(), detail::value(norm), &options));
}

template <class In, class Out>
void ifft(const View<In>& in, const View<Out>& out, Axes axes = last_axis, Norm norm = Norm::backward,
          const Options& options = {}) {
  check(tilefly_ifft(in.get(), detail::output(out), axes.mask(), detail::value(norm), &options));
}

template <class In, class Out>
void r2r(const View<In>& in, const View<Out>& out, const Kinds& kinds, Norm norm = Norm::backward,
         const Options& options = {}) {
  check(tilefly_r2r(in.get(), detail::output(out), detail::kinds_for(kinds, out.get()).data(),
                    detail::value(norm), &options));
}

template <class In, class Out>
void ir2r(const View<In>& in, const View<Out>& out, const Kinds& kinds, Norm norm = Norm::backward,
          const Options& options = {}) {
  check(tilefly_ir2r(in.get(), detail::output(out), detail::kinds_for(kinds, out.get()).data(),
                     detail::value(norm), &options));
}

template <class In, class Out>
void fft_sized(const View<In>& in, const View<Out>& out, const Shape& lengths, Norm norm = Norm::backward,
               const Options& options = {}) {
  check(tilefly_fft_sized(in.get(), detail::output(out), detail::lengths_for(lengths, out.get()),
                          detail::value(norm), &options));
}

template <class In, class Out>
void ifft_sized(const View<In>& in, const View<Out>& out, const Shape& lengths, Norm norm = Norm::backward,
                const Options& options = {}) {
  check(tilefly_ifft_sized(in.get(), detail::output(out), detail::lengths_for(lengths, out.get()),
                           detail::value(norm), &options));
}

template <class In, class Out>
void r2r_sized(const View<In>& in, const View<Out>& out, const Kinds& kinds, const Shape& lengths,
               Norm norm = Norm::backward, const Options& options = {}) {
  check(tilefly_r2r_sized(in.get(), detail::output(out), detail::kinds_for(kinds, out.get()).data(),
                          detail::lengths_for(lengths, out.get()), detail::value(norm), &options));
}

template <class In, class Out>
void ir2r_sized(const View<In>& in, const View<Out>& out, const Kinds& kinds, const Shape& lengths,
                Norm norm = Norm::backward, const Options& options = {}) {
  check(tilefly_ir2r_sized(in.get(), detail::output(out), detail::kinds_for(kinds, out.get()).data(),
                           detail::lengths_for(lengths, out.get()), detail::value(norm), &options));
}

template <class A, class B, class C>
void matmul(const View<A>& a, const View<B>& b, const View<C>& c, const Options& options = {}) {
  check(tilefly_matmul(a.get(), b.get(), detail::output(c), &options));
}

/// With scalars that may be on the device.
template <class A, class B, class C>
void gemm(const View<const Scalar<C>>& alpha, const View<A>& a, const View<B>& b,
          const View<const Scalar<C>>& beta, const View<C>& c, const Options& options = {}) {
  check(tilefly_gemm(alpha.get(), a.get(), b.get(), beta.get(), detail::output(c), &options));
}

template <class A, class B, class C>
void gemm(Scalar<C> alpha, const View<A>& a, const View<B>& b, Scalar<C> beta, const View<C>& c,
          const Options& options = {}) {
  gemm(View<const Scalar<C>>(&alpha, {}), a, b, View<const Scalar<C>>(&beta, {}), c, options);
}

template <class Signal, class Filter, class Out>
void convolve(const View<Signal>& signal, const View<Filter>& filter, const View<Out>& out,
              Axes axes = last_axis, Mode mode = Mode::full, const Options& options = {}) {
  check(tilefly_convolve(signal.get(), filter.get(), detail::output(out), axes.mask(), detail::value(mode),
                         &options));
}

template <class Signal, class Filter, class Out>
void correlate(const View<Signal>& signal, const View<Filter>& filter, const View<Out>& out,
               Axes axes = last_axis, Mode mode = Mode::full, const Options& options = {}) {
  check(tilefly_correlate(signal.get(), filter.get(), detail::output(out), axes.mask(), detail::value(mode),
                          &options));
}

template <class In, class Window, class Out>
void stft(const View<In>& signal, const View<Window>& window, const View<Out>& spectra,
          const Framing& framing, Spectrum spectrum = Spectrum::complex, const Options& options = {}) {
  check(tilefly_stft(signal.get(), window.get(), detail::output(spectra), framing.hop, framing.length,
                     framing.padding, detail::value(spectrum), &options));
}

template <class In, class Window, class Out>
void istft(const View<In>& spectra, const View<Window>& window, const View<Out>& signal,
           const Framing& framing, const Options& options = {}) {
  check(tilefly_istft(spectra.get(), window.get(), detail::output(signal), framing.hop, framing.length,
                      framing.padding, &options));
}

template <class From, class To>
void copy(const View<From>& from, const View<To>& to, const Options& options = {}) {
  check(tilefly_copy(from.get(), detail::output(to), &options));
}

inline void wait(const Options& options = {}) { check(tilefly_wait(&options)); }

inline std::int64_t next_fast_size(std::int64_t length) {
  const std::int64_t size = tilefly_next_fast_size(length);
  if (size < 0) throw Error(TILEFLY_INVALID, "tilefly::next_fast_size: the length must be from 0 to 2^61");
  return size;
}

// ==== Plans

/// Owns a tilefly_plan. It can be moved, but not copied.
class Plan {
 public:
  /// From one of the C planning functions and its arguments after the first.
  template <class... Parameters, class... Arguments>
  explicit Plan(tilefly_status (*make)(tilefly_plan**, Parameters...), Arguments... arguments) {
    tilefly_plan* plan = nullptr;
    check(make(&plan, arguments...));
    plan_.reset(plan);
  }

  [[nodiscard]] std::size_t workspace_bytes() const noexcept { return tilefly_plan_workspace_bytes(get()); }
  [[nodiscard]] std::string describe() const { return tilefly_plan_describe(get()); }
  [[nodiscard]] const tilefly_plan* get() const noexcept { return plan_.get(); }

 protected:
  void run_on(std::initializer_list<const void*> inputs, void* output, const Launch& launch) const {
    check(tilefly_run(get(), inputs.begin(), &output, &launch));
  }

 private:
  std::unique_ptr<tilefly_plan, detail::Release> plan_;
};

template <class In, class Out>
class TransformPlan : public Plan {
 public:
  using Plan::Plan;
  void run(const In* in, Out* out, const Launch& launch = {}) const { run_on({in}, out, launch); }
};

template <class In, class Out>
class ProductPlan : public Plan {
 public:
  using Plan::Plan;

  void run(const In* a, const In* b, Out* c, const Launch& launch = {}) const {
    run(nullptr, a, b, nullptr, c, launch);
  }

  /// The scalars are on the host, unless they were planned on the device.
  void run(const Scalar<Out>* alpha, const In* a, const In* b, const Scalar<Out>* beta, Out* c,
           const Launch& launch = {}) const {
    run_on({alpha, a, b, beta}, c, launch);
  }
};

template <class Signal, class Filter, class Out>
class ConvolutionPlan : public Plan {
 public:
  using Plan::Plan;

  void run(const Signal* signal, const Filter* filter, Out* out, const Launch& launch = {}) const {
    run_on({signal, filter}, out, launch);
  }

  /// With a fixed filter.
  void run(const Signal* signal, Out* out, const Launch& launch = {}) const {
    run(signal, nullptr, out, launch);
  }
};

template <class In, class Out>
auto plan_fft(const View<In>& in, const View<Out>& out, Axes axes = last_axis, Norm norm = Norm::backward,
              const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_fft, in.get(), detail::output(out),
                                                     axes.mask(), detail::value(norm), &options);
}

template <class In, class Out>
auto plan_ifft(const View<In>& in, const View<Out>& out, Axes axes = last_axis, Norm norm = Norm::backward,
               const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_ifft, in.get(), detail::output(out),
                                                     axes.mask(), detail::value(norm), &options);
}

template <class In, class Out>
auto plan_r2r(const View<In>& in, const View<Out>& out, const Kinds& kinds, Norm norm = Norm::backward,
              const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_r2r, in.get(), detail::output(out),
                                                     detail::kinds_for(kinds, out.get()).data(),
                                                     detail::value(norm), &options);
}

template <class In, class Out>
auto plan_ir2r(const View<In>& in, const View<Out>& out, const Kinds& kinds, Norm norm = Norm::backward,
               const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_ir2r, in.get(), detail::output(out),
                                                     detail::kinds_for(kinds, out.get()).data(),
                                                     detail::value(norm), &options);
}

template <class In, class Out>
auto plan_fft_sized(const View<In>& in, const View<Out>& out, const Shape& lengths,
                    Norm norm = Norm::backward, const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_fft_sized, in.get(), detail::output(out),
                                                     detail::lengths_for(lengths, out.get()),
                                                     detail::value(norm), &options);
}

template <class In, class Out>
auto plan_ifft_sized(const View<In>& in, const View<Out>& out, const Shape& lengths,
                     Norm norm = Norm::backward, const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_ifft_sized, in.get(), detail::output(out),
                                                     detail::lengths_for(lengths, out.get()),
                                                     detail::value(norm), &options);
}

template <class In, class Out>
auto plan_r2r_sized(const View<In>& in, const View<Out>& out, const Kinds& kinds, const Shape& lengths,
                    Norm norm = Norm::backward, const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(
      tilefly_plan_r2r_sized, in.get(), detail::output(out), detail::kinds_for(kinds, out.get()).data(),
      detail::lengths_for(lengths, out.get()), detail::value(norm), &options);
}

template <class In, class Out>
auto plan_ir2r_sized(const View<In>& in, const View<Out>& out, const Kinds& kinds, const Shape& lengths,
                     Norm norm = Norm::backward, const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(
      tilefly_plan_ir2r_sized, in.get(), detail::output(out), detail::kinds_for(kinds, out.get()).data(),
      detail::lengths_for(lengths, out.get()), detail::value(norm), &options);
}

/// For scalars on the host, or none.
template <class A, class B, class C>
auto plan_gemm(const View<A>& a, const View<B>& b, const View<C>& c, const Options& options = {}) {
  return ProductPlan<std::remove_const_t<A>, C>(tilefly_plan_gemm, nullptr, a.get(), b.get(), nullptr,
                                                detail::output(c), &options);
}

template <class A, class B, class C>
auto plan_gemm(const View<const Scalar<C>>& alpha, const View<A>& a, const View<B>& b,
               const View<const Scalar<C>>& beta, const View<C>& c, const Options& options = {}) {
  return ProductPlan<std::remove_const_t<A>, C>(tilefly_plan_gemm, alpha.get(), a.get(), b.get(), beta.get(),
                                                detail::output(c), &options);
}

template <class Signal, class Filter, class Out>
auto plan_convolve(const View<Signal>& signal, const View<Filter>& filter, const View<Out>& out,
                   Axes axes = last_axis, Mode mode = Mode::full, const Options& options = {}) {
  return ConvolutionPlan<std::remove_const_t<Signal>, std::remove_const_t<Filter>, Out>(
      tilefly_plan_convolve, signal.get(), filter.get(), detail::output(out), axes.mask(),
      detail::value(mode), &options);
}

template <class Signal, class Filter, class Out>
auto plan_correlate(const View<Signal>& signal, const View<Filter>& filter, const View<Out>& out,
                    Axes axes = last_axis, Mode mode = Mode::full, const Options& options = {}) {
  return ConvolutionPlan<std::remove_const_t<Signal>, std::remove_const_t<Filter>, Out>(
      tilefly_plan_correlate, signal.get(), filter.get(), detail::output(out), axes.mask(),
      detail::value(mode), &options);
}

template <class In, class Window, class Out>
auto plan_stft(const View<In>& signal, const View<Window>& window, const View<Out>& spectra,
               const Framing& framing, Spectrum spectrum = Spectrum::complex, const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_stft, signal.get(), window.get(),
                                                     detail::output(spectra), framing.hop, framing.length,
                                                     framing.padding, detail::value(spectrum), &options);
}

template <class In, class Window, class Out>
auto plan_istft(const View<In>& spectra, const View<Window>& window, const View<Out>& signal,
                const Framing& framing, const Options& options = {}) {
  return TransformPlan<std::remove_const_t<In>, Out>(tilefly_plan_istft, spectra.get(), window.get(),
                                                     detail::output(signal), framing.hop, framing.length,
                                                     framing.padding, &options);
}

// ==== Streaming filters

/// Owns a tilefly_filter. It can be moved, but not copied.
class StreamingFilter {
 public:
  /// `signal` and `out` are the arrays of a usual chunk.
  template <class Signal, class Filter, class Out>
  StreamingFilter(const View<Signal>& signal, const View<Filter>& filter, const View<Out>& out,
                  const Options& options = {}) {
    tilefly_filter* state = nullptr;
    check(tilefly_filter_create(&state, signal.get(), filter.get(), detail::output(out), &options));
    state_.reset(state);
  }

  template <class Signal, class Out>
  void apply(const View<Signal>& signal, const View<Out>& out, void* stream = nullptr) {
    check(tilefly_filter_apply(get(), signal.get(), detail::output(out), stream));
  }

  template <class Out>
  void flush(const View<Out>& out, void* stream = nullptr) {
    check(tilefly_filter_flush(get(), detail::output(out), stream));
  }

  void reset(void* stream = nullptr) { check(tilefly_filter_reset(get(), stream)); }
  [[nodiscard]] tilefly_filter* get() noexcept { return state_.get(); }

 private:
  std::unique_ptr<tilefly_filter, detail::Release> state_;
};

// ==== Wisdom

inline std::string export_wisdom() {
  char* text = nullptr;
  check(tilefly_export_wisdom(&text));
  return std::unique_ptr<char, detail::Release>(text).get();
}

inline void import_wisdom(const std::string& text) { check(tilefly_import_wisdom(text.c_str())); }
inline void forget_wisdom() noexcept { tilefly_forget_wisdom(); }

// ==== Memory

/// Owns uninitialised elements on the host or on a GPU. It can be moved, but not copied.
template <class Element>
class Buffer {
 public:
  Buffer(std::size_t size, Memory memory, const Options& options = {}) : size_(size) {
    if (size > std::numeric_limits<std::size_t>::max() / sizeof(Element)) {
      throw Error(TILEFLY_NO_MEMORY,
                  "tilefly::Buffer: no memory holds " + std::to_string(size) + " elements");
    }
    void* data = nullptr;
    check(tilefly_malloc(&data, size * sizeof(Element), static_cast<std::int32_t>(memory), &options));
    data_.reset(static_cast<Element*>(data));
  }

  [[nodiscard]] Element* data() noexcept { return data_.get(); }
  [[nodiscard]] const Element* data() const noexcept { return data_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return data_ ? size_ : 0; }

 private:
  std::unique_ptr<Element, detail::Release> data_;
  std::size_t size_;
};

}  // namespace v1
}  // namespace tilefly
// NOLINTEND(modernize-concat-nested-namespaces, modernize-use-constraints)

#endif
