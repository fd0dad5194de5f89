#include "gemm/trial.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>

#include "base/config.h"
#include "gpu/device.hpp"
#include "kernels/gemm/elements.cuh"
#include "solvers/gpu_cost.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

template <class Real>
void store_real(double value, std::byte* place) {
  Real stored{};
  kernels::narrow(static_cast<kernels::Widened<Real>>(value), stored);
  std::memcpy(place, &stored, sizeof stored);
}

template <class Real>
double load_real(const std::byte* place) {
  Real stored{};
  std::memcpy(&stored, place, sizeof stored);
  return kernels::widen(stored);
}

double load_part(DType type, const std::byte* place) {
  if (type == DType::f16) return load_real<kernels::Float16>(place);
  if (type == DType::bf16) return load_real<kernels::BFloat16>(place);
  return is_double(type) ? load_real<double>(place) : load_real<float>(place);
}

void store_part(DType type, double value, std::byte* place) {
  if (type == DType::f16) {
    store_real<kernels::Float16>(value, place);
  } else if (type == DType::bf16) {
    store_real<kernels::BFloat16>(value, place);
  } else if (is_double(type)) {
    store_real<double>(value, place);
  } else if (std::isnan(value)) {
    // The NaN with the fewest bits set: code that drops low bits turns it into an infinity.
    constexpr std::uint32_t least_nan = 0x7f800001;
    std::memcpy(place, &least_nan, sizeof least_nan);
  } else {
    store_real<float>(value, place);
  }
}

Number load(DType type, const std::byte* place) {
  return {load_part(type, place), is_complex(type) ? load_part(type, place + size_of(type) / 2) : 0};
}

void store(DType type, Number value, std::byte* place) {
  store_part(type, value.real(), place);
  if (is_complex(type)) store_part(type, value.imag(), place + size_of(type) / 2);
}

/// An array in the solver's memory. What lies between and round its elements is NaN in every type.
class Array {
 public:
  Array(const Trial& trial, const Matrix& matrix, DType type, std::int64_t rows, std::int64_t columns,
        std::int32_t kind)
      : type_(type), conjugate_(matrix.conjugate) {
    const std::int64_t start = lay_out(trial, matrix, rows, columns);
    const std::size_t shift = guard_bytes + (trial.misaligned ? size_of(real_of(type)) : 0);
    before_.assign(shift + span_ * size_of(type) + guard_bytes, std::byte{0xff});
    for (std::size_t index = 0; index < places_.size(); ++index) {
      std::size_t& place = places_[index];
      place = shift + (place + start) * size_of(type);
      const auto row = static_cast<std::int64_t>(index) / columns;
      const Number value =
          matrix.entries(matrix.shared ? row % rows : row, static_cast<std::int64_t>(index) % columns);
      store(type, as_flagged(value), &before_[place]);
    }
    memory_.emplace(before_, kind);
    view_.data = memory_->data() + shift + start * size_of(type);
    view_.dtype = static_cast<std::int32_t>(type);
    view_.memory = kind;
    view_.flags = conjugate_ ? TILEFLY_CONJUGATE : 0;
    if (matrix.table) point_through_table(static_cast<std::size_t>(rows * columns), kind);
  }

  [[nodiscard]] const tilefly_array* view() const { return &view_; }
  [[nodiscard]] std::vector<Number> old_values() const { return values(before_); }

  [[nodiscard]] std::vector<Number> new_values() const {
    std::vector<std::byte> after = memory_->contents();
    const std::vector<Number> result = values(after);
    for (const std::size_t place : places_) std::memcpy(&after[place], &before_[place], size_of(type_));
    EXPECT_TRUE(after == before_) << "bytes outside c were written";
    return result;
  }

  void expect_unchanged() const { EXPECT_TRUE(memory_->contents() == before_) << "an input was written"; }

 private:
  static constexpr std::size_t guard_bytes = 256;

  [[nodiscard]] Number as_flagged(Number value) const { return conjugate_ ? std::conj(value) : value; }

  void point_through_table(std::size_t member_size, std::int32_t kind) {
    std::vector<std::byte*> members;
    for (std::size_t first = places_.size(); first > 0; first -= member_size) {
      members.push_back(memory_->data() + places_[first - member_size]);
    }
    const auto bytes = std::as_bytes(std::span(members));
    table_.emplace(std::vector(bytes.begin(), bytes.end()), kind);
    view_.data = table_->data() + bytes.size() - sizeof(void*);
    view_.flags |= TILEFLY_POINTER_TABLE;
    std::int64_t stride = -1;
    for (int axis = view_.rank - 2; axis-- > 0; stride *= view_.shape[axis]) view_.stride[axis] = stride;
  }

  /// Sets the view's axes and each element's offset, and returns how far in element 0 lies.
  std::int64_t lay_out(const Trial& trial, const Matrix& matrix, std::int64_t rows, std::int64_t columns) {
    std::int64_t row_stride = matrix.order == Order::padded_rows ? (columns + 2) | 1 : columns;
    std::int64_t column_stride = 1;
    if (matrix.order == Order::columns) std::tie(row_stride, column_stride) = std::pair(1, rows);
    if (matrix.order == Order::scattered) std::tie(row_stride, column_stride) = std::pair(-2, 2 * rows + 1);
    span_ = std::max(rows * std::abs(row_stride), columns * column_stride);

    view_.rank = static_cast<std::int32_t>(trial.batch.size()) + 2;
    int axis = view_.rank;
    const auto prepend = [&](std::int64_t length, std::int64_t stride) {
      view_.shape[--axis] = length;
      view_.stride[axis] = stride;
      const std::size_t inner = places_.size();
      places_.resize(inner * length);
      for (std::size_t index = inner; index < places_.size(); ++index)
        places_[index] = places_[index - inner] + stride;
    };
    prepend(columns, column_stride);
    prepend(rows, row_stride);
    while (axis > 0) {
      const std::int64_t length = trial.batch[axis - 1];
      prepend(length, matrix.shared ? 0 : span_);
      if (!matrix.shared) span_ = span_ * length + 1;
    }
    return row_stride < 0 && rows > 0 ? (1 - rows) * row_stride : 0;
  }

  [[nodiscard]] std::vector<Number> values(const std::vector<std::byte>& bytes) const {
    std::vector<Number> result;
    result.reserve(places_.size());
    for (const std::size_t place : places_) result.push_back(as_flagged(load(type_, &bytes[place])));
    return result;
  }

  DType type_;
  bool conjugate_;
  tilefly_array view_{};
  std::int64_t span_ = 0;
  std::vector<std::size_t> places_{0};
  std::vector<std::byte> before_;
  std::optional<Memory> memory_;
  std::optional<Memory> table_;
};

Memory scalar_memory(DType type, Number value, bool on_device) {
  std::vector<std::byte> bytes(size_of(type));
  store(type, value, bytes.data());
  return {bytes, on_device ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST};
}

void copy_bytes(const std::byte* from, const std::byte* to, std::size_t bytes) {
  const auto count = static_cast<std::int64_t>(bytes / size_of(DType::f16));
  const tilefly_array source = tilefly_vector(from, TILEFLY_F16, count);
  const tilefly_array target = tilefly_vector(to, TILEFLY_F16, count);
  require_ok(tilefly_copy(&source, &target, nullptr));
}

bool is_blas_layout(const Trial& trial) {
  // The BLAS conjugates only what it transposes, which is what runs the other way than c.
  const auto fits = [&](const Matrix& matrix) {
    const bool transposed = (matrix.order == Order::columns) != (trial.c.order == Order::columns);
    return matrix.order != Order::scattered && (!matrix.conjugate || !is_complex(trial.type) || transposed);
  };
  return trial.k > 0 && fits(trial.a) && fits(trial.b) && fits(trial.c);
}

}  // namespace

Entries constant(Number value) {
  return [value](std::int64_t, std::int64_t) { return value; };
}

Entries uniform(std::uint64_t seed) {
  return [seed](std::int64_t row, std::int64_t column) {
    const std::array<std::uint64_t, 3> key{seed, static_cast<std::uint64_t>(row),
                                           static_cast<std::uint64_t>(column)};
    const std::size_t bits =
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(key.data()), sizeof key});
    const auto part = [](std::uint32_t word) { return (word + 0.5) * 0x1p-31 - 1; };
    return Number(part(static_cast<std::uint32_t>(bits)), part(static_cast<std::uint32_t>(bits >> 32)));
  };
}

void require_ok(tilefly_status status) {
  if (status != TILEFLY_OK) throw std::runtime_error(tilefly_last_error());
}

Memory::Memory(std::size_t bytes, std::int32_t kind) : bytes_(bytes) {
  void* data = nullptr;
  require_ok(tilefly_malloc(&data, bytes_, kind, nullptr));
  data_.reset(static_cast<std::byte*>(data), tilefly_free);
}

Memory::Memory(const std::vector<std::byte>& contents, std::int32_t kind) : Memory(contents.size(), kind) {
  copy_bytes(contents.data(), data_.get(), bytes_);
}

std::vector<std::byte> Memory::contents() const {
  std::vector<std::byte> bytes(bytes_);
  copy_bytes(data(), bytes.data(), bytes_);
  return bytes;
}

bool is_on_gpu(const std::string& solver) {
  return !solver.starts_with("cpu") && !solver.starts_with("blas");
}

std::string why_unavailable(const std::string& solver) {
#ifndef TILEFLY_BLAS_LIBRARY
  if (solver.starts_with("blas")) return "built without a BLAS";
#endif
  if (!is_on_gpu(solver)) return "";
  if (test_gpu() == TestGpu::none) return "no GPU";
  if (on_standin() && (solver == "cublas" || solver == "gemm-repack")) return "cuBLAS needs a real GPU";
  const int architecture = gpu::current_device().properties().architecture;
  if ((solver == "split" || solver == "residue" || solver == "bf16x6") && architecture != 90)
    return "no Hopper GPU";
  if (solver.ends_with("-mma") && architecture < 80) return "no mma.sync";
  if (solver == "dmma" && profile_of(gpu::current_device()).dmma_rate == 0)
    return "no fast FP64 tensor cores";
  return "";
}

std::int64_t least_depth(const std::string& solver) {
  if (solver.starts_with("split")) return 256;
  if (solver.starts_with("residue")) return 128;
  return solver.starts_with("bf16x6") ? 32 : 1;
}

bool takes(const std::string& solver, const Trial& trial) {
  const bool has_tables = trial.a.table || trial.b.table || trial.c.table;
  if (has_tables && solver == "gemm-repack") return false;
  if (solver == "plain: dots") {
    const std::int64_t members =
        std::reduce(trial.batch.begin(), trial.batch.end(), std::int64_t{1}, std::multiplies());
    return !is_half(trial.type) && members * trial.m * trial.n * trial.k <= 1 << 26;
  }
  if (solver == "cpu-tiny") return !is_half(trial.type) && std::max({trial.m, trial.n, trial.k}) <= 64;
  const bool may_emulate = trial.k >= least_depth(solver) && trial.accuracy != TILEFLY_ACCURACY_IEEE;
  if (solver.starts_with("split") || solver == "bf16x6")
    return real_of(trial.type) == DType::f32 && may_emulate;
  if (solver.starts_with("residue"))
    return (trial.type == DType::f64 || is_complex(trial.type)) && may_emulate;
  if (solver == "dmma")
    return !is_half(trial.type) && trial.k > 0 &&
           (is_double(trial.type) || trial.accuracy != TILEFLY_ACCURACY_IEEE);
  if (solver == "fitted") return !is_half(trial.type) && trial.k > 0 && std::min(trial.m, trial.n) <= 128;
  if (solver == "blas") return !is_half(trial.type) && is_blas_layout(trial);
  // Beside a table, cuBLAS takes a strided batch only if its members are aligned, as tables_test.cpp has
  // them.
  if (solver == "cublas" && has_tables && !(trial.a.table && trial.b.table && trial.c.table)) return false;
  if (solver == "cublas") return !trial.alpha_on_device && !trial.beta_on_device && is_blas_layout(trial);
  return solver != "gemm-repack" || trial.k > 0;
}

Outcome run_trial(const std::string& solver, const Trial& trial) {
  const bool on_gpu = is_on_gpu(solver);
  const std::int32_t kind = on_gpu ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST;
  const Array a(trial, trial.a, trial.type, trial.m, trial.k, kind);
  const Array b(trial, trial.b, trial.type, trial.k, trial.n, kind);
  const Array c(trial, trial.c, trial.wide_output ? DType::f32 : trial.type, trial.m, trial.n, kind);
  const DType scalar_type = is_half(trial.type) ? DType::f32 : trial.type;
  const Memory alpha = scalar_memory(scalar_type, trial.alpha, on_gpu && trial.alpha_on_device);
  const Memory beta = scalar_memory(scalar_type, trial.beta, on_gpu && trial.beta_on_device);
  const tilefly_array alpha_view = tilefly_scalar(alpha.data(), static_cast<std::int32_t>(scalar_type));
  const tilefly_array beta_view = tilefly_scalar(beta.data(), static_cast<std::int32_t>(scalar_type));
  tilefly_options options = forcing(solver);
  options.max_device_bytes = trial.max_device_bytes;
  options.accuracy = trial.accuracy;
  if (!trial.keeps_workspace)
    require_ok(tilefly_gemm(&alpha_view, a.view(), b.view(), &beta_view, c.view(), &options));
  tilefly_plan* plan = nullptr;
  require_ok(tilefly_plan_gemm(&plan, &alpha_view, a.view(), b.view(), &beta_view, c.view(), &options));
  const std::shared_ptr<tilefly_plan> owner(plan, tilefly_plan_destroy);
  const std::size_t workspace_bytes = tilefly_plan_workspace_bytes(plan);
  std::vector<std::byte> left_in_workspace;
  if (trial.keeps_workspace) {
    const Memory workspace(std::vector(workspace_bytes, std::byte{0xff}), kind);
    const std::array<const void*, 4> inputs{alpha.data(), a.view()->data, b.view()->data, beta.data()};
    tilefly_launch launch{};
    launch.workspace = workspace.data();
    launch.workspace_bytes = workspace_bytes;
    require_ok(tilefly_run(plan, inputs.data(), &c.view()->data, &launch));
    left_in_workspace = workspace.contents();
  }
  a.expect_unchanged();
  b.expect_unchanged();
  return {.a = a.old_values(),
          .b = b.old_values(),
          .old_c = c.old_values(),
          .c = c.new_values(),
          .workspace_bytes = workspace_bytes,
          .workspace = std::move(left_in_workspace)};
}

tilefly_options forcing(const std::string& solver) {
  tilefly_options options{};
  options.solver = solver.c_str();
  options.threads = 3;
  return options;
}

std::string SolverTest::name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::erase(name, ':');
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return name;
}

void SolverTest::SetUp() {
  if (const std::string reason = why_unavailable(GetParam()); !reason.empty()) GTEST_SKIP() << reason;
}

}  // namespace tilefly::test
