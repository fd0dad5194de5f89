// Layouts through the guru64 planners, each on the plan's own arrays and on new ones.
#include <algorithm>
#include <random>

#include "compat/fftw3/trial.hpp"

namespace tilefly::fftw_test {
namespace {

FFTW_SUITE(Layouts);

TYPED_TEST(Layouts, EveryRealKind) {
  for (int number = FFTW_R2HC; number <= FFTW_RODFT11; ++number) {
    const auto kind = static_cast<fftw_r2r_kind>(number);
    for (const int length : {1, 2, 9, 16}) {
      if (kind == FFTW_REDFT00 && length == 1) continue;
      try_shape<TypeParam>(row_major({.kind = r2r, .kinds = {kind}, .in_place = length == 9}, {length}, {3}));
    }
  }
}

TYPED_TEST(Layouts, SplitArrays) {
  for (const FftKind kind : {dft, r2c, c2r}) {
    try_shape<TypeParam>(row_major({.kind = kind, .is_split = true}, {6, 5}, {2}));
    try_shape<TypeParam>(row_major({.kind = kind, .in_place = true, .is_split = true}, {14}));
  }
}

TYPED_TEST(Layouts, SplitArraysThatAreInterleavedAndSwappedGoBackward) {
  Trial<TypeParam> trial(row_major({.sign = FFTW_BACKWARD}, {10}));
  const fftw_iodim64 axis{10, 2, 2};
  trial.use_up(FFTW(plan_guru64_split_dft)(1, &axis, 0, nullptr, trial.in() + 1, trial.in(), trial.out() + 1,
                                           trial.out(), FFTW_ESTIMATE));
}

TYPED_TEST(Layouts, MoreThanEightAxes) {
  for (const FftKind kind : every_kind) {
    try_shape<TypeParam>(row_major({.kind = kind}, {2, 3, 2, 2, 2, 2, 2, 2, 5}, {2}));
    try_shape<TypeParam>(
        row_major({.kind = kind, .sign = FFTW_BACKWARD, .in_place = true}, std::vector(13, 2)));
  }
}

TYPED_TEST(Layouts, MoreThanEightLoopsThatCannotMerge) {
  Shape shape = row_major({}, {3}, std::vector(10, 2));
  for (std::size_t loop = 0; loop < 5; ++loop) std::swap(shape.loops[loop].os, shape.loops[9 - loop].os);
  try_shape<TypeParam>(shape);
}

TYPED_TEST(Layouts, AxesAndLoopsOfLengthOne) {
  for (const FftKind kind : every_kind) {
    try_shape<TypeParam>(row_major({.kind = kind}, {1, 5, 1, 1, 2, 1}, {1, 3, 1, 1, 2, 1}));
    try_shape<TypeParam>(row_major({.kind = kind}, {2, 1, 2}, {1}));
  }
}

TYPED_TEST(Layouts, RankZeroCopies) {
  for (const FftKind kind : every_kind) {
    try_shape<TypeParam>({.kind = kind});
    try_shape<TypeParam>({.kind = kind, .loops = {{4, 5, 1}, {5, 1, 4}}, .is_split = kind == dft});
  }
}

TYPED_TEST(Layouts, RankZeroTransposesInPlace) {
  try_shape<TypeParam>({.kind = r2r, .loops = {{6, 6, 1}, {6, 1, 6}}, .in_place = true});
  try_shape<TypeParam>({.kind = r2r, .loops = {{4, 21, 3}, {7, 3, 12}, {3, 1, 1}}, .in_place = true});
  try_shape<TypeParam>({.kind = dft, .loops = {{9, 5, 1}, {5, 1, 9}}, .in_place = true});
}

TYPED_TEST(Layouts, ALoopOfLengthZeroTouchesNothing) {
  for (const FftKind kind : every_kind) try_shape<TypeParam>(row_major({.kind = kind}, {4, 6}, {3, 0}));
}

TYPED_TEST(Layouts, AxesMayRunBackward) {
  try_shape<TypeParam>({.axes = {{8, -1, 1}, {3, 8, -8}}, .loops = {{2, -24, 24}}});
}

TYPED_TEST(Layouts, AnInputMayRepeat) { try_shape<TypeParam>({.axes = {{8, 1, 1}}, .loops = {{3, 0, 8}}}); }

TYPED_TEST(Layouts, AnOutputMayRepeat) {
  try_shape<TypeParam>({.axes = {{8, 1, 1}}, .loops = {{3, 0, 0}, {2, 8, 8}}});
}

TYPED_TEST(Layouts, MeasuringFlagsGiveAPlan) {
  for (const unsigned flags :
       {FFTW_MEASURE, FFTW_PATIENT | FFTW_UNALIGNED, FFTW_EXHAUSTIVE | FFTW_CONSERVE_MEMORY}) {
    try_shape<TypeParam>(row_major({}, {6}), flags);
  }
}

/// Puts one array's axes in a random order, with gaps.
void scatter(Shape& shape, std::ptrdiff_t fftw_iodim64::* stride, std::mt19937& engine) {
  std::vector<fftw_iodim64*> all;
  for (auto* list : {&shape.axes, &shape.loops}) {
    for (fftw_iodim64& axis : *list) all.push_back(&axis);
  }
  std::ranges::shuffle(all, engine);
  std::ptrdiff_t step = 1 + engine() % 2;
  for (fftw_iodim64* axis : all) {
    axis->*stride = step;
    step = step * axis->n + engine() % 2;
  }
}

Shape random_shape(std::mt19937& engine, bool in_place) {
  const auto lengths = [&](unsigned most_count, unsigned longest) {
    std::vector<int> list(engine() % (most_count + 1));
    for (int& length : list) length = static_cast<int>(1 + engine() % longest);
    return list;
  };
  Shape shape{.kind = every_kind[engine() % 4], .in_place = in_place};
  shape.is_split = shape.kind != r2r && engine() % 3 == 0;
  if (!shape.is_split && engine() % 2 == 0) shape.sign = FFTW_BACKWARD;
  const std::vector<int> axes = lengths(3, 9);
  shape = row_major(shape, axes, lengths(2, 4));
  scatter(shape, &fftw_iodim64::is, engine);
  scatter(shape, &fftw_iodim64::os, engine);
  return shape;
}

constexpr int random_shapes = 40;

TYPED_TEST(Layouts, RandomStrides) {
  std::mt19937 engine(sizeof(TypeParam));
  for (int count = 0; count < random_shapes; ++count) try_shape<TypeParam>(random_shape(engine, false));
}

FFTW_SUITE(BeyondLayouts);

TYPED_TEST(BeyondLayouts, RandomStridesInPlace) {
  std::mt19937 engine(100 + sizeof(TypeParam));
  for (int count = 0; count < random_shapes; ++count) try_shape<TypeParam>(random_shape(engine, true));
}

// FFTW's planner overflows its stack on some of these.
TYPED_TEST(BeyondLayouts, RandomNegativeStrides) {
  std::mt19937 engine(200 + sizeof(TypeParam));
  for (int count = 0; count < random_shapes; ++count) {
    Shape shape = random_shape(engine, count % 2 == 0);
    for (auto* list : {&shape.axes, &shape.loops}) {
      for (fftw_iodim64& axis : *list) (engine() % 2 == 0 ? axis.is : axis.os) *= -1;
    }
    try_shape<TypeParam>(shape);
  }
}

TYPED_TEST(BeyondLayouts, APlanOnNullArraysFollowsEachExecution) {
  const auto try_both_ways = [](Shape bare, PlanIn<TypeParam> plan) {
    for (const bool in_place : {false, true, false}) {
      bare.in_place = in_place;
      Trial<TypeParam>(row_major(bare, {6, 10})).run_as_new_arrays(plan);
    }
    FFTW(destroy_plan)(plan);
  };
  for (const unsigned flags : {FFTW_ESTIMATE, FFTW_MEASURE}) {
    try_both_ways({}, FFTW(plan_dft_2d)(6, 10, nullptr, nullptr, FFTW_FORWARD, flags));
    try_both_ways({.kind = r2c}, FFTW(plan_dft_r2c_2d)(6, 10, nullptr, nullptr, flags));
    try_both_ways({.kind = c2r}, FFTW(plan_dft_c2r_2d)(6, 10, nullptr, nullptr, flags));
    try_both_ways({.kind = r2r, .kinds = {FFTW_DHT, FFTW_REDFT10}},
                  FFTW(plan_r2r_2d)(6, 10, nullptr, nullptr, FFTW_DHT, FFTW_REDFT10, flags));
    const Shape split{.is_split = true};
    try_both_ways(split, Trial<TypeParam>(row_major(split, {6, 10})).plan_at(nullptr, flags));
  }
}

}  // namespace
}  // namespace tilefly::fftw_test
