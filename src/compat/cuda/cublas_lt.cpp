#include "compat/cuda/cublas_lt.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace tilefly::compat::cuda {
namespace {

using kernels::Activation;

constexpr Refusal other_attribute = "a descriptor has an attribute that Tilefly does not follow";

constexpr std::size_t workspace_alignment = 256;

/// Reads a descriptor, at 10 ns an attribute.
template <class Descriptor, class Name>
class Attributes {
 public:
  Attributes(void* getter, Descriptor descriptor)
      : get_(reinterpret_cast<Getter*>(getter)), descriptor_(descriptor) {}

  template <class Value>
  Value read(Name name) {
    Value value{};  // NOLINT(bugprone-invalid-enum-default-initialization)
    std::size_t bytes = 0;
    is_whole_ = is_whole_ && get_(descriptor_, name, &value, sizeof value, &bytes) == CUBLAS_STATUS_SUCCESS;
    return value;
  }

  /// Whether every `read` has succeeded.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

  /// Asks for every number below `end`, so that an attribute of a later release is not overlooked.
  [[nodiscard]] bool are_zero_except(std::initializer_list<Name> known, int end) const {
    for (int number = 0; number < end; ++number) {
      const auto name = static_cast<Name>(number);
      std::array<std::uint64_t, 4> value{};
      std::size_t bytes = 0;
      if (std::ranges::count(known, name) > 0 ||
          get_(descriptor_, name, nullptr, 0, &bytes) != CUBLAS_STATUS_SUCCESS)
        continue;
      if (bytes > sizeof value ||
          get_(descriptor_, name, value.data(), bytes, &bytes) != CUBLAS_STATUS_SUCCESS ||
          value != decltype(value){})
        return false;
    }
    return true;
  }

 private:
  using Getter = cublasStatus_t(Descriptor, Name, void*, std::size_t, std::size_t*);

  Getter* get_;
  Descriptor descriptor_;
  bool is_whole_ = true;
};

using OperationAttributes = Attributes<cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t>;
using LayoutAttributes = Attributes<cublasLtMatrixLayout_t, cublasLtMatrixLayoutAttribute_t>;

// CUDA 13 uses the numbers up to 38, and up to 8.
constexpr int operation_attributes_end = 64;
constexpr int layout_attributes_end = 16;

struct Matrices {
  cudaDataType type{};
  StoredMatrix each{};
  std::int64_t count = 1;
  std::int64_t stride = 0;
  bool is_valid = false;

  bool operator==(const Matrices&) const = default;
};

/// Adds how they are stored to `matrices`, which have their type, their sides and their count.
Matrices with_storage(LayoutAttributes& layout, Matrices matrices) {
  const auto order = layout.read<cublasLtOrder_t>(CUBLASLT_MATRIX_LAYOUT_ORDER);
  matrices.each.leading = layout.read<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_LD);
  matrices.each.is_row_major = order == CUBLASLT_ORDER_ROW;
  if (matrices.count != 1)
    matrices.stride = layout.read<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
  matrices.is_valid = layout.is_whole() && matrices.each.is_valid() &&
                      (order == CUBLASLT_ORDER_COL || order == CUBLASLT_ORDER_ROW);
  return matrices;
}

Matrices read_layout(const NextFunction& next, cublasLtMatrixLayout_t descriptor) {
  LayoutAttributes layout(next.getters[1], descriptor);
  return with_storage(layout, {.type = layout.read<cudaDataType>(CUBLASLT_MATRIX_LAYOUT_TYPE),
                               .each = {.rows = layout.read<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_ROWS),
                                        .columns = layout.read<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_COLS)},
                               .count = layout.read<std::int32_t>(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)});
}

/// Rows and columns, as it enters the product.
std::pair<std::int64_t, std::int64_t> sides_of(const Matrices& matrices,
                                               cublasOperation_t operation = CUBLAS_OP_N) {
  const StoredMatrix& each = matrices.each;
  return operation == CUBLAS_OP_N ? std::pair(each.rows, each.columns) : std::pair(each.columns, each.rows);
}

Refusal read_epilogue(OperationAttributes& operation, const Matrices& d, OfferedProduct& call) {
  const auto epilogue = operation.read<std::uint32_t>(CUBLASLT_MATMUL_DESC_EPILOGUE);
  if (epilogue == CUBLASLT_EPILOGUE_DEFAULT) return nullptr;
  ProductShape& shape = call.shape;
  const std::uint32_t activation = epilogue & ~std::uint32_t{CUBLASLT_EPILOGUE_BIAS};
  shape.has_bias = activation != epilogue;
  if (activation == CUBLASLT_EPILOGUE_RELU) shape.activation = Activation::relu;
  if (activation == CUBLASLT_EPILOGUE_GELU) shape.activation = Activation::gelu;
  if ((shape.activation == Activation::none && epilogue != CUBLASLT_EPILOGUE_BIAS) ||
      is_complex(*shape.type) || d.each.is_row_major)
    return "Tilefly has no such epilogue";
  if (!shape.has_bias) return nullptr;
  call.bias = operation.read<const void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER);
  const double elements = static_cast<double>(d.stride) * static_cast<double>(d.count - 1) +
                          static_cast<double>(d.each.leading) * static_cast<double>(d.each.columns);
  // See LayerArguments::leading.
  const bool finds_rows = elements <= std::numeric_limits<unsigned>::max() && d.stride % d.each.leading == 0;
  return finds_rows ? nullptr : "Tilefly adds no bias to an output of this layout";
}

/// What read_matmul has taken for granted.
Refusal check_b_and_d(const NextFunction& next, const Matmul& matmul, const ProductShape& shape) {
  const auto b_operation = OperationAttributes(next.getters[0], matmul.operation)
                               .read<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSB);
  const Matrices b = read_layout(next, matmul.b.layout);
  const Matrices d = read_layout(next, matmul.d.layout);
  if (const Refusal refusal = check_types({read_layout(next, matmul.a.layout).type, b.type, d.type}))
    return refusal;
  const bool fit = sides_of(b, b_operation) == std::pair(shape.k, shape.n) &&
                   sides_of(d) == std::pair(shape.m, shape.n) && b.count == shape.batch.length &&
                   d.count == shape.batch.length;
  return fit ? nullptr : bad_arguments;
}

/// c must be like d, or else go unread.
Refusal check_c(const NextFunction& next, const Matmul& matmul, const OfferedProduct& call) {
  const Matrices c = read_layout(next, matmul.c.layout);
  const Matrices d = read_layout(next, matmul.d.layout);
  if (c == d) return nullptr;
  const bool fits = c.is_valid && c.type == d.type && sides_of(c) == sides_of(d) && c.count == d.count &&
                    c.each.is_row_major == d.each.is_row_major;
  return fits && !call.shape.has_addend && matmul.c.data != matmul.d.data ? nullptr
                                                                          : "its c and d differ in layout";
}

Refusal check_other_attributes(const NextFunction& next, const Matmul& matmul, cudaDataType type) {
  OperationAttributes operation(next.getters[0], matmul.operation);
  if (operation.read<std::int32_t>(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET) != 0) return shared_gpu;
  const auto bias_type = operation.read<std::int32_t>(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);
  const bool is_plain =
      operation.read<cudaDataType>(CUBLASLT_MATMUL_DESC_SCALE_TYPE) == type &&
      operation.read<cublasFillMode_t>(CUBLASLT_MATMUL_DESC_FILL_MODE) == CUBLAS_FILL_MODE_FULL &&
      (bias_type == -1 || bias_type == static_cast<std::int32_t>(type)) && operation.is_whole() &&
      operation.are_zero_except(
          {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLASLT_MATMUL_DESC_SCALE_TYPE,
           CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB,
           CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
           CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE},
          operation_attributes_end);
  const auto is_plain_layout = [&](cublasLtMatrixLayout_t layout) {
    return LayoutAttributes(next.getters[1], layout)
        .are_zero_except({CUBLASLT_MATRIX_LAYOUT_TYPE, CUBLASLT_MATRIX_LAYOUT_ORDER,
                          CUBLASLT_MATRIX_LAYOUT_ROWS, CUBLASLT_MATRIX_LAYOUT_COLS, CUBLASLT_MATRIX_LAYOUT_LD,
                          CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET},
                         layout_attributes_end);
  };
  const std::array layouts{matmul.a.layout, matmul.b.layout, matmul.c.layout, matmul.d.layout};
  return is_plain && std::ranges::all_of(layouts, is_plain_layout) ? nullptr : other_attribute;
}

/// cuBLASLt's status for a wrong one is the program's due. What an algorithm does not need of the workspace,
/// the program may be using elsewhere.
Refusal check_algorithm_and_workspace(const NextFunction& next, const Matmul& matmul, OfferedProduct& call) {
  if (matmul.workspace_bytes > 0 &&
      (matmul.workspace == nullptr ||
       std::bit_cast<std::uintptr_t>(matmul.workspace) % workspace_alignment != 0))
    return bad_arguments;
  if (matmul.algorithm == nullptr) return nullptr;
  cublasLtMatmulHeuristicResult_t needs{};
  const cublasStatus_t status = reinterpret_cast<decltype(&cublasLtMatmulAlgoCheck)>(next.getters[2])(
      matmul.handle, matmul.operation, matmul.a.layout, matmul.b.layout, matmul.c.layout, matmul.d.layout,
      matmul.algorithm, &needs);
  if (status != CUBLAS_STATUS_SUCCESS || needs.workspaceSize > matmul.workspace_bytes) return bad_arguments;
  call.work_area = call.work_area.first(needs.workspaceSize);
  return nullptr;
}

/// It reads no more than it takes to find the route, since a call that is passed on pays for that.
Refusal read_matmul(const NextFunction& next, const Matmul& matmul, OfferedProduct& call) {
  if (next.getters[0] == nullptr || next.getters[1] == nullptr) return next.refusal;
  OperationAttributes operation(next.getters[0], matmul.operation);
  const auto a_operation = operation.read<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSA);
  const auto b_operation = operation.read<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSB);
  const Matrices a = read_layout(next, matmul.a.layout);
  const auto [m, k] = sides_of(a, a_operation);
  LayoutAttributes b_layout(next.getters[1], matmul.b.layout);
  const bool is_b_plain = b_operation == CUBLAS_OP_N;
  const auto n =
      b_layout.read<std::int64_t>(is_b_plain ? CUBLASLT_MATRIX_LAYOUT_COLS : CUBLASLT_MATRIX_LAYOUT_ROWS);
  const Matrices b = with_storage(
      b_layout, {.each = {.rows = is_b_plain ? k : n, .columns = is_b_plain ? n : k}, .count = a.count});
  ProductShape& shape = call.shape;
  shape = {.type = dtype_of(a.type),
           .m = m,
           .n = n,
           .k = k,
           .a = a.each.layout(a_operation),
           .b = b.each.layout(b_operation),
           .batch = {.length = a.count, .a_stride = a.stride, .b_stride = b.stride}};
  if (next.refusal != nullptr) return next.refusal;
  if (const Refusal refusal = check_types({a.type})) return refusal;
  if (!next.is_forced && is_small(shape)) return small_product;
  const auto arithmetic = operation.read<cublasComputeType_t>(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
  if (const Refusal refusal = check_arithmetic(*shape.type, arithmetic)) return refusal;

  LayoutAttributes d_layout(next.getters[1], matmul.d.layout);
  const Matrices d = with_storage(d_layout, {.each = {.rows = m, .columns = n}, .count = a.count});
  shape.c = d.each.layout();
  shape.batch.c_stride = d.stride;
  if (matmul.handle == nullptr || !is_valid(a_operation) || !is_valid(b_operation) || !a.is_valid ||
      !b.is_valid || !d.is_valid)
    return bad_arguments;
  if (const Refusal refusal = check_product(call)) return refusal;
  const auto pointers = operation.read<cublasLtPointerMode_t>(CUBLASLT_MATMUL_DESC_POINTER_MODE);
  if (pointers != CUBLASLT_POINTER_MODE_HOST && pointers != CUBLASLT_POINTER_MODE_DEVICE)
    return other_attribute;
  shape.has_device_scalars = pointers == CUBLASLT_POINTER_MODE_DEVICE;
  shape.has_addend =
      matmul.c.data != matmul.d.data && (shape.has_device_scalars || !is_zero_at(matmul.beta, *shape.type));
  const Refusal of_epilogue = read_epilogue(operation, d, call);
  return operation.is_whole() ? of_epilogue : bad_arguments;
}

}  // namespace

Answer offer_matmul(const NextFunction& next, const Matmul& matmul) {
  if (next.refusal != nullptr && !next.is_tallied) return Answer::declined;
  OfferedProduct call;
  call.stream = matmul.stream;
  call.work_area = {static_cast<std::byte*>(matmul.workspace), matmul.workspace_bytes};
  call.alpha = matmul.alpha;
  call.a = matmul.a.data;
  call.b = matmul.b.data;
  call.beta = matmul.beta;
  call.c = const_cast<void*>(matmul.d.data);
  call.addend = matmul.c.data;
  call.refusal = read_matmul(next, matmul, call);
  const auto last_check = [&] {
    Refusal refusal = check_b_and_d(next, matmul, call.shape);
    if (refusal == nullptr) refusal = check_c(next, matmul, call);
    if (refusal == nullptr)
      refusal = check_other_attributes(next, matmul, read_layout(next, matmul.d.layout).type);
    return refusal != nullptr ? refusal : check_algorithm_and_workspace(next, matmul, call);
  };
  call.last_check = std::cref(last_check);
  return tilefly_private_offer_product(&next, &call);
}

}  // namespace tilefly::compat::cuda
