// The calls that take boxes: from what each rank says to a job that all have checked alike.
#include <cstdlib>
#include <numeric>

#include "mpi/plan.hpp"
#include "mpi/transform.hpp"

namespace tilefly::mpi {
namespace {

constexpr std::array<std::string_view, 2> solvers{"slabs", "pencils"};
constexpr std::array end_names{"in", "out"};

/// What a rank tells the others.
struct RankArguments {
  struct End {
    Shape whole;
    Box box;
    Shape strides;
    DType type;
    std::uint32_t flags;
  };

  std::array<End, 2> ends;
  std::int32_t axes;
  std::int32_t norm;
  std::int64_t solver;
};

std::string shape_text(const Shape& shape, std::int32_t axes) {
  return axes == 2 ? format("{}x{}", shape[0], shape[1]) : format("{}x{}x{}", shape[0], shape[1], shape[2]);
}

Shape checked_shape(const char* name, const std::int64_t* lengths, std::int32_t axes, DType type) {
  Shape shape{1, 1, 1};
  auto bytes = static_cast<double>(size_of(type));
  for (std::size_t axis = 0; axis < static_cast<std::size_t>(axes); ++axis) {
    shape[axis] = lengths[axis];
    if (shape[axis] < 0)
      fail(Status::invalid, "{}[{}] is {}; a length cannot be negative", name, axis, shape[axis]);
    bytes *= static_cast<double>(std::max<std::int64_t>(shape[axis], 1));
  }
  if (bytes > max_array_bytes) {
    fail(Status::invalid, "sizes overflow: {} is {}, which is more than 2^56 bytes", name,
         shape_text(shape, axes));
  }
  return shape;
}

void check_axes(const char* name, std::int32_t axes) {
  if (axes != 2 && axes != 3)
    fail(Status::unsupported, "{} is {}; transforms across ranks have 2 or 3 axes", name, axes);
}

RankArguments::End arguments_of_rank(const char* name, const tilefly_mpi_box& given, std::uint32_t flags) {
  const tilefly_array& local = given.local;
  const auto type = static_cast<DType>(local.dtype);
  RankArguments::End arguments{
      .whole = checked_shape(format("{}.whole", name).c_str(), given.whole, local.rank, type),
      .box = {},
      .strides = {},
      .type = type,
      .flags = flags};
  const auto axes = static_cast<std::size_t>(local.rank);
  if (std::count(local.shape, local.shape + axes, 0) != 0) return arguments;
  arguments.box = box_of({1, 1, 1});
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::int64_t start = given.start[axis];
    if (start < 0 || start > arguments.whole[axis] - local.shape[axis]) {
      fail(Status::invalid,
           "{} has {} indices from {} along axis {}, but the whole has {}; keep the box inside it", name,
           local.shape[axis], start, axis, arguments.whole[axis]);
    }
    arguments.box[axis] = {.begin = start, .end = start + local.shape[axis]};
    arguments.strides[axis] = local.shape[axis] == 1 ? INT64_MAX : std::abs(local.stride[axis]);
  }
  return arguments;
}

void check_ranks_agree(const std::vector<RankArguments>& all_arguments) {
  const RankArguments& first = all_arguments.front();
  for (std::size_t rank = 1; rank < all_arguments.size(); ++rank) {
    const RankArguments& arguments = all_arguments[rank];
    for (std::size_t end = 0; end < 2; ++end) {
      const auto text_of = [end](const RankArguments& of) {
        const RankArguments::End& array = of.ends[end];
        return format("{} {} with flags {}", name_of(array.type), shape_text(array.whole, of.axes),
                      array.flags);
      };
      check_agreement(end_names[end], text_of(first), rank, text_of(arguments));
    }
    check_agreement("norm", std::to_string(first.norm), rank, std::to_string(arguments.norm));
    const auto solver_of = [](const RankArguments& of) {
      return std::string(of.solver == 0 ? "NULL" : solvers.at(static_cast<std::size_t>(of.solver - 1)));
    };
    check_agreement("options.solver", solver_of(first), rank, solver_of(arguments));
  }
}

/// As tilefly_fft finds it.
std::optional<std::size_t> halved_axis_of(const RankArguments& arguments) {
  const auto& [in, out] = arguments.ends;
  if (real_of(in.type) != real_of(out.type) || !(is_complex(in.type) || is_complex(out.type))) {
    fail(Status::invalid, "in is {} and out is {}; their precisions must be equal, and one or both complex",
         name_of(in.type), name_of(out.type));
  }
  if (in.type == out.type && in.whole == out.whole) return std::nullopt;
  const auto& [real, half] =
      is_complex(in.type) ? std::tie(out.whole, in.whole) : std::tie(in.whole, out.whole);
  for (auto axis = static_cast<std::size_t>(arguments.axes); in.type != out.type && axis-- > 0;) {
    Shape halved = real;
    halved[axis] = real[axis] / 2 + 1;
    if (halved == half && real[axis] > 0) return axis;
  }
  fail(Status::invalid, "in.whole is {} but out.whole is {}; {}", shape_text(in.whole, arguments.axes),
       shape_text(out.whole, arguments.axes),
       in.type == out.type ? "they must be equal"
                           : "one axis must be n long in the real array and n/2 + 1 in the complex");
}

/// Each rank looks for overlaps with its own box alone, which spares all the work of comparing every pair.
void check_overlaps(const char* name, const DistributedArray& end, std::int32_t axes, std::size_t rank) {
  for (std::size_t other = rank + 1; other < end.boxes.size(); ++other) {
    const Box common = intersection(end.boxes[rank], end.boxes[other]);
    if (is_empty(common)) continue;
    const std::string third = axes == 2 ? "" : format(", {}", common[2].begin);
    fail(Status::invalid,
         "{}'s box overlaps that of rank {}, from element ({}, {}{}); give each element to one rank", name,
         other, common[0].begin, common[1].begin, third);
  }
}

void check_gaps(const char* name, const DistributedArray& end) {
  std::int64_t missing = volume(box_of(end.shape));
  for (const Box& box : end.boxes) missing -= volume(box);
  if (missing == 0) return;
  fail(Status::invalid, "the boxes of {} leave a gap of {} of its {} elements; give each element to one rank",
       name, missing, volume(box_of(end.shape)));
}

AxisOrder row_major(std::int32_t axes) {
  AxisOrder order(static_cast<std::size_t>(axes));
  std::iota(order.begin(), order.end(), 0);
  return order;
}

TransformJob job_of(const Team& team, const std::vector<RankArguments>& all_arguments) {
  check_ranks_agree(all_arguments);
  const RankArguments& first = all_arguments.front();
  TransformJob job{.order = row_major(first.axes),
                   .halved_axis = halved_axis_of(first),
                   .kind = static_cast<DecompositionKind>(first.solver)};
  const std::array ends{&job.in, &job.out};
  for (std::size_t end = 0; end < 2; ++end) {
    *ends[end] = {.type = first.ends[end].type, .shape = first.ends[end].whole};
    for (const RankArguments& arguments : all_arguments) ends[end]->boxes.push_back(arguments.ends[end].box);
    check_overlaps(end_names[end], *ends[end], first.axes, static_cast<std::size_t>(team.rank()));
  }
  // Volumes tell of gaps only once no rank has found an overlap.
  team.agree();
  for (std::size_t end = 0; end < 2; ++end) check_gaps(end_names[end], *ends[end]);

  const RankArguments& largest = *std::ranges::max_element(
      all_arguments, {}, [](const RankArguments& of) { return volume(of.ends[0].box); });
  std::ranges::stable_sort(job.order, std::greater(),
                           [&](std::size_t axis) { return largest.ends[0].strides[axis]; });
  return job;
}

void plan_alone(tilefly_mpi_plan& plan) {
  tilefly_array in = plan.arrays[first_input];
  tilefly_array out = plan.arrays[output];
  in.memory = out.memory = plan.work.memory;
  if (plan.in_place) out.flags |= TILEFLY_IN_PLACE;
  tilefly_plan* plain = nullptr;
  check((plan.work.inverse ? tilefly_plan_ifft : tilefly_plan_fft)(&plain, &in, &out, TILEFLY_ALL_AXES,
                                                                   plan.work.norm, &plan.work.options));
  adopt_plain_plan(plan, plain);
}

void fill_plan(tilefly_mpi_plan& plan, const tilefly_mpi_box* in, const tilefly_mpi_box* out,
               const tilefly_options* options, const Limits& limits) {
  if (in == nullptr || out == nullptr) {
    fail(Status::invalid, "{} is NULL; pass the address of a tilefly_mpi_box", in == nullptr ? "in" : "out");
  }
  const int solver = take_local_arguments(plan, {&in->local, nullptr, &out->local}, options, solvers);
  check_axes("in.local.rank", in->local.rank);
  if (out->local.rank != in->local.rank) {
    fail(Status::invalid, "in.local.rank is {} but out.local.rank is {}; they must be equal", in->local.rank,
         out->local.rank);
  }
  if (plan.work.norm < TILEFLY_NORM_BACKWARD || plan.work.norm > TILEFLY_NORM_NONE) {
    fail(Status::invalid, "norm is {}; use a TILEFLY_NORM_* value", plan.work.norm);
  }
  const Team& team = *plan.team;
  const RankArguments arguments{.ends = {arguments_of_rank("in", *in, plan.arrays[first_input].flags),
                                         arguments_of_rank("out", *out, plan.arrays[output].flags)},
                                .axes = in->local.rank,
                                .norm = plan.work.norm,
                                .solver = solver};
  TransformJob job = job_of(team, team.gather(arguments));
  job.on_device = agree_on_memory(plan);
  job.limits = limits;
  const bool has_output = !is_empty(box_of(job.out.shape));
  if (has_output && team.size() == 1) {
    plan_alone(plan);
    return;
  }
  adopt_method(plan, job.allowance(team.rank()), limits,
               [&](const LocalRank& local_rank, const MaxOverRanks& largest) {
                 if (!has_output) return Method{};
                 const Decomposition decomposition = choose_decomposition(job, largest);
                 return Method{.description = describe(job, decomposition),
                               .schedule = schedule_of(job, decomposition, local_rank)};
               });
}

tilefly_mpi_box proposed_box(const DistributedArray& end, std::int32_t axes, std::int32_t memory,
                             std::int32_t process) {
  const Box& box = end.boxes[static_cast<std::size_t>(process)];
  tilefly_mpi_box result{};
  Shape lengths{};
  for (std::size_t axis = 0; axis < static_cast<std::size_t>(axes); ++axis) {
    result.whole[axis] = end.shape[axis];
    result.start[axis] = box[axis].begin;
    lengths[axis] = box[axis].length();
  }
  result.local = tilefly_dense(nullptr, static_cast<std::int32_t>(end.type), axes, lengths.data());
  result.local.memory = memory;
  return result;
}

}  // namespace

tilefly_status plan_transform(Planning planning, tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                              const tilefly_mpi_box* out, std::int32_t norm, MPI_Comm communicator,
                              const tilefly_options* options, const Limits& limits) {
  const bool inverse = planning == Planning::ifft;
  return make_plan(inverse ? "tilefly_mpi_plan_ifft" : "tilefly_mpi_plan_fft", planning, plan, communicator,
                   [&](tilefly_mpi_plan& made) {
                     made.work.inverse = inverse;
                     made.work.norm = norm;
                     fill_plan(made, in, out, options, limits);
                   });
}

}  // namespace tilefly::mpi

using namespace tilefly;
using namespace tilefly::mpi;

tilefly_status tilefly_mpi_propose_boxes(tilefly_mpi_box* signal, tilefly_mpi_box* spectrum, int32_t dtype,
                                         int32_t rank, const int64_t* shape, int32_t memory, int32_t process,
                                         int32_t processes) {
  /// More than any machine has. The work and the memory of this call grow with it.
  constexpr std::int32_t most_processes = 1 << 24;
  return guarded(__func__, [&] {
    if (signal == nullptr || spectrum == nullptr || shape == nullptr) {
      fail(Status::invalid, "{} is NULL; pass an address",
           signal == nullptr     ? "signal"
           : spectrum == nullptr ? "spectrum"
                                 : "shape");
    }
    if (dtype < TILEFLY_F32 || dtype > TILEFLY_C128)
      fail(Status::invalid, "dtype is {}; use TILEFLY_F32, F64, C64 or C128", dtype);
    if (memory != TILEFLY_MEMORY_HOST && memory != TILEFLY_MEMORY_DEVICE) {
      fail(Status::invalid, "memory is {}; use TILEFLY_MEMORY_HOST or TILEFLY_MEMORY_DEVICE", memory);
    }
    if (process < 0 || process >= processes || processes > most_processes) {
      fail(Status::invalid, "process is {} and processes is {}; count from 0, among at most 2^24", process,
           processes);
    }
    check_axes("rank", rank);
    const auto type = static_cast<DType>(dtype);
    TransformJob job{.in = {.type = type, .shape = checked_shape("shape", shape, rank, type)},
                     .order = row_major(rank),
                     .on_device = memory == TILEFLY_MEMORY_DEVICE};
    job.out = {.type = complex_of(type), .shape = job.in.shape};
    if (!is_complex(type)) {
      job.halved_axis = job.order.back();
      job.out.shape[job.order.back()] = shape[rank - 1] / 2 + 1;
    }
    propose_boxes(job, processes);
    *signal = proposed_box(job.in, rank, memory, process);
    *spectrum = proposed_box(job.out, rank, memory, process);
  });
}

tilefly_status tilefly_mpi_plan_fft(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                    const tilefly_mpi_box* out, int32_t norm, MPI_Comm communicator,
                                    const tilefly_options* options) {
  return plan_transform(Planning::fft, plan, in, out, norm, communicator, options, {});
}

tilefly_status tilefly_mpi_plan_ifft(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                     const tilefly_mpi_box* out, int32_t norm, MPI_Comm communicator,
                                     const tilefly_options* options) {
  return plan_transform(Planning::ifft, plan, in, out, norm, communicator, options, {});
}

tilefly_status tilefly_mpi_plan_fft_f(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                      const tilefly_mpi_box* out, int32_t norm, MPI_Fint communicator,
                                      const tilefly_options* options) {
  return tilefly_mpi_plan_fft(plan, in, out, norm, from_fortran(communicator), options);
}

tilefly_status tilefly_mpi_plan_ifft_f(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                       const tilefly_mpi_box* out, int32_t norm, MPI_Fint communicator,
                                       const tilefly_options* options) {
  return tilefly_mpi_plan_ifft(plan, in, out, norm, from_fortran(communicator), options);
}
