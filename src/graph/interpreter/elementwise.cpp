// The interpreter's elementwise nodes and leaves: one inner loop for each operation and type.
#include <utility>

#include "graph/interpreter/loops.hpp"
#include "graph/interpreter/values.hpp"
#include "kernels/graph/operations.cuh"
#include "solvers/copy/copies.hpp"

namespace tilefly::graph::interpreter {
namespace {

namespace operations = kernels::operations;

using RowFunction = void (*)(const Addresses&, const Row&);

/// Gives a function of values the form of a function of rows.
template <class Function, class... Operands>
struct Rows {
  template <std::size_t... Number>
  static void apply(const Addresses& arrays, const Row& row) {
    const std::byte* const from[]{arrays.operand(Number, row)...};
    std::byte* const to = arrays.result + row.start[0];
    const Loop loop = row;  // A copy, which no store can change.
    for (std::int64_t index = 0; index < loop.length; ++index) {
      store(to + index * loop.strides[0],
            Function{}(load<Operands>(from[Number] + index * loop.strides[Number + 1])...));
    }
  }
};

template <Form Which, class Function, class Value>
RowFunction rows_in_form() {
  if constexpr (Which == Form::unary || Which == Form::part || Which == Form::test) {
    return Rows<Function, Value>::template apply<0>;
  } else if constexpr (Which == Form::by_real) {
    return Rows<Function, Value, decltype(Value::re)>::template apply<0, 1>;
  } else if constexpr (Which == Form::choice) {
    return Rows<Function, bool, Value, Value>::template apply<0, 1, 2>;
  } else {
    return Rows<Function, Value, Value>::template apply<0, 1>;
  }
}

template <Form Which, Kinds Wanted, class Function>
RowFunction rows_of(Function /*function*/, const Task& task) {
  return with_type<Wanted>(task.operands[Which == Form::choice ? 1 : 0].type,
                           []<class Value>(Value) { return rows_in_form<Which, Function, Value>(); });
}

RowFunction rows_of(Operation operation, const Task& task) {
#define TILEFLY_CASE(name, code, form, kinds, instructions) \
  case Operation::name:                                     \
    return rows_of<Form::form, kinds>([](auto... values) { return operations::name(values...); }, task);
  switch (operation) { TILEFLY_OPERATIONS(TILEFLY_CASE) }
#undef TILEFLY_CASE
  fail(Status::internal, "there is no operation {}", static_cast<int>(operation));
}

Plan plan_rows(RowFunction function, const Task& task) {
  std::vector<Loop> loops;
  for (std::size_t axis = 0; axis < task.result.shape.size(); ++axis) {
    Loop loop{.length = task.result.shape[axis], .strides = {byte_stride(task.result, axis)}};
    for (std::size_t number = 0; number < task.operands.size(); ++number)
      loop.strides.at(number + 1) = byte_stride(task.operands[number], axis);
    loops.push_back(loop);
  }
  return {
      .run = [function, all = Loops::following(0, loops), threads = useful_threads(task)](const Run& run) {
        const Addresses arrays(run);
        all.share(threads, all.count(), [&](const Row& row) { function(arrays, row); });
      }};
}

template <class Value>
void count_up(const Addresses& arrays, const Row& row) {
  for (std::int64_t index = 0; index < row.length; ++index)
    store(arrays.result + row.start[0] + index * row.strides[0], operations::cast<Value>(row.place + index));
}

template <class To>
struct CastTo {
  To operator()(auto value) const { return operations::cast<To>(value); }
};

}  // namespace

Plan plan_node(const Constant& constant, const Task& task) {
  return {.run = [constant, bytes = size_of(task.result.type)](const Run& run) {
    std::memcpy(run.output(), constant.bytes.data(), bytes);
  }};
}

Plan plan_node(const Iota& /*iota*/, const Task& task) {
  return plan_rows(with_type<numbers>(task.result.type, []<class Value>(Value) { return &count_up<Value>; }),
                   task);
}

Plan plan_node(const Apply& apply, const Task& task) {
  return plan_rows(rows_of(apply.operation, task), task);
}

Plan plan_node(const Cast& /*cast*/, const Task& task) {
  const auto rows_to = [&]<class To>(To) {
    constexpr bool takes_complex = kernels::ComplexValue<To> || kernels::TruthValue<To>;
    return rows_of<Form::unary, takes_complex ? anything : comparable>(CastTo<To>{}, task);
  };
  return plan_rows(with_type<anything>(task.result.type, rows_to), task);
}

Plan plan_copy(const Task& task) {
  const StridedArray& from = task.operands.front();
  // Unlike a copy, a cast makes every true byte 1.
  if (from.type == DType::boolean) return plan_node(Cast{}, {{from}, task.result, task.threads});
  CopyProblem problem{.type = from.type};
  for (std::size_t axis = 0; axis < from.shape.size(); ++axis) {
    problem.axes.push_back({.length = from.shape[axis],
                            .in_stride = from.strides[axis],
                            .out_stride = task.result.strides[axis]});
  }
  return plan_cpu_copy(canonical(problem), task.threads);
}

}  // namespace tilefly::graph::interpreter
