#include "compat/fftw3/trial.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "base/checked.hpp"
#include "base/format.hpp"

namespace tilefly::fftw_test {
namespace {

/// In real values. Each array starts at a multiple of it, so that all have one alignment.
constexpr std::ptrdiff_t guard_band = 16;

RealKind real_kind_of(fftw_r2r_kind kind) {
  switch (kind) {
    case FFTW_R2HC: return RealKind::to_halfcomplex;
    case FFTW_HC2R: return RealKind::from_halfcomplex;
    case FFTW_REDFT00: return RealKind::dct1;
    case FFTW_REDFT10: return RealKind::dct2;
    case FFTW_REDFT01: return RealKind::dct3;
    case FFTW_REDFT11: return RealKind::dct4;
    case FFTW_RODFT00: return RealKind::dst1;
    case FFTW_RODFT10: return RealKind::dst2;
    case FFTW_RODFT01: return RealKind::dst3;
    case FFTW_RODFT11: return RealKind::dst4;
    default: return RealKind::hartley;
  }
}

FftProblem problem_of(const Shape& shape) {
  FftProblem problem{.kind = shape.kind};
  for (const auto [n, is, os] : shape.axes) problem.axes.push_back({n, is, os});
  for (const auto [n, is, os] : shape.loops) problem.loops.push_back({n, is, os});
  for (const fftw_r2r_kind kind : shape.kinds) problem.real_kinds.push_back(real_kind_of(kind));
  problem.conjugate_input = problem.conjugate_output =
      shape.kind == c2r || (shape.kind == dft && shape.sign == FFTW_BACKWARD);
  return problem;
}

/// Offsets in real values, from the element whose indices are all 0.
std::vector<std::ptrdiff_t> offsets_of(const FftProblem& problem, bool of_input, bool is_split) {
  Axes stored = problem.loops;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    stored.push_back(problem.axes[axis]);
    stored.back().length = of_input ? input_length(problem, axis) : output_length(problem, axis);
  }
  const int width = is_complex(of_input ? input_type(problem) : output_type(problem)) && !is_split ? 2 : 1;
  std::vector<std::ptrdiff_t> offsets(element_count(stored));
  for (std::ptrdiff_t index = 0; index < std::ssize(offsets); ++index) {
    const Offsets both = offsets_at(stored, index);
    offsets[index] = width * (of_input ? both.in : both.out);
  }
  return offsets;
}

/// A half spectrum is that of real values, since FFTW defines no result for any other.
cpu_fft::Values random_input(const FftProblem& problem) {
  const FftProblem source{
      .kind = problem.kind == c2r ? r2c : problem.kind, .axes = problem.axes, .loops = problem.loops};
  std::mt19937 engine(5);
  std::uniform_real_distribution<float> draw(-1, 1);
  cpu_fft::Values values(input_count(source));
  for (auto& value : values) value = {draw(engine), source.kind == dft ? draw(engine) : 0};
  return problem.kind == c2r ? cpu_fft::direct_sums(source, values, 1) : values;
}

}  // namespace

Shape row_major(Shape shape, const std::vector<int>& lengths, const std::vector<int>& batch) {
  const bool is_real = shape.kind == r2c || shape.kind == c2r;
  std::ptrdiff_t real_stride = 1;
  std::ptrdiff_t stride = 1;
  const auto add = [&](std::vector<fftw_iodim64>& list, std::ptrdiff_t length) {
    const bool is_halved = is_real && shape.axes.empty() && &list == &shape.axes;
    list.insert(list.begin(),
                {length, shape.kind == r2c ? real_stride : stride, shape.kind == c2r ? real_stride : stride});
    stride *= is_halved ? length / 2 + 1 : length;
    real_stride *= is_halved && shape.in_place ? 2 * (length / 2 + 1) : length;
  };
  for (std::size_t axis = lengths.size(); axis-- > 0;) add(shape.axes, lengths[axis]);
  for (std::size_t loop = batch.size(); loop-- > 0;) add(shape.loops, batch[loop]);
  if (shape.kind == r2r && shape.kinds.empty()) {
    for (std::size_t axis = 0; axis < lengths.size(); ++axis)
      shape.kinds.push_back(static_cast<fftw_r2r_kind>(FFTW_REDFT01 + axis % 7));
  }
  return shape;
}

std::string text_of(const Shape& shape) {
  std::string text = format("kind {}, sign {}, in place {}, split {}, axes", static_cast<int>(shape.kind),
                            shape.sign, shape.in_place, shape.is_split);
  for (const auto [n, is, os] : shape.axes) text += format(" {}:{}:{}", n, is, os);
  text += ", loops";
  for (const auto [n, is, os] : shape.loops) text += format(" {}:{}:{}", n, is, os);
  text += ", real kinds";
  for (const int kind : shape.kinds) text += format(" {}", kind);
  return text;
}

template <class Real>
Trial<Real>::Trial(Shape shape)
    : shape_(std::move(shape)),
      problem_(problem_of(shape_)),
      in_places_(offsets_of(problem_, true, shape_.is_split)),
      out_places_(offsets_of(problem_, false, shape_.is_split)) {
  std::ptrdiff_t reach = 0;
  for (const Places* places : {&in_places_, &out_places_}) {
    for (const std::ptrdiff_t offset : *places) reach = std::max(reach, std::abs(offset));
  }
  reach = round_up(reach, guard_band) + guard_band;
  in_origin_ = reach;
  out_origin_ = shape_.in_place ? reach : 3 * reach;
  if (shape_.is_split) part_distance_ = 4 * reach;
  memory_.resize((shape_.is_split ? 8 : 4) * reach);
  for (std::ptrdiff_t& place : in_places_) place += in_origin_;
  for (std::ptrdiff_t& place : out_places_) place += out_origin_;
  if (in_places_.empty()) return;

  // Where a stride is 0, the value that was written last counts for all.
  input_ = random_input(problem_);
  fill();
  for (std::size_t index = 0; index < input_.size(); ++index) {
    const Real* const value = &memory_[in_places_[index]];
    input_[index] = {*value, is_complex(input_type(problem_)) ? value[part_distance_] : 0};
  }
  expected_ = cpu_fft::direct_sums(problem_, input_, 1);
}

template <class TypeParam>
auto Trial<TypeParam>::plan_at(TypeParam* base, unsigned flags) -> Plan {
  const auto call = [&](auto planner, auto... rest) {
    return planner(static_cast<int>(shape_.axes.size()), shape_.axes.data(),
                   static_cast<int>(shape_.loops.size()), shape_.loops.data(), rest..., flags);
  };
  auto* const from = base == nullptr ? nullptr : base + in_origin_;
  auto* const to = base == nullptr ? nullptr : base + out_origin_;
  const std::ptrdiff_t apart = base == nullptr ? 0 : part_distance_;
  if (shape_.is_split) {
    if (shape_.kind == r2c) return call(FFTW(plan_guru64_split_dft_r2c), from, to, to + apart);
    if (shape_.kind == c2r) return call(FFTW(plan_guru64_split_dft_c2r), from, from + apart, to);
    return call(FFTW(plan_guru64_split_dft), from, from + apart, to, to + apart);
  }
  if (shape_.kind == r2r) return call(FFTW(plan_guru64_r2r), from, to, shape_.kinds.data());
  auto* const complex_from = reinterpret_cast<Complex*>(from);
  auto* const complex_to = reinterpret_cast<Complex*>(to);
  if (shape_.kind == r2c) return call(FFTW(plan_guru64_dft_r2c), from, complex_to);
  if (shape_.kind == c2r) return call(FFTW(plan_guru64_dft_c2r), complex_from, to);
  return call(FFTW(plan_guru64_dft), complex_from, complex_to, shape_.sign);
}

template <class TypeParam>
void Trial<TypeParam>::execute_at(TypeParam* base, Plan plan) {
  auto* const from = base + in_origin_;
  auto* const to = base + out_origin_;
  if (shape_.kind == r2r) {
    FFTW(execute_r2r)(plan, from, to);
  } else if (shape_.is_split) {
    if (shape_.kind == r2c) FFTW(execute_split_dft_r2c)(plan, from, to, to + part_distance_);
    if (shape_.kind == c2r) FFTW(execute_split_dft_c2r)(plan, from, from + part_distance_, to);
    if (shape_.kind == dft)
      FFTW(execute_split_dft)(plan, from, from + part_distance_, to, to + part_distance_);
  } else {
    if (shape_.kind == r2c) FFTW(execute_dft_r2c)(plan, from, reinterpret_cast<Complex*>(to));
    if (shape_.kind == c2r) FFTW(execute_dft_c2r)(plan, reinterpret_cast<Complex*>(from), to);
    if (shape_.kind == dft)
      FFTW(execute_dft)(plan, reinterpret_cast<Complex*>(from), reinterpret_cast<Complex*>(to));
  }
}

template <class Real>
void Trial<Real>::fill() {
  std::ranges::fill(memory_, std::numeric_limits<Real>::quiet_NaN());
  for (std::size_t index = 0; index < input_.size(); ++index) {
    Real* const value = &memory_[in_places_[index]];
    *value = static_cast<Real>(input_[index].real());
    if (is_complex(input_type(problem_))) value[part_distance_] = static_cast<Real>(input_[index].imag());
  }
  filled_ = memory_;
}

template <class Real>
void Trial<Real>::check() const {
  std::vector<bool> may_change(memory_.size());
  const auto allow = [&](const Places& places, DType type) {
    for (const std::ptrdiff_t place : places)
      may_change[place] = may_change[place + (is_complex(type) ? part_distance_ : 0)] = true;
  };
  allow(out_places_, output_type(problem_));
  const bool has_hc2r = std::ranges::count(shape_.kinds, FFTW_HC2R) > 0;
  if (shape_.in_place || shape_.kind == c2r || has_hc2r) allow(in_places_, input_type(problem_));
  for (std::size_t place = 0; place < memory_.size(); ++place) {
    const bool is_kept =
        memory_[place] == filled_[place] || (std::isnan(memory_[place]) && std::isnan(filled_[place]));
    ASSERT_TRUE(is_kept || may_change[place]) << "value " << place << " was written to; " << text_of(shape_);
  }

  long double error = 0;
  long double size = 0;
  for (std::size_t index = 0; index < expected_.size(); ++index) {
    const Real* const value = &memory_[out_places_[index]];
    const std::complex<long double> found(*value,
                                          is_complex(output_type(problem_)) ? value[part_distance_] : 0);
    error += std::norm(found - expected_[index]);
    size += std::norm(expected_[index]);
  }
  EXPECT_LE(std::sqrt(error), 16 * std::numeric_limits<Real>::epsilon() * std::sqrt(size)) << text_of(shape_);
}

template <class TypeParam>
void Trial<TypeParam>::use_up(Plan plan) {
  ASSERT_NE(plan, nullptr) << text_of(shape_);
  fill();
  FFTW(execute)(plan);
  check();
  FFTW(destroy_plan)(plan);
}

template <class Real>
void Trial<Real>::run_as_new_arrays(Plan plan) {
  ASSERT_NE(plan, nullptr) << text_of(shape_);
  fill();
  execute_at(memory_.data(), plan);
  check();
}

template class Trial<double>;
template class Trial<float>;

}  // namespace tilefly::fftw_test
