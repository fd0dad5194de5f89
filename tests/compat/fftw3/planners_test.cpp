// Each of the planners, by its C name and by its legacy Fortran one.
#include <dlfcn.h>

#include <algorithm>

#include "compat/fftw3/trial.hpp"

namespace tilefly::fftw_test {
namespace {

constexpr unsigned estimate = FFTW_ESTIMATE;

/// How a planner's list of arguments starts.
enum class Form : std::uint8_t { ranked, one, two, three, many, guru };

/// A shape that a planner of this form can be told, with every length and stride different where they may be.
Shape shape_for(Form form, FftKind kind, bool in_place) {
  const Shape bare{.kind = kind, .sign = in_place ? FFTW_BACKWARD : FFTW_FORWARD, .in_place = in_place};
  switch (form) {
    case Form::one: return row_major(bare, {12});
    case Form::two: return row_major(bare, {4, 7});
    case Form::three: return row_major(bare, {3, 5, 6});
    case Form::ranked: return row_major(bare, {2, 3, 5, 4});
    case Form::guru: return row_major(bare, {5, 6}, {2, 3});
    default: break;
  }
  Shape shape = row_major(bare, {3, 5, 4}, {2});
  if (in_place) return shape;
  shape.axes = {{3, 2 * 7 * 6, 3 * 5 * 8}, {5, 2 * 7, 3 * 5}, {4, 2, 3}};
  shape.loops = {{2, 1, 400}};
  return shape;
}

/// The arguments for a shape from shape_for, as ints.
struct Lists {
  explicit Lists(const Shape& shape) : kinds(shape.kinds) {
    for (const auto [n, is, os] : shape.axes)
      axes.push_back({static_cast<int>(n), static_cast<int>(is), static_cast<int>(os)});
    for (const auto [n, is, os] : shape.loops)
      loops.push_back({static_cast<int>(n), static_cast<int>(is), static_cast<int>(os)});
    for (const fftw_iodim& axis : axes) lengths.push_back(axis.n);
    if (shape.in_place) return;
    in_embedding = {9, 6, 7};
    out_embedding = {9, 8, 5};
  }

  std::vector<fftw_iodim> axes;
  std::vector<fftw_iodim> loops;
  std::vector<int> lengths;
  std::vector<int> in_embedding;
  std::vector<int> out_embedding;
  std::vector<fftw_r2r_kind> kinds;
};

const int* or_null(const std::vector<int>& list) { return list.empty() ? nullptr : list.data(); }

/// `plan(trial, lists, sign)` calls the planner.
template <class Real, class Planner>
void try_planner(Form form, FftKind kind, const Planner& plan) {
  for (const bool in_place : {false, true}) {
    const Shape shape = shape_for(form, kind, in_place);
    Trial<Real> trial(shape);
    trial.use_up(plan(trial, Lists(shape), shape.sign));
  }
}

/// The call is written in terms of the trial `t`, the lists `l`, and `sign`.
#define TRY_PLANNER(form, kind, ...)                                              \
  try_planner<TypeParam>(Form::form, kind,                                        \
                         [](Trial<TypeParam>& t, [[maybe_unused]] const Lists& l, \
                            [[maybe_unused]] int sign) { return __VA_ARGS__; })

FFTW_SUITE(Planners);

TYPED_TEST(Planners, Complex) {
  TRY_PLANNER(one, dft, FFTW(plan_dft_1d)(12, t.complex_in(), t.complex_out(), sign, estimate));
  TRY_PLANNER(two, dft, FFTW(plan_dft_2d)(4, 7, t.complex_in(), t.complex_out(), sign, estimate));
  TRY_PLANNER(three, dft, FFTW(plan_dft_3d)(3, 5, 6, t.complex_in(), t.complex_out(), sign, estimate));
  TRY_PLANNER(ranked, dft,
              FFTW(plan_dft)(4, l.lengths.data(), t.complex_in(), t.complex_out(), sign, estimate));
  TRY_PLANNER(guru, dft,
              FFTW(plan_guru_dft)(2, l.axes.data(), 2, l.loops.data(), t.complex_in(), t.complex_out(), sign,
                                  estimate));
}

TYPED_TEST(Planners, RealToComplex) {
  TRY_PLANNER(one, r2c, FFTW(plan_dft_r2c_1d)(12, t.in(), t.complex_out(), estimate));
  TRY_PLANNER(two, r2c, FFTW(plan_dft_r2c_2d)(4, 7, t.in(), t.complex_out(), estimate));
  TRY_PLANNER(three, r2c, FFTW(plan_dft_r2c_3d)(3, 5, 6, t.in(), t.complex_out(), estimate));
  TRY_PLANNER(ranked, r2c, FFTW(plan_dft_r2c)(4, l.lengths.data(), t.in(), t.complex_out(), estimate));
  TRY_PLANNER(
      guru, r2c,
      FFTW(plan_guru_dft_r2c)(2, l.axes.data(), 2, l.loops.data(), t.in(), t.complex_out(), estimate));
}

TYPED_TEST(Planners, ComplexToReal) {
  TRY_PLANNER(one, c2r, FFTW(plan_dft_c2r_1d)(12, t.complex_in(), t.out(), estimate));
  TRY_PLANNER(two, c2r, FFTW(plan_dft_c2r_2d)(4, 7, t.complex_in(), t.out(), estimate));
  TRY_PLANNER(three, c2r, FFTW(plan_dft_c2r_3d)(3, 5, 6, t.complex_in(), t.out(), estimate));
  TRY_PLANNER(ranked, c2r, FFTW(plan_dft_c2r)(4, l.lengths.data(), t.complex_in(), t.out(), estimate));
  TRY_PLANNER(
      guru, c2r,
      FFTW(plan_guru_dft_c2r)(2, l.axes.data(), 2, l.loops.data(), t.complex_in(), t.out(), estimate));
}

TYPED_TEST(Planners, RealToReal) {
  TRY_PLANNER(one, r2r, FFTW(plan_r2r_1d)(12, t.in(), t.out(), l.kinds[0], estimate));
  TRY_PLANNER(two, r2r, FFTW(plan_r2r_2d)(4, 7, t.in(), t.out(), l.kinds[0], l.kinds[1], estimate));
  TRY_PLANNER(three, r2r,
              FFTW(plan_r2r_3d)(3, 5, 6, t.in(), t.out(), l.kinds[0], l.kinds[1], l.kinds[2], estimate));
  TRY_PLANNER(ranked, r2r, FFTW(plan_r2r)(4, l.lengths.data(), t.in(), t.out(), l.kinds.data(), estimate));
  TRY_PLANNER(
      guru, r2r,
      FFTW(plan_guru_r2r)(2, l.axes.data(), 2, l.loops.data(), t.in(), t.out(), l.kinds.data(), estimate));
}

template <class Planner, class In, class Out, class... Rest>
auto plan_many(Planner planner, const Lists& lists, In* in, Out* out, Rest... rest) {
  const fftw_iodim row = lists.axes.back();
  const fftw_iodim loop = lists.loops.front();
  return planner(3, lists.lengths.data(), loop.n, in, or_null(lists.in_embedding), row.is, loop.is, out,
                 or_null(lists.out_embedding), row.os, loop.os, rest..., estimate);
}

TYPED_TEST(Planners, Many) {
  TRY_PLANNER(many, dft, plan_many(FFTW(plan_many_dft), l, t.complex_in(), t.complex_out(), sign));
  TRY_PLANNER(many, r2c, plan_many(FFTW(plan_many_dft_r2c), l, t.in(), t.complex_out()));
  TRY_PLANNER(many, c2r, plan_many(FFTW(plan_many_dft_c2r), l, t.complex_in(), t.out()));
  TRY_PLANNER(many, r2r, plan_many(FFTW(plan_many_r2r), l, t.in(), t.out(), l.kinds.data()));
}

TYPED_TEST(Planners, SplitGuru) {
  const auto try_split = [](FftKind kind, const auto& plan) {
    const Shape shape = row_major({.kind = kind, .is_split = true}, {5, 6}, {2, 3});
    const Lists lists(shape);
    Trial<TypeParam> trial(shape);
    trial.use_up(plan(trial, 2, lists.axes.data(), 2, lists.loops.data()));
  };
  try_split(dft, [](auto& t, auto... axes) {
    return FFTW(plan_guru_split_dft)(axes..., t.in(), t.in_imaginary(), t.out(), t.out_imaginary(), estimate);
  });
  try_split(r2c, [](auto& t, auto... axes) {
    return FFTW(plan_guru_split_dft_r2c)(axes..., t.in(), t.out(), t.out_imaginary(), estimate);
  });
  try_split(c2r, [](auto& t, auto... axes) {
    return FFTW(plan_guru_split_dft_c2r)(axes..., t.in(), t.in_imaginary(), t.out(), estimate);
  });
}

TYPED_TEST(Planners, ReturnNullForWhatIsNotDefined) {
  Trial<TypeParam> t(row_major({}, {4, 6}));
  const std::array lengths{4, 6};
  const fftw_iodim axis{4, 1, 1};
  const fftw_iodim negative{-1, 1, 1};
  EXPECT_EQ(FFTW(plan_dft_1d)(0, t.complex_in(), t.complex_out(), FFTW_FORWARD, estimate), nullptr);
  EXPECT_EQ(FFTW(plan_dft_r2c_2d)(4, -6, t.in(), t.complex_out(), estimate), nullptr);
  EXPECT_EQ(FFTW(plan_dft_c2r)(-1, lengths.data(), t.complex_in(), t.out(), estimate), nullptr);
  EXPECT_EQ(FFTW(plan_many_dft_r2c)(2, lengths.data(), -1, t.in(), nullptr, 1, 1, t.complex_out(), nullptr, 1,
                                    1, estimate),
            nullptr);
  EXPECT_EQ(FFTW(plan_guru_dft_r2c)(1, &axis, 1, &negative, t.in(), t.complex_out(), estimate), nullptr);
  EXPECT_EQ(FFTW(plan_guru_dft_r2c)(1, &axis, -1, &axis, t.in(), t.complex_out(), estimate), nullptr);
  EXPECT_EQ(FFTW(plan_r2r_1d)(1, t.in(), t.out(), FFTW_REDFT00, estimate), nullptr);
}

TYPED_TEST(Planners, PreserveAHalfSpectrumOnlyOfOneAxis) {
  const unsigned flags = estimate | FFTW_PRESERVE_INPUT;
  EXPECT_EQ(Trial<TypeParam>(row_major({.kind = c2r}, {4, 6})).plan(flags), nullptr);
  try_shape<TypeParam>(row_major({.kind = c2r, .in_place = true}, {4, 6}), flags);

  Trial<TypeParam> trial(row_major({.kind = c2r}, {1, 96}));
  trial.fill();
  const std::vector<TypeParam> before(trial.in(), trial.in() + 98);
  trial.use_up(trial.plan(flags));
  EXPECT_TRUE(std::equal(before.begin(), before.end(), trial.in()));
}

FFTW_SUITE(BeyondPlanners);

TYPED_TEST(BeyondPlanners, ReturnNullForAnUnknownKindOrSizesThatOverflow) {
  Trial<TypeParam> t(row_major({}, {4}));
  const int huge = std::numeric_limits<int>::max();
  EXPECT_EQ(FFTW(plan_r2r_1d)(4, t.in(), t.out(), static_cast<fftw_r2r_kind>(11), estimate), nullptr);
  EXPECT_EQ(FFTW(plan_dft_3d)(huge, huge, huge, t.complex_in(), t.complex_out(), FFTW_FORWARD, estimate),
            nullptr);
}

/// Calls a legacy Fortran routine as Fortran would: everything by reference, and axes in reverse. The two
/// precisions take turns with the endings.
template <class Real>
class FortranCall {
 public:
  static void* find(const std::string& name) {
    return dlsym(RTLD_DEFAULT,
                 (std::is_same_v<Real, double> ? "dfftw_" + name + "_" : "sfftw_" + name + "__").c_str());
  }

  void add(const void* address) { arguments_.push_back(address); }
  void add_list(std::vector<int> values) { add(or_null(lists_.emplace_back(std::move(values)))); }
  void add_reversed(const std::vector<int>& values) { add_list({values.rbegin(), values.rend()}); }
  void add_each(const std::vector<int>& values) {
    for (const int value : values) add_list({value});
  }

  void add_columns(const std::vector<fftw_iodim>& axes) {
    add_each({static_cast<int>(axes.size())});
    for (int fftw_iodim::* field : {&fftw_iodim::n, &fftw_iodim::is, &fftw_iodim::os}) {
      std::vector<int> column(axes.size());
      std::ranges::transform(axes, column.begin(), field);
      add_list(column);
    }
  }

  /// A routine ignores the arguments beyond its own.
  void make(const std::string& name) {
    void* const routine = find(name);
    ASSERT_NE(routine, nullptr) << name;
    arguments_.resize(most_arguments);
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      reinterpret_cast<void (*)(Address<Index>...)>(routine)(arguments_[Index]...);
    }(std::make_index_sequence<most_arguments>());
  }

 private:
  template <std::size_t>
  using Address = const void*;
  static constexpr std::size_t most_arguments = 14;

  std::vector<std::vector<int>> lists_;
  std::vector<const void*> arguments_;
};

std::string family_name(const Shape& shape) {
  const std::string name = shape.kind == r2r   ? "r2r"
                           : shape.kind == r2c ? "dft_r2c"
                           : shape.kind == c2r ? "dft_c2r"
                                               : "dft";
  return shape.is_split ? "split_" + name : name;
}

template <class Real>
void add_arrays(FortranCall<Real>& call, Trial<Real>& trial, const Shape& shape) {
  call.add(trial.in());
  if (shape.is_split && shape.kind != r2c) call.add(trial.in_imaginary());
  call.add(trial.out());
  if (shape.is_split && shape.kind != c2r) call.add(trial.out_imaginary());
}

template <class Real>
PlanIn<Real> plan_in_fortran(Form form, const Shape& shape, Trial<Real>& trial) {
  const Lists lists(shape);
  const int rank = static_cast<int>(lists.lengths.size());
  const bool is_one_by_one = form == Form::one || form == Form::two || form == Form::three;
  std::string name = family_name(shape);
  PlanIn<Real> plan = nullptr;
  FortranCall<Real> call;
  call.add(&plan);
  if (is_one_by_one) {
    name += "_" + std::to_string(rank) + "d";
    call.add_each({lists.lengths.rbegin(), lists.lengths.rend()});
  } else if (form == Form::guru) {
    name = "guru_" + name;
    call.add_columns(lists.axes);
    call.add_columns(lists.loops);
  } else {
    call.add_each({rank});
    call.add_reversed(lists.lengths);
  }
  if (form == Form::many) {
    name = "many_" + name;
    call.add_each({lists.loops[0].n});
    call.add(trial.in());
    call.add_reversed(lists.in_embedding);
    call.add_each({lists.axes.back().is, lists.loops[0].is});
    call.add(trial.out());
    call.add_reversed(lists.out_embedding);
    call.add_each({lists.axes.back().os, lists.loops[0].os});
  } else {
    add_arrays(call, trial, shape);
  }
  if (shape.kind == dft && !shape.is_split) call.add_each({shape.sign});
  // FFTW reverses the kinds of a guru plan too, although it leaves the axes as they are.
  const std::vector<int> kinds(lists.kinds.rbegin(), lists.kinds.rend());
  if (shape.kind == r2r) is_one_by_one ? call.add_each(kinds) : call.add_list(kinds);
  call.add_each({static_cast<int>(estimate)});
  call.make("plan_" + name);
  return plan;
}

template <class Real>
void try_in_fortran(Form form, const Shape& shape) {
  Trial<Real> trial(shape);
  const PlanIn<Real> plan = plan_in_fortran(form, shape, trial);
  ASSERT_NE(plan, nullptr) << text_of(shape);
  FortranCall<Real> call;
  call.add(&plan);
  trial.fill();
  call.make("execute");
  trial.check();

  Trial<Real> other(shape);
  FortranCall<Real> new_arrays;
  new_arrays.add(&plan);
  add_arrays(new_arrays, other, shape);
  other.fill();
  new_arrays.make("execute_" + family_name(shape));
  other.check();
  call.make("destroy_plan");
}

TYPED_TEST(Planners, LegacyFortran) {
  if (FortranCall<TypeParam>::find("execute") == nullptr) GTEST_SKIP() << "linked statically";
  for (const FftKind kind : every_kind) {
    for (const Form form : {Form::ranked, Form::one, Form::two, Form::three, Form::many, Form::guru}) {
      try_in_fortran<TypeParam>(form, shape_for(form, kind, false));
    }
    try_in_fortran<TypeParam>(Form::three, shape_for(Form::three, kind, true));
    if (kind != r2r)
      try_in_fortran<TypeParam>(Form::guru, row_major({.kind = kind, .is_split = true}, {5, 6}, {2, 3}));
  }
}

}  // namespace
}  // namespace tilefly::fftw_test
