// Transforms across ranks, against the whole transform on one CPU.
#include <cmath>

#include "base/format.hpp"
#include "faults/injector.hpp"
#include "mpi/plan.hpp"
#include "mpi/support.hpp"
#include "mpi/transform.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

using mpi::Box;
using mpi::Boxes;

enum class Cut { slabs, pencils, bricks, ragged, on_one };

struct Whole {
  std::int32_t dtype = TILEFLY_C64;
  Shape shape{1, 1, 1};
  Boxes boxes{};
  std::uint32_t flags = 0;
};

struct Trial {
  int axes = 3;
  Whole in{};
  Whole out{};
  bool inverse = false;
  bool in_place = false;
  std::int32_t norm = TILEFLY_NORM_ORTHO;
  const char* solver = nullptr;
  std::int32_t threads = 0;
  mpi::Limits limits{};
};

Shape lengths_of(const Box& box) { return {box[0].length(), box[1].length(), box[2].length()}; }

tilefly_mpi_box box_of(const Whole& whole, tilefly_array local) {
  const Box& box = whole.boxes[static_cast<std::size_t>(own_rank())];
  local.flags = whole.flags;
  return {.local = local,
          .whole = {whole.shape[0], whole.shape[1], whole.shape[2]},
          .start = {box[0].begin, box[1].begin, box[2].begin}};
}

/// In double precision, with real values widened to complex ones.
Values single_process_result(const Trial& trial, const Values& input) {
  Values result(static_cast<std::size_t>(volume(mpi::box_of(trial.out.shape))));
  const auto view_of = [&](const Whole& whole, const Values& values) {
    const bool is_real = !is_complex(static_cast<DType>(whole.dtype));
    tilefly_array view =
        tilefly_dense(values.data(), is_real ? TILEFLY_F64 : TILEFLY_C128, trial.axes, whole.shape.data());
    for (std::int64_t& stride : view.stride) stride *= is_real ? 2 : 1;
    view.flags = whole.flags;
    return view;
  };
  const tilefly_array in = view_of(trial.in, input);
  const tilefly_array out = view_of(trial.out, result);
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_CPU;
  EXPECT_EQ((trial.inverse ? tilefly_ifft : tilefly_fft)(&in, &out, TILEFLY_ALL_AXES, trial.norm, &options),
            TILEFLY_OK);
  return result;
}

Stored::ValueAt own_part(const Whole& whole, const Values& values) {
  return [&](const Shape& at) {
    const Box& box = whole.boxes[static_cast<std::size_t>(own_rank())];
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      index = index * whole.shape[axis] + box[axis].begin + at[axis];
    return values[static_cast<std::size_t>(index)];
  };
}

class Transforms : public OnRanks {
 protected:
  Boxes draw_boxes(const Shape& shape, int axes, Cut cut) {
    const auto any_axis = [&] { return static_cast<std::size_t>(draw(0, axes - 1)); };
    Boxes boxes{mpi::box_of(shape)};
    if (cut == Cut::ragged) {
      while (std::ssize(boxes) < rank_count()) {
        Box& box = boxes[static_cast<std::size_t>(draw(0, std::ssize(boxes) - 1))];
        const std::size_t axis = any_axis();
        const auto [begin, end] = box[axis];
        const std::int64_t edge = draw(begin, end);
        boxes.push_back(
            with_side(std::exchange(box, with_side(box, axis, {begin, edge})), axis, {edge, end}));
      }
    } else if (cut != Cut::on_one) {
      Shape counts{1, 1, 1};
      std::size_t axis = any_axis();
      for (int left = rank_count(), factor = 2; left > 1;) {
        if (left % factor != 0) {
          ++factor;
          continue;
        }
        left /= factor;
        counts[axis] *= factor;
        if (cut != Cut::slabs)
          axis = cut == Cut::bricks ? any_axis() : (axis + 1) % static_cast<std::size_t>(axes);
      }
      boxes = grid_of_boxes(shape, counts);
    }
    boxes.resize(static_cast<std::size_t>(rank_count()));
    if (one_in(2)) std::shuffle(boxes.begin(), boxes.end(), random);
    return boxes;
  }

  Trial draw_trial() {
    Trial trial{.axes = one_in(3) ? 2 : 3,
                .inverse = one_in(2),
                .in_place = one_in(4),
                .norm = static_cast<std::int32_t>(draw(0, 3))};
    trial.solver =
        std::array<const char*, 3>{nullptr, "slabs", "pencils"}.at(static_cast<std::size_t>(draw(0, 2)));
    trial.limits = draw_limits();
    trial.in.dtype = one_in(2) ? TILEFLY_C64 : TILEFLY_C128;
    for (std::size_t axis = 0; std::cmp_less(axis, trial.axes); ++axis) trial.in.shape[axis] = draw(1, 14);
    trial.out = trial.in;
    if (!one_in(3)) {
      const auto halved = static_cast<std::size_t>(one_in(2) ? trial.axes - 1 : draw(0, trial.axes - 1));
      trial.in.dtype = static_cast<std::int32_t>(real_of(static_cast<DType>(trial.in.dtype)));
      trial.out.shape[halved] = trial.in.shape[halved] / 2 + 1;
      if (one_in(2)) std::swap(trial.in, trial.out);
    }
    for (Whole* whole : {&trial.in, &trial.out}) {
      whole->boxes = draw_boxes(whole->shape, trial.axes, static_cast<Cut>(draw(0, 4)));
      if (one_in(5)) whole->flags |= TILEFLY_CENTERED;
    }
    if (one_in(5)) trial.in.flags |= TILEFLY_CONJUGATE;
    return trial;
  }

  /// Of a complex array, between two grids.
  static Trial between(const Shape& shape, const Shape& from, const Shape& to) {
    return {.axes = shape[2] == 1 ? 2 : 3,
            .in = {.shape = shape, .boxes = grid_of_boxes(shape, from)},
            .out = {.shape = shape, .boxes = grid_of_boxes(shape, to)}};
  }

  static Plan plan_for(const Trial& trial, const tilefly_array& in, const tilefly_array& out) {
    const tilefly_mpi_box from = box_of(trial.in, in);
    const tilefly_mpi_box to = box_of(trial.out, out);
    tilefly_options options{};
    options.solver = trial.solver;
    options.threads = trial.threads;
    tilefly_mpi_plan* plan = nullptr;
    EXPECT_EQ(plan_transform(trial.inverse ? mpi::Planning::ifft : mpi::Planning::fft, &plan, &from, &to,
                             trial.norm, MPI_COMM_WORLD, &options, trial.limits),
              TILEFLY_OK)
        << tilefly_last_error();
    return {plan, tilefly_mpi_plan_destroy};
  }

  /// Returns the plan's description. `memory` is this rank's.
  std::string verify(const Trial& trial, std::int32_t memory = GetParam(), void* stream = nullptr) {
    const auto layout_for = [&](const Whole& whole) {
      return draw_layout(whole.dtype, trial.axes,
                         lengths_of(whole.boxes[static_cast<std::size_t>(own_rank())]));
    };
    const tilefly_array in_layout = layout_for(trial.in);
    tilefly_array result = layout_for(trial.out);
    Stored in(in_layout, memory, trial.in_place ? &result : nullptr);
    const Stored out(result, memory);
    const Stored& holder = trial.in_place ? in : out;
    result.data = holder.view.data;
    const Plan plan = plan_for(trial, in.view, result);
    const std::string description = tilefly_mpi_plan_describe(plan.get());

    // The second run finds the first one's values in every buffer.
    for (int run = 0; run < 2 && plan; ++run) {
      const Values input = draw_values(volume(mpi::box_of(trial.in.shape)), trial.in.dtype);
      const Values expected = single_process_result(trial, input);
      in.fill(own_part(trial.in, input));
      // For all that the library knows, the caller has queued work of its own.
      wiretap() = {.has_queued_work = memory == TILEFLY_MEMORY_DEVICE,
                   .claims_cuda_support = wiretap().claims_cuda_support};
      tilefly_launch launch{};
      launch.stream = stream;
      EXPECT_EQ(tilefly_mpi_run(plan.get(), &in.view.data, &result.data, &launch), TILEFLY_OK)
          << tilefly_last_error();
      expect_stream_was_awaited();
      double scale = 1e-3;
      for (const std::complex<double> value : expected) scale = std::max(scale, std::abs(value));
      EXPECT_LE(holder.error(result, own_part(trial.out, expected)), scale * tolerance(result.dtype))
          << description;
      EXPECT_TRUE(trial.in_place || (in.is_intact() && out.is_intact(&result))) << description;
    }
    return description;
  }

  /// One shape, so that the stand-in has few kernels to compile.
  static Trial slab_trial() { return between({12, 12, 1}, {rank_count(), 1, 1}, {1, rank_count(), 1}); }
};

TEST_P(Transforms, OfRandomBoxesMatchOneProcess) {
  // Each shape costs a GPU a new kernel.
  const int trials = !on_device() ? 60 : on_standin() ? 1 : 6;
  for (int index = 0; index < trials; ++index) {
    const Trial trial = draw_trial();
    SCOPED_TRACE(format("trial {}", index));
    verify(trial);
  }
}

TEST_P(Transforms, KeepToAStreamAndOverlapComputingWithExchanges) {
  if (rank_count() > 2 && on_device() && on_standin()) GTEST_SKIP() << "two ranks show it with fewer kernels";
  Trial trial = slab_trial();
  trial.limits.chunk_bytes = 1;
  std::optional<ProgramStream> stream;
  if (on_device()) stream.emplace();
  SCOPED_TRACE(verify(trial, GetParam(), stream ? stream->get() : nullptr));
  EXPECT_EQ(wiretap().all_to_alls > 1, rank_count() > 1);
  EXPECT_EQ(wiretap().runs_during_exchanges > 0, rank_count() > 1);
  EXPECT_EQ(wiretap().device_buffers > 0, on_device() && rank_count() > 1 && mpi::mpi_is_cuda_aware());
  EXPECT_EQ(wiretap().blocking_calls > 0, wiretap().device_buffers > 0);
}

TEST_P(Transforms, GiveDeviceMemoryToAnMpiThatTakesIt) {
  if (!on_device() || !on_standin() || rank_count() != 2)
    GTEST_SKIP() << "any MPI can read the stand-in's memory";
  wiretap().claims_cuda_support = true;
  Trial trial = slab_trial();
  trial.limits.chunk_bytes = 1;
  for (const std::int64_t most_call_bytes : {1000, 7}) {
    trial.limits.most_call_bytes = most_call_bytes;
    EXPECT_NE(verify(trial).find("straight to its GPU"), std::string::npos);
    EXPECT_GT(wiretap().device_buffers, wiretap().all_to_alls);
    EXPECT_EQ(wiretap().far_all_to_alls > 0, most_call_bytes == 7);
    EXPECT_GT(wiretap().runs_during_exchanges, 0);
  }
}

TEST_P(Transforms, MayHaveSomeRanksOnTheHost) {
  if (!on_device() || (on_standin() && rank_count() != 2))
    GTEST_SKIP() << "two ranks show it with fewer kernels";
  Trial trial = slab_trial();
  trial.limits.chunk_bytes = 1;
  for (const bool is_cuda_aware : {false, on_standin()}) {
    wiretap().claims_cuda_support = is_cuda_aware;
    verify(trial, own_rank() % 2 == 0 ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST);
  }
}

class PlannedTransforms : public Transforms {};

TEST_P(PlannedTransforms, SkipTheExchangesThatTheyDoNotNeed) {
  const std::int64_t all = rank_count();
  const std::int64_t two = all % 2 == 0 ? 2 : 1;
  const auto exchanges = [&](const Shape& from, const Shape& to, const Shape& shape = {12, 13, 14}) {
    verify(between(shape, from, to));
    return wiretap().all_to_alls;
  };
  const int one = all > 1 ? 1 : 0;
  EXPECT_EQ(exchanges({all, 1, 1}, {1, all, 1}), one);
  EXPECT_EQ(exchanges({1, 1, all}, {all, 1, 1}), one);
  EXPECT_EQ(exchanges({all, 1, 1}, {1, all, 1}, {12, 13, 1}), one);
  EXPECT_EQ(exchanges({all, 1, 1}, {all, 1, 1}), 2 * one);
  EXPECT_EQ(exchanges({all / two, two, 1}, {1, all / two, two}), all > 3 ? 2 : one);

  Trial alone = between({12, 13, 14}, {1, 1, 1}, {1, 1, 1});
  alone.in.boxes.resize(static_cast<std::size_t>(all));
  alone.out.boxes = alone.in.boxes;
  verify(alone);
  EXPECT_EQ(wiretap().all_to_alls, 0);
}

TEST_P(PlannedTransforms, UseDerivedTypesWhereACountWouldOverflow) {
  Trial trial = slab_trial();
  trial.limits.most_call_bytes = 7;
  verify(trial);
  EXPECT_EQ(wiretap().far_all_to_alls, rank_count() > 1 ? 1 : 0);
  EXPECT_LE(wiretap().largest_count, 1);
}

TEST_P(PlannedTransforms, OfNothingSucceed) {
  verify(between({3, 0, 5}, {rank_count(), 1, 1}, {1, 1, rank_count()}));
}

TEST_P(PlannedTransforms, BetweenProposedBoxesAreRightAndNeedFewExchanges) {
  for (const Shape& shape : {Shape{9, 10, 11}, Shape{2, 3, 40}, Shape{13, 8, 1}}) {
    for (const std::int32_t dtype : {TILEFLY_F32, TILEFLY_C128}) {
      Trial trial{.axes = shape[2] == 1 ? 2 : 3};
      for (int rank = 0; rank < rank_count(); ++rank) {
        std::array<tilefly_mpi_box, 2> boxes{};
        EXPECT_EQ(tilefly_mpi_propose_boxes(boxes.data(), &boxes[1], dtype, trial.axes, shape.data(),
                                            GetParam(), rank, rank_count()),
                  TILEFLY_OK);
        for (const auto& [whole, given] : {std::pair(&trial.in, boxes[0]), std::pair(&trial.out, boxes[1])}) {
          Box box = mpi::box_of({1, 1, 1});
          for (std::size_t axis = 0; std::cmp_less(axis, trial.axes); ++axis) {
            whole->shape[axis] = given.whole[axis];
            box = with_side(box, axis, {given.start[axis], given.start[axis] + given.local.shape[axis]});
          }
          whole->dtype = given.local.dtype;
          whole->boxes.push_back(box);
        }
      }
      for (const bool inverse : {false, true}) {
        trial.inverse = inverse;
        verify(trial);
        EXPECT_LE(wiretap().all_to_alls, trial.axes - 1);
        std::swap(trial.in, trial.out);
      }
    }
  }
}

TEST_P(PlannedTransforms, TakeAtMostTwiceTheirShare) {
  for (int index = 0; index < 6 && rank_count() > 1; ++index) {
    Trial trial = draw_trial();
    trial.limits = {};
    // Every share is over half of the 1 MiB that a rank may always take, but so small that tables count.
    const std::int64_t factor = trial.axes == 2 ? 90 : 9;
    trial.threads = index % 2 == 0 ? 1 : 64;
    const bool from_real = !is_complex(static_cast<DType>(trial.in.dtype));
    Whole& signal = from_real ? trial.in : trial.out;
    Whole& spectrum = from_real ? trial.out : trial.in;
    for (std::size_t axis = 0; std::cmp_less(axis, trial.axes); ++axis)
      signal.shape[axis] = draw(11 * factor, 15 * factor);
    spectrum.shape = signal.shape;
    if (signal.dtype != spectrum.dtype) spectrum.shape[1] = signal.shape[1] / 2 + 1;

    std::int64_t share =
        in_bytes(volume(mpi::box_of(spectrum.shape)), static_cast<DType>(spectrum.dtype)) / rank_count();
    std::array<tilefly_array, 2> views{};
    for (std::size_t end = 0; end < 2; ++end) {
      Whole& whole = end == 0 ? trial.in : trial.out;
      whole.boxes = draw_boxes(whole.shape, trial.axes, static_cast<Cut>(draw(0, 4)));
      const Box& box = whole.boxes[static_cast<std::size_t>(own_rank())];
      share = std::max(share, in_bytes(volume(box), static_cast<DType>(whole.dtype)));
      views[end] = tilefly_dense(nullptr, whole.dtype, trial.axes, lengths_of(box).data());
      views[end].memory = GetParam();
    }
    if (trial.in_place) trial.out.flags |= TILEFLY_IN_PLACE;
    const std::size_t before = heap_bytes();
    const Plan plan = plan_for(trial, views[0], views[1]);
    EXPECT_LE(heap_bytes(), before + 2 * static_cast<std::size_t>(share))
        << tilefly_mpi_plan_describe(plan.get());
    EXPECT_LE(tilefly_mpi_plan_workspace_bytes(plan.get()), 2 * share)
        << tilefly_mpi_plan_describe(plan.get());
  }
}

TEST_P(PlannedTransforms, LeaveRoomForTheirTables) {
  if (rank_count() != 2) GTEST_SKIP() << "two ranks show it";
  // A long prime has large tables.
  constexpr std::int64_t rows = 48;
  for (const std::int64_t length : {4099, 10007}) {
    Trial trial = between({rows, length, 1}, {2, 1, 1}, {1, 2, 1});
    trial.out.flags = TILEFLY_IN_PLACE;
    trial.threads = 1;
    const auto view_of = [](const Whole& whole) {
      const Shape lengths = lengths_of(whole.boxes[static_cast<std::size_t>(own_rank())]);
      tilefly_array view = tilefly_dense(nullptr, whole.dtype, 2, lengths.data());
      view.memory = GetParam();
      return view;
    };
    const std::size_t before = heap_bytes();
    const Plan plan = plan_for(trial, view_of(trial.in), view_of(trial.out));
    EXPECT_LE(heap_bytes(), before + static_cast<std::size_t>(in_bytes(rows * length, DType::c64)))
        << tilefly_mpi_plan_describe(plan.get());
  }
}

TEST_P(PlannedTransforms, SayWhenALineIsMoreThanTheirShareAllows) {
  if (rank_count() != 6) GTEST_SKIP() << "it takes many more ranks than lines";
  const Trial trial = between({1, 600000, 1}, {1, 6, 1}, {1, 6, 1});
  tilefly_array view = tilefly_matrix(nullptr, TILEFLY_C64, 1, 100000);
  view.memory = GetParam();
  const Plan plan = plan_for(trial, view, view);
  const bool is_over =
      tilefly_mpi_plan_workspace_bytes(plan.get()) > 2 * sizeof(std::complex<float>) * 100000;
  EXPECT_EQ(is_over, own_rank() == 0);
  EXPECT_EQ(
      std::string(tilefly_mpi_plan_describe(plan.get())).find("over twice its share") != std::string::npos,
      is_over);
}

/// What one rank of many would decide and do, without the others.
class OfflineTransforms : public Transforms {
 protected:
  static void expect_route(const Shape& shape, const Shape& from, const Shape& to, mpi::Transport transport,
                           const char* opening) {
    const mpi::TransformJob job{.in = {.shape = shape, .boxes = grid_of_boxes(shape, from)},
                                .out = {.shape = shape, .boxes = grid_of_boxes(shape, to)},
                                .order = {0, 1, 2},
                                .on_device = transport != mpi::Transport::host};
    mpi::LocalRank member{.transport = transport};
    for (const int buffer : {mpi::first_input, mpi::output}) {
      const Shape lengths = lengths_of((buffer == mpi::output ? job.out : job.in).boxes[0]);
      member.arrays.at(static_cast<std::size_t>(buffer)) = {
          .place = {.buffer = buffer},
          .layout = {.type = DType::c64,
                     .dimensions = {
                         {lengths[0], lengths[1] * lengths[2]}, {lengths[1], lengths[2]}, {lengths[2], 1}}}};
    }
    const mpi::Decomposition decomposition =
        choose_decomposition(job, [&](const auto& figures_for) { return figures_for(member); });
    const mpi::Schedule schedule = schedule_of(job, decomposition, member);
    EXPECT_LE(schedule.workspace_bytes + schedule.pinned_bytes, 2 * member.arrays[0].layout.bytes());
    EXPECT_GT(schedule.received().bytes, member.arrays[0].layout.bytes() / 2);
    EXPECT_TRUE(describe(job, decomposition).starts_with(opening)) << describe(job, decomposition);
  }
};

TEST_P(OfflineTransforms, OnThousandsOfRanksChooseByCostAndKeepToTheirMemory) {
  if (rank_count() > 1) GTEST_SKIP() << "one process shows it";
  using enum mpi::Transport;
  expect_route({4096, 4096, 4096}, {64, 1, 1}, {1, 64, 1}, device, "slabs, with 1 exchange");
  expect_route({2048, 2048, 2048}, {64, 64, 1}, {1, 64, 64}, staged, "pencils, with 2 exchanges");
  expect_route({1000, 1000, 1000}, {10, 10, 10}, {10, 10, 10}, host, "pencils, with 4 exchanges");
  expect_route({4096, 4096, 4096}, {2, 2, 2}, {2, 2, 2}, staged, "pencils, with 4 exchanges");
}

TILEFLY_ON_HOST_AND_DEVICE(Transforms);
INSTANTIATE_TEST_SUITE_P(Mpi, PlannedTransforms, testing::Values(TILEFLY_MEMORY_HOST), case_name);
INSTANTIATE_TEST_SUITE_P(Mpi, OfflineTransforms, testing::Values(TILEFLY_MEMORY_HOST), case_name);

}  // namespace
}  // namespace tilefly::test
