// cuFFT's calls through the drop-in, against cuFFT's own results.
#include <cufftXt.h>
#include <gmock/gmock.h>

#include <numeric>

#include "base/text.hpp"
#include "compat/cuda/client.hpp"
#include "compat/cuda/cufft_layout.hpp"

namespace tilefly::test {
namespace {

using testing::HasSubstr;
using Numbers = std::vector<long long>;

/// One array, as cuFFT's manual describes it.
struct Array {
  Numbers shape{};
  Numbers embedding{};
  long long stride = 1;
  long long distance = 0;
  int parts = 2;

  /// Of each element's first part, among real numbers.
  [[nodiscard]] Numbers places(long long batch) const {
    Numbers places{0};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      Numbers longer;
      for (const long long place : places) {
        for (long long index = 0; index < shape[axis]; ++index)
          longer.push_back(place * embedding[axis] + index);
      }
      places = longer;
    }
    Numbers all;
    for (long long member = 0; member < batch; ++member) {
      for (const long long place : places) all.push_back((member * distance + place * stride) * parts);
    }
    return all;
  }

  [[nodiscard]] long long room() const {
    return std::accumulate(embedding.begin() + 1, embedding.end(),
                           shape.size() == 1 ? embedding[0] : shape[0], std::multiplies{});
  }
};

enum class Maker : std::uint8_t { basic, many, many_64, xt };

struct Transform {
  Numbers lengths{};
  long long batch = 1;
  FftKind kind = FftKind::complex;
  DType precision = DType::f32;
  int direction = CUFFT_FORWARD;
  bool in_place = false;
  bool has_embeddings = false;
  Array in{};
  Array out{};
  Maker maker = Maker::many;
  bool is_one_call = false;  ///< cufftPlan1d and its like.
  bool by_xt_exec = false;

  [[nodiscard]] std::pair<cufftType, std::string> type() const {
    const bool is_single = precision == DType::f32;
    if (kind == FftKind::complex)
      return is_single ? std::pair(CUFFT_C2C, "C2C") : std::pair(CUFFT_Z2Z, "Z2Z");
    if (kind == FftKind::real_to_complex)
      return is_single ? std::pair(CUFFT_R2C, "R2C") : std::pair(CUFFT_D2Z, "D2Z");
    return is_single ? std::pair(CUFFT_C2R, "C2R") : std::pair(CUFFT_Z2D, "Z2D");
  }

  [[nodiscard]] std::string text() const {
    const auto side = [](const Array& array) {
      return format("{} {} {}", join(array.embedding, 'x'), array.stride, array.distance);
    };
    return format("{} {} batch={} in place={} embeddings={} in: {} out: {} maker={}", type().second,
                  join(lengths, 'x'), batch, in_place, has_embeddings, side(in), side(out),
                  static_cast<int>(maker));
  }

  void set_basic_layout() {
    in = out = {.shape = lengths, .embedding = lengths};
    if (kind != FftKind::complex) {
      auto [real, half] = kind == FftKind::real_to_complex ? std::tie(in, out) : std::tie(out, in);
      real.parts = 1;
      half.shape.back() = half.embedding.back() = lengths.back() / 2 + 1;
      if (in_place) real.embedding.back() = 2 * half.shape.back();
    }
    for (Array* array : {&in, &out}) array->distance = array->room();
  }
};

Transform basic(Numbers lengths, long long batch = 1, FftKind kind = FftKind::complex,
                bool in_place = false) {
  Transform transform{.lengths = std::move(lengths), .batch = batch, .kind = kind, .in_place = in_place};
  if (kind == FftKind::complex_to_real) transform.direction = CUFFT_INVERSE;
  transform.set_basic_layout();
  return transform;
}

void embed(Array& array, const Transform& transform, bool is_contiguous, Draws& draws) {
  // The manual likens NULL to passing the lengths, which for a half spectrum are too long.
  if (!transform.in_place && draws.chance(4)) array.embedding = transform.lengths;
  for (long long& room : array.embedding) room += draws.one_of({0, 0, 1, 4});
  array.stride = is_contiguous ? 1 : draws.one_of({1, 1, 2, 3});
  array.distance = array.room() * array.stride + draws.one_of({0, 0, 1, 6});
  if (!is_contiguous && draws.chance(4)) {
    array.stride = transform.batch;
    array.distance = 1;
  }
}

Transform draw_transform(Draws& draws, int most_points) {
  Numbers lengths(static_cast<std::size_t>(draws.between(1, 3)));
  const auto side = static_cast<int>(std::pow(most_points, 1.0 / static_cast<double>(lengths.size())));
  for (long long& length : lengths) length = draws.chance(8) ? draws.between(1, 2) : draws.between(2, side);
  Transform transform = basic(
      lengths, draws.one_of({1, 1, 2, 5}),
      draws.one_of({FftKind::complex, FftKind::real_to_complex, FftKind::complex_to_real}), draws.chance(3));
  transform.precision = draws.one_of({DType::f32, DType::f64});
  if (transform.kind == FftKind::complex && draws.chance(2)) transform.direction = CUFFT_INVERSE;
  transform.maker = draws.one_of({Maker::basic, Maker::many, Maker::many, Maker::many_64, Maker::xt});
  transform.is_one_call = transform.maker <= Maker::many && draws.chance(2);
  transform.by_xt_exec = draws.chance(3);
  if (transform.maker == Maker::basic && lengths.size() > 1) transform.batch = 1;
  transform.has_embeddings = transform.maker != Maker::basic && !draws.chance(4);
  if (!transform.has_embeddings) return transform;
  auto [complex, other] = transform.kind == FftKind::real_to_complex ? std::tie(transform.out, transform.in)
                                                                     : std::tie(transform.in, transform.out);
  embed(complex, transform, transform.in_place && other.parts == 1, draws);
  if (!transform.in_place) {
    embed(other, transform, false, draws);
    return transform;
  }
  other = {.shape = other.shape,
           .embedding = complex.embedding,
           .stride = complex.stride,
           .distance = complex.distance * 2 / other.parts,
           .parts = other.parts};
  other.embedding.back() *= 2 / other.parts;
  return transform;
}

class Plan {
 public:
  explicit Plan(const Transform& transform, const std::function<void(cufftHandle)>& prepare = {})
      : transform_(transform) {
    if (transform.is_one_call) {
      status_ = make("cufftPlan", &handle_);
      return;
    }
    require("cufftCreate", &handle_);
    if (prepare) prepare(handle_);
    status_ = make("cufftMakePlan", handle_, &work_bytes_);
  }
  ~Plan() { call(Side::program, "cufftDestroy", handle_); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] cufftHandle handle() const { return handle_; }
  [[nodiscard]] bool is_made() const { return status_ == CUFFT_SUCCESS; }
  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }

  int run(Side side, void* in, void* out) const {
    const std::string name = transform_.by_xt_exec ? "cufftXtExec" : "cufftExec" + transform_.type().second;
    if (transform_.by_xt_exec || transform_.kind == FftKind::complex)
      return call(side, name, handle_, in, out, transform_.direction);
    return call(side, name, handle_, in, out);
  }

 private:
  template <class Integer>
  int make_many(const std::string& name, auto handle, const auto& in_type, const auto& out_type,
                auto... rest) {
    const auto list = [](const Numbers& values) {
      return std::vector<Integer>(values.begin(), values.end());
    };
    std::array lists{list(transform_.lengths), list(transform_.in.embedding), list(transform_.out.embedding)};
    // Without embeddings the strides and distances must have no effect.
    const auto side = [&](const Array& array, std::vector<Integer>& embedding) {
      return transform_.has_embeddings ? std::tuple(embedding.data(), static_cast<Integer>(array.stride),
                                                    static_cast<Integer>(array.distance))
                                       : std::tuple(static_cast<Integer*>(nullptr), Integer{3}, Integer{7});
    };
    return std::apply([&](auto... arguments) { return call(Side::program, name, arguments...); },
                      std::tuple_cat(std::tuple(handle, static_cast<int>(lists[0].size()), lists[0].data()),
                                     side(transform_.in, lists[1]), in_type, side(transform_.out, lists[2]),
                                     out_type, std::tuple(static_cast<Integer>(transform_.batch), rest...)));
  }

  int make(const std::string& prefix, auto handle, auto... bytes) {
    const cufftType type = transform_.type().first;
    const std::vector<int> n(transform_.lengths.begin(), transform_.lengths.end());
    const auto type_of = [&](int parts) {
      if (transform_.precision == DType::f32) return parts == 2 ? CUDA_C_32F : CUDA_R_32F;
      return parts == 2 ? CUDA_C_64F : CUDA_R_64F;
    };
    switch (transform_.maker) {
      case Maker::many:
        return make_many<int>(prefix + "Many", handle, std::tuple(), std::tuple(type), bytes...);
      case Maker::many_64:
        return make_many<long long>(prefix + "Many64", handle, std::tuple(), std::tuple(type), bytes...);
      case Maker::xt:
        return make_many<long long>("cufftXtMakePlanMany", handle, std::tuple(type_of(transform_.in.parts)),
                                    std::tuple(type_of(transform_.out.parts)), bytes..., type_of(2));
      default: break;
    }
    if (n.size() == 1)
      return call(Side::program, prefix + "1d", handle, n[0], type, static_cast<int>(transform_.batch),
                  bytes...);
    if (n.size() == 2) return call(Side::program, prefix + "2d", handle, n[0], n[1], type, bytes...);
    return call(Side::program, prefix + "3d", handle, n[0], n[1], n[2], type, bytes...);
  }

  Transform transform_;
  cufftHandle handle_ = 0;
  int status_ = 0;
  std::size_t work_bytes_ = 0;
};

/// cuFFT's result for any other half spectrum is undefined.
void make_hermitian(const Transform& transform, std::vector<double>& values) {
  const Numbers places = transform.in.places(transform.batch);
  for (std::size_t element = 0; element < places.size(); ++element) {
    auto rest = static_cast<long long>(element);
    long long mirrored = 0;
    long long step = 1;
    for (std::size_t axis = transform.lengths.size(); axis-- > 0 && mirrored >= 0;) {
      const long long index =
          (transform.lengths[axis] - rest % transform.in.shape[axis]) % transform.lengths[axis];
      mirrored = index < transform.in.shape[axis] ? mirrored + index * step : -1;
      step *= transform.in.shape[axis];
      rest /= transform.in.shape[axis];
    }
    if (mirrored < 0) continue;
    const long long twin = places[static_cast<std::size_t>(mirrored + rest * step)];
    values[twin] = values[places[element]];
    values[twin + 1] = twin == places[element] ? 0 : -values[places[element] + 1];
  }
}

/// The data for one transform, which each side gets a copy of.
struct Data {
  Data(const Transform& given, Draws& draws) : transform(given), places(given.out.places(given.batch)) {
    const long long count =
        std::max(std::ranges::max(given.in.places(given.batch)), std::ranges::max(places)) + 4;
    in = draws.reals(count);
    if (given.kind == FftKind::complex_to_real) make_hermitian(given, in);
    out = given.in_place ? in : draws.reals(count);
  }

  /// What `run` leaves in the output's array.
  std::vector<double> after(const std::function<void(void* in, void* out)>& run,
                            void* stream = nullptr) const {
    const DeviceReals input(transform.precision, in);
    const DeviceReals output(transform.precision, out);
    run(transform.in_place ? output.data() : input.data(), output.data());
    return output.read(stream);
  }

  /// cuFFT's result, with all between its elements as it was.
  [[nodiscard]] std::vector<double> expected(const Plan& plan, void* stream = nullptr) const {
    return in_place_of(
        out, after([&](void* from, void* to) { EXPECT_EQ(plan.run(Side::vendor, from, to), 0); }, stream));
  }

  [[nodiscard]] std::vector<double> in_place_of(std::vector<double> all,
                                                const std::vector<double>& result) const {
    for (const long long place : places)
      std::copy_n(result.begin() + place, transform.out.parts, all.begin() + place);
    return all;
  }

  Transform transform;
  Numbers places;
  std::vector<double> in;
  std::vector<double> out;
};

/// Runs the plan as the program, holds its result against cuFFT's, and returns the verdict.
std::string run_and_compare(const Plan& plan, const Data& data, void* stream = nullptr) {
  std::string verdict;
  std::vector<double> found = data.after(
      [&](void* in, void* out) {
        verdict = verdict_on([&] { EXPECT_EQ(plan.run(Side::program, in, out), 0); });
      },
      stream);
  if (data.transform.in_place) found = data.in_place_of(data.out, found);
  EXPECT_TRUE(are_close(found, data.expected(plan, stream), data.transform.precision));
  return verdict;
}

using ForcedRandomTransforms = SeededClientTest;
INSTANTIATE_TEST_SUITE_P(, ForcedRandomTransforms, seeds());

TEST_P(ForcedRandomTransforms, AreTakenAndAgreeWithCufft) {
  for (int count = 0; count < (on_standin() ? 4 : 16); ++count) {
    const Transform transform = draw_transform(draws, on_standin() ? 40 : draws.one_of({100, 5000, 300000}));
    SCOPED_TRACE(transform.text());
    const Plan plan(transform);
    ASSERT_TRUE(plan.is_made());
    EXPECT_EQ(run_and_compare(plan, Data(transform, draws)), forced);
  }
}

/// The shape that the drop-in reads, computed on the CPU, which needs no kernel for each.
std::vector<double> on_cpu(const Data& data) {
  Transform given = data.transform;
  const auto embedding = [&](Array& array) {
    return given.has_embeddings ? array.embedding.data() : nullptr;
  };
  compat::cuda::TransformShape shape;
  const compat::cuda::Refusal refusal =
      read_shape(compat::cuda::layout_of<long long>(
                     static_cast<int>(given.lengths.size()), given.lengths.data(), embedding(given.in),
                     given.in.stride, given.in.distance, embedding(given.out), given.out.stride,
                     given.out.distance, given.type().first, given.batch),
                 given.direction, given.in_place, shape);
  EXPECT_STREQ(refusal, nullptr);
  std::vector<double> result = data.out;
  const auto view = [&](const double* values, const Array& array, std::int64_t Axis::* stride) {
    tilefly_array found = tilefly_vector(values, array.parts == 2 ? TILEFLY_C128 : TILEFLY_F64, given.batch);
    found.stride[0] = shape.batch.*stride;
    for (const long long length : array.shape) {
      found.shape[found.rank] = length;
      found.stride[found.rank] = shape.axes[found.rank - 1].*stride;
      ++found.rank;
    }
    return found;
  };
  const tilefly_array in = view(data.in.data(), given.in, &Axis::in_stride);
  const tilefly_array out = view(result.data(), given.out, &Axis::out_stride);
  const bool is_inverse = shape.is_inverse || shape.kind == FftKind::complex_to_real;
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_CPU;
  EXPECT_OK((is_inverse ? tilefly_ifft : tilefly_fft)(&in, &out, TILEFLY_AXIS(in.rank) - 2, TILEFLY_NORM_NONE,
                                                      &options));
  return result;
}

TEST_P(ForcedRandomTransforms, LayoutsMeanWhatTheyDoToCufft) {
  for (int count = 0; count < (on_standin() ? 400 : 100); ++count) {
    const Transform transform = draw_transform(draws, on_standin() ? 64 : draws.one_of({64, 5000}));
    SCOPED_TRACE(transform.text());
    const Plan plan(transform);
    ASSERT_TRUE(plan.is_made());
    const Data data(transform, draws);
    EXPECT_TRUE(are_close(on_cpu(data), data.expected(plan), transform.precision));
  }
}

/// Its kernel is built in.
const Transform lines = basic({64}, 3);

class ForcedTransform : public ClientTest {
 protected:
  /// The program's call must end as cuFFT's own does. Its result may be undefined.
  static void expect_passed_on(const std::string& why, const std::function<int(Side)>& run) {
    int status = 0;
    EXPECT_THAT(verdict_on([&] { status = run(Side::program); }),
                AllOf(HasSubstr("passed on"), HasSubstr(why)));
    EXPECT_EQ(status, run(Side::vendor));
    CALL_DRIVER(cuStreamSynchronize, nullptr);
  }

  void expect_passed_on(const std::string& why, const Plan& plan, bool in_place = false) {
    expect_passed_on(why,
                     [&](Side side) { return plan.run(side, in.data(), in_place ? in.data() : out.data()); });
  }

  Draws draws{1};
  DeviceReals in{DType::f32, draws.reals(4096)};
  DeviceReals out{DType::f32, draws.reals(4096)};
};

TEST_F(ForcedTransform, FollowsThePlansStream) {
  const auto own = independent_stream();
  const Plan plan(lines, [&](cufftHandle handle) { require("cufftSetStream", handle, own.get()); });
  const Data data(lines, draws);
  const std::vector<double> expected = data.expected(plan, own.get());
  EXPECT_EQ(run_and_compare(plan, data, own.get()), forced);
  const auto late = [&](void* from, void* to) {
    delay(own.get());
    queue_copy(static_cast<float*>(in.data()), static_cast<float*>(from), data.in.size(), own.get());
    EXPECT_EQ(plan.run(Side::program, in.data(), to), 0);
    CALL_DRIVER(cuStreamSynchronize, own.get());
  };
  EXPECT_TRUE(are_close(data.after(late), expected, DType::f32));
}

TEST_F(ForcedTransform, ItsFirstRunCanBeCaptured) {
  const Transform transform =
      on_standin() ? basic({128}, 2) : basic({3 << 17}, 5, FftKind::real_to_complex, true);
  const Plan plan(transform);
  require("cufftSetStream", plan.handle(), stream.get());
  const Data data(transform, draws);
  const auto captured = [&](void* from, void* to) {
    std::function<void()> launch;
    EXPECT_EQ(verdict_on(
                  [&] { launch = stream.capture([&] { EXPECT_EQ(plan.run(Side::program, from, to), 0); }); }),
              forced);
    launch();
    stream.synchronize();
  };
  EXPECT_TRUE(are_close(data.after(captured), data.expected(plan), DType::f32));
}

TEST_F(ForcedTransform, NeedsTheWorkAreaThatCufftDoes) {
  const Transform transform = on_standin() ? lines : basic({1000003});
  const Plan plan(transform, [](cufftHandle handle) { require("cufftSetAutoAllocation", handle, 0); });
  const Data data(transform, draws);
  data.after([&](void* from, void* to) {
    EXPECT_THAT(verdict_on([&] { EXPECT_NE(plan.run(Side::program, from, to), 0); }),
                HasSubstr("the vendor's to judge"));
  });
  const DeviceReals area(DType::f32, std::vector<double>(plan.work_bytes() / sizeof(float)));
  require("cufftSetWorkArea", plan.handle(), area.data());
  EXPECT_EQ(run_and_compare(plan, data), forced);
}

TEST_F(ForcedTransform, APlanThatWasOfferedACallbackOrGpusStaysWithCufft) {
  {
    const Plan plan(lines);
    void* callback = nullptr;
    call(Side::program, "cufftXtSetCallback", plan.handle(), &callback, CUFFT_CB_LD_COMPLEX, &callback);
    expect_passed_on("a callback", plan);
  }
  {
    std::array gpus{0, 0};
    const Plan plan(
        lines, [&](cufftHandle handle) { call(Side::program, "cufftXtSetGPUs", handle, 0, gpus.data()); });
    expect_passed_on("several GPUs", plan);
  }
  // The same handle may come again.
  EXPECT_EQ(run_and_compare(Plan(lines), Data(lines, draws)), forced);
}

TEST_F(ForcedTransform, BadArgumentsGetCufftsStatus) {
  const Plan plan(lines);
  const auto run = [&](const char* name, cufftHandle handle, void* from, int direction) {
    return [=, this](Side side) { return call(side, name, handle, from, out.data(), direction); };
  };
  expect_passed_on("to judge", run("cufftExecC2C", plan.handle() + 100, in.data(), CUFFT_FORWARD));
  expect_passed_on("to judge", run("cufftExecC2C", plan.handle(), in.data(), 0));
  expect_passed_on("to judge", run("cufftExecZ2Z", plan.handle(), in.data(), CUFFT_FORWARD));
  expect_passed_on("to judge", run("cufftXtExec", Plan(basic({64}, 3, FftKind::real_to_complex)).handle(),
                                   in.data(), CUFFT_INVERSE));
  expect_passed_on("overlaps an input",
                   run("cufftExecC2C", plan.handle(), static_cast<float*>(out.data()) + 64, CUFFT_FORWARD));
  expect_passed_on("not in the memory", run("cufftExecC2C", plan.handle(),
                                            pinned_floats(std::vector<float>(4096)), CUFFT_FORWARD));
}

TEST_F(ForcedTransform, LayoutsOfNoClearMeaningStayWithCufft) {
  Transform unpadded = basic({8, 8}, 2, FftKind::real_to_complex);
  unpadded.has_embeddings = true;
  expect_passed_on("layout", Plan(unpadded), true);
  Transform transposing = basic({8}, 8);
  transposing.has_embeddings = true;
  transposing.out.stride = 8;
  transposing.out.distance = 1;
  expect_passed_on("layout", Plan(transposing), true);
  transposing.out.stride = 1;
  expect_passed_on("overlaps itself", Plan(transposing));
}

using AutomaticTransform = ForcedTransform;

TEST_F(AutomaticTransform, StaysWithCufftWhereThereIsNothingToGain) {
  expect_passed_on("no gain", Plan(lines));
}

// The arrays of a transform that pays would take the stand-in minutes, and the mock far longer.
TEST_F(AutomaticTransform, MovesOnceAndAtTheSameCallForEveryPlan) {
  if (on_standin()) GTEST_SKIP() << "it needs a GPU";
  const Transform transform = basic({1009}, 8192);
  const Data data(transform, draws);
  data.after([&](void* from, void* to) {
    std::vector<std::string> verdicts;
    for (int round = 0; round < 30; ++round) {
      const Plan plan(transform);
      verdicts.push_back(verdict_on([&] { plan.run(Side::program, from, to); }));
      for (int count = 0; count < 600; ++count) plan.run(Side::program, from, to);
    }
    verdicts.erase(std::ranges::unique(verdicts).begin(), verdicts.end());
    EXPECT_THAT(verdicts, testing::ElementsAre(HasSubstr("not yet paid"), HasSubstr("Tilefly, because")));
    CALL_DRIVER(cuStreamSynchronize, nullptr);
  });
  EXPECT_THAT(run_and_compare(Plan(transform), data), HasSubstr("Tilefly, because"));
}

}  // namespace
}  // namespace tilefly::test
