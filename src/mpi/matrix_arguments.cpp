// The calls that take block-cyclic matrices: from what each rank says to a job that all have checked alike.
#include <cmath>
#include <map>

#include "mpi/plan.hpp"
#include "mpi/summa.hpp"

namespace tilefly::mpi {
namespace {

constexpr std::array<std::string_view, 1> solvers{"summa"};
constexpr std::array matrix_names{"a", "b", "c"};
constexpr std::array axis_names{"rows", "columns"};

/// Of a length, a start or a block. No sum of them overflows.
constexpr std::int64_t most_indices = std::int64_t{1} << 56;

using Axes = std::array<tilefly_mpi_cyclic, 2>;

/// What a rank tells the others of one matrix.
struct RankArguments {
  Axes axes{};
  DType type = DType::f32;
  std::uint32_t flags = 0;

  [[nodiscard]] bool is_outside() const { return axes[0].process == -1 || axes[1].process == -1; }
};
using RankMatrices = std::array<RankArguments, caller_buffers>;

struct Field {
  const char* name;
  std::int64_t value;
  std::int64_t least;
  std::int64_t most;
};

std::optional<Field> field_out_of_range(const tilefly_mpi_cyclic& axis) {
  for (const Field& field :
       {Field{"length", axis.length, 0, most_indices}, Field{"start", axis.start, 0, most_indices},
        Field{"block", axis.block, 1, most_indices}, Field{"processes", axis.processes, 1, INT32_MAX},
        Field{"first_process", axis.first_process, 0, axis.processes - std::int64_t{1}},
        Field{"process", axis.process, -1, axis.processes - std::int64_t{1}},
        Field{"reserved", axis.reserved, 0, 0}}) {
    if (field.value < field.least || field.value > field.most) return field;
  }
  return std::nullopt;
}

/// Of the stored matrix, up to the last index that is used.
Cyclic stored(const tilefly_mpi_cyclic& axis) {
  return {.length = axis.start + axis.length,
          .block = axis.block,
          .first = axis.first_process,
          .processes = axis.processes};
}

/// The part of a rank's local matrix that the product uses.
struct Used {
  tilefly_array array;
  std::int64_t offset = 0;  ///< In bytes.
};

Used used_part(const char* name, const tilefly_array& local, const RankArguments& arguments) {
  Used used{.array = local};
  if (arguments.is_outside()) {
    used.array.rank = 2;
    used.array.shape[0] = used.array.shape[1] = 0;
    return used;
  }
  if (local.rank != 2) fail(Status::invalid, "{}.local.rank is {}; a matrix has 2", name, local.rank);
  std::array<std::int64_t, 2> skipped{};
  for (std::size_t side = 0; side < 2; ++side) {
    const tilefly_mpi_cyclic& axis = arguments.axes[side];
    if (const std::optional<Field> field = field_out_of_range(axis)) {
      fail(Status::invalid, "{}.{}.{} is {}; it must be from {} to {}", name, axis_names[side], field->name,
           field->value, field->least, field->most);
    }
    skipped[side] = stored(axis).held(axis.process, axis.start);
    used.array.shape[side] = stored(axis).held(axis.process) - skipped[side];
  }
  if (used.array.shape[0] == 0 || used.array.shape[1] == 0) return used;
  double bytes = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    if (const std::int64_t needed = skipped[side] + used.array.shape[side]; local.shape[side] < needed) {
      fail(Status::invalid, "{}.local has {} {}, but this rank keeps {}; see tilefly_mpi_local_length", name,
           local.shape[side], axis_names[side], needed);
    }
    const std::int64_t element = in_bytes(1, arguments.type);
    bytes += std::abs(static_cast<double>(skipped[side]) * static_cast<double>(local.stride[side]) *
                      static_cast<double>(element));
    if (bytes > max_array_bytes)
      fail(Status::invalid, "sizes overflow: {}'s strides span more than 2^56 bytes", name);
    used.offset += skipped[side] * local.stride[side] * element;
  }
  if (local.data != nullptr) used.array.data = static_cast<std::byte*>(local.data) + used.offset;
  return used;
}

std::string text_of(const tilefly_mpi_cyclic& axis) {
  return format("{} from {} in blocks of {} on {} processes from {}", axis.length, axis.start, axis.block,
                axis.processes, axis.first_process);
}

Matrix matrix_of(const std::vector<RankMatrices>& all, std::size_t index) {
  const char* const name = matrix_names[index];
  const auto inside = std::ranges::find_if(
      all, [&](const RankMatrices& all_arguments) { return !all_arguments[index].is_outside(); });
  if (inside == all.end())
    fail(Status::invalid, "every rank is outside {}'s grid; set `process` on those inside", name);
  const RankArguments& first = (*inside)[index];
  const auto& [rows, columns] = first.axes;

  Matrix matrix{.axes = {stored(rows).slice(rows.start, rows.length),
                         stored(columns).slice(columns.start, columns.length)}};
  std::map<Position, std::size_t> taken;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const RankArguments& arguments = all[rank][index];
    matrix.positions.push_back(
        arguments.is_outside() ? outside : Position{arguments.axes[0].process, arguments.axes[1].process});
    check_agreement("the dtype", std::string(name_of(all[0][output].type)), rank,
                    std::string(name_of(arguments.type)));
    if (arguments.is_outside()) continue;
    check_agreement(format("{}.local.flags", name), std::to_string(first.flags), rank,
                    std::to_string(arguments.flags));
    for (std::size_t side = 0; side < 2; ++side) {
      check_agreement(format("{}.{}", name, axis_names[side]), text_of(first.axes[side]), rank,
                      text_of(arguments.axes[side]));
    }
    if (const auto [entry, is_new] = taken.emplace(matrix.positions.back(), rank); !is_new) {
      fail(Status::invalid, "ranks {} and {} are both at ({}, {}) of {}'s grid; give each place to one rank",
           entry->second, rank, entry->first[0], entry->first[1], name);
    }
  }
  if (std::ssize(taken) != std::int64_t{rows.processes} * columns.processes) {
    fail(Status::invalid, "{}'s grid is {}x{}, but {} ranks are in it; give each place to one rank", name,
         rows.processes, columns.processes, taken.size());
  }
  if (static_cast<double>(rows.length) * static_cast<double>(in_bytes(columns.length, first.type)) >
      max_array_bytes) {
    fail(Status::invalid, "sizes overflow: {} is {}x{}, which is more than 2^56 bytes", name, rows.length,
         columns.length);
  }
  return matrix;
}

ProductJob job_of(const std::vector<RankMatrices>& all) {
  ProductJob job{.type = all[0][output].type,
                 .matrices = {matrix_of(all, 0), matrix_of(all, 1), matrix_of(all, 2)}};
  const auto length = [&](std::size_t matrix, std::size_t side) {
    return job.matrices[matrix].axes[side].length;
  };
  if (length(0, 1) != length(1, 0) || length(0, 0) != length(2, 0) || length(1, 1) != length(2, 1)) {
    fail(Status::invalid, "a is {}x{}, b is {}x{} and c is {}x{}; they must be m x k, k x n and m x n",
         length(0, 0), length(0, 1), length(1, 0), length(1, 1), length(2, 0), length(2, 1));
  }
  return job;
}

void plan_alone(tilefly_mpi_plan& plan) {
  auto [a, b, c] = plan.arrays;
  a.memory = b.memory = c.memory = plan.work.memory;
  tilefly_plan* plain = nullptr;
  check(tilefly_plan_gemm(&plain, nullptr, &a, &b, nullptr, &c, &plan.work.options));
  adopt_plain_plan(plan, plain);
}

void fill_plan(tilefly_mpi_plan& plan, const std::array<const tilefly_mpi_matrix*, 3>& matrices,
               const tilefly_options* options, const Limits& limits) {
  RankMatrices all_arguments;
  std::array<tilefly_array, caller_buffers> arrays{};
  for (std::size_t index = 0; index < matrices.size(); ++index) {
    const tilefly_mpi_matrix* const matrix = matrices[index];
    if (matrix == nullptr)
      fail(Status::invalid, "{} is NULL; pass the address of a tilefly_mpi_matrix", matrix_names[index]);
    all_arguments[index] = {.axes = {matrix->rows, matrix->columns},
                            .type = static_cast<DType>(matrix->local.dtype),
                            .flags = matrix->local.flags};
    const Used used = used_part(matrix_names[index], matrix->local, all_arguments[index]);
    arrays[index] = used.array;
    plan.offsets[index] = used.offset;
  }
  take_local_arguments(plan, {arrays.data(), &arrays[1], &arrays[2]}, options, solvers);
  const auto& [a, b, c] = all_arguments;
  if (a.type != c.type || b.type != c.type) {
    fail(Status::invalid, "a is {}, b is {} and c is {}; give them one dtype", name_of(a.type),
         name_of(b.type), name_of(c.type));
  }
  const Team& team = *plan.team;
  ProductJob job = job_of(team.gather(all_arguments));
  job.on_device = agree_on_memory(plan);
  job.limits = limits;
  const bool has_output = std::ranges::count(job.matrices[output].axes, 0, &Cyclic::length) == 0;
  if (has_output && team.size() == 1) {
    plan_alone(plan);
    return;
  }
  for (const int input : {first_input, second_input}) {
    const GroupRank group_rank =
        group_rank_of(job, input, team.rank()).value_or(GroupRank{.group = MPI_UNDEFINED});
    plan.groups.at(static_cast<std::size_t>(input)) = team.split(group_rank.group, group_rank.rank);
  }
  adopt_method(plan, job.allowance(team.rank()), limits,
               [&](const LocalRank& local_rank, const MaxOverRanks& largest) {
                 if (!has_output) return Method{};
                 const std::int64_t width = choose_panel_width(job, largest);
                 return Method{.description = describe(job, width),
                               .schedule = schedule_of(job, width, local_rank)};
               });
}

}  // namespace

tilefly_status plan_product(tilefly_mpi_plan** plan, const std::array<const tilefly_mpi_matrix*, 3>& matrices,
                            MPI_Comm communicator, const tilefly_options* options, const Limits& limits) {
  return make_plan("tilefly_mpi_plan_gemm", Planning::gemm, plan, communicator,
                   [&](tilefly_mpi_plan& made) { fill_plan(made, matrices, options, limits); });
}

}  // namespace tilefly::mpi

using namespace tilefly::mpi;

int64_t tilefly_mpi_local_length(tilefly_mpi_cyclic axis) {
  if (axis.process == -1) return 0;
  return field_out_of_range(axis) ? -1 : stored(axis).held(axis.process);
}

tilefly_mpi_matrix tilefly_mpi_transpose(tilefly_mpi_matrix matrix) {
  return {.local = tilefly_transpose(matrix.local), .rows = matrix.columns, .columns = matrix.rows};
}

tilefly_status tilefly_mpi_plan_gemm(tilefly_mpi_plan** plan, const tilefly_mpi_matrix* a,
                                     const tilefly_mpi_matrix* b, const tilefly_mpi_matrix* c,
                                     MPI_Comm communicator, const tilefly_options* options) {
  return plan_product(plan, {a, b, c}, communicator, options, {});
}

tilefly_status tilefly_mpi_plan_gemm_f(tilefly_mpi_plan** plan, const tilefly_mpi_matrix* a,
                                       const tilefly_mpi_matrix* b, const tilefly_mpi_matrix* c,
                                       MPI_Fint communicator, const tilefly_options* options) {
  return tilefly_mpi_plan_gemm(plan, a, b, c, from_fortran(communicator), options);
}
