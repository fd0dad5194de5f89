// cuBLAS's and cuBLASLt's calls through the drop-in, against their own results.
#include <cublasLt.h>
#include <gmock/gmock.h>

#include <bit>
#include <limits>

#include "compat/cuda/client.hpp"

namespace tilefly::test {
namespace {

using testing::HasSubstr;

enum class Form : std::uint8_t { plain, strided, tables, typed, ex, ex_strided, ex_tables, lt };

/// A batch as it is stored.
struct Stored {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t leading = 0;
  long long stride = 0;
  bool is_row_major = false;

  [[nodiscard]] std::int64_t room() const { return leading * (is_row_major ? rows : columns); }
};

struct Product {
  Form form = Form::plain;
  DType type = DType::f32;
  std::int64_t m = 9;
  std::int64_t n = 7;
  std::int64_t k = 5;
  int count = 1;
  cublasOperation_t a_operation = CUBLAS_OP_N;
  cublasOperation_t b_operation = CUBLAS_OP_N;
  std::vector<double> scalars{1, 0, 0, 0};  ///< The parts of alpha and of beta.
  bool has_64_bits = false;
  bool has_device_scalars = false;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  bool has_own_d = false;
  std::optional<cublasComputeType_t> arithmetic{};
  std::optional<cudaDataType> other_type{};
  std::array<Stored, 3> arrays{};

  [[nodiscard]] bool has_tables() const { return form == Form::tables || form == Form::ex_tables; }

  [[nodiscard]] cudaDataType cuda_type() const {
    if (other_type) return *other_type;
    return std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[static_cast<std::size_t>(type) - 1];
  }

  [[nodiscard]] cublasComputeType_t compute_type() const {
    return arithmetic.value_or(is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F);
  }

  [[nodiscard]] std::string text() const {
    std::string text =
        format("form {} {} {}x{}x{} batch={} operations={}{} epilogue={} own d={} device scalars={}",
               static_cast<int>(form), name_of(type), m, n, k, count, static_cast<int>(a_operation),
               static_cast<int>(b_operation), static_cast<int>(epilogue), has_own_d, has_device_scalars);
    for (const Stored& array : arrays)
      text += format(" ({} {} {})", array.leading, array.stride, array.is_row_major);
    return text;
  }

  /// Without gaps.
  Product& laid_out() {
    const auto stored = [](cublasOperation_t operation, std::int64_t rows, std::int64_t columns) {
      if (operation != CUBLAS_OP_N) std::swap(rows, columns);
      return Stored{.rows = rows, .columns = columns, .leading = rows, .stride = rows * columns};
    };
    arrays = {stored(a_operation, m, k), stored(b_operation, k, n), stored(CUBLAS_OP_N, m, n)};
    return *this;
  }
};

Product draw_product(Draws& draws, Form form, int longest) {
  const auto side = [&] { return draws.chance(8) ? 1 : draws.between(1, longest); };
  const auto operation = [&] { return draws.one_of({CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}); };
  const auto part = [&] { return draws.one_of({0.0, 1.0, -0.75}); };
  const bool is_single = form == Form::plain || form == Form::typed || form == Form::ex;
  Product product{.form = form,
                  .type = form == Form::typed
                              ? draws.one_of({DType::f32, DType::c64})
                              : draws.one_of({DType::f32, DType::f64, DType::c64, DType::c128}),
                  .m = side(),
                  .n = side(),
                  .k = side(),
                  .count = is_single ? 1 : draws.between(1, 4),
                  .a_operation = operation(),
                  .b_operation = operation(),
                  .scalars = {draws.one_of({1.0, 0.5}), part(), part(), draws.chance(4) ? 0.5 : 0},
                  .has_64_bits = draws.chance(2),
                  .has_device_scalars = draws.chance(3)};
  const bool is_row_major = form == Form::lt && draws.chance(4);
  for (Stored& array : product.laid_out().arrays) {
    array.is_row_major = is_row_major;
    array.leading = (is_row_major ? array.columns : array.rows) + draws.one_of({0, 0, 1, 8});
    // cuBLAS needs the members of a table aligned to 16 bytes.
    array.stride = (array.room() + draws.one_of({0, 0, 8}) + 3) / 4 * 4;
  }
  if (draws.chance(5)) product.arrays[draws.between(0, 1)].stride = 0;
  return product;
}

/// A product's arrays on the device, and its call.
class Trial {
 public:
  Trial(const Product& product, Draws& draws)
      : product_(product),
        a_(product.type, values_for(0, draws)),
        b_(product.type, values_for(1, draws)),
        old_c_(values_for(2, draws)),
        addend_(product.type, values_for(2, draws)),
        bias_(product.type, draws.reals(product.m)),
        scalars_(product.type, product.scalars),
        single_scalars_(product.scalars.begin(), product.scalars.end()) {
    require("cublasCreate_v2", &handle);
    require("cublasSetPointerMode_v2", handle,
            product.has_device_scalars ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
  }
  ~Trial() { call(Side::program, "cublasDestroy_v2", handle); }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  /// It only queues the product.
  int queue(Side side, const DeviceReals& c) {
    if (product_.form == Form::lt) return matmul(side, c.data());
    std::array arrays{a_.data(), b_.data(), c.data()};
    for (std::size_t index = 0; product_.has_tables() && index < arrays.size(); ++index)
      arrays[index] = table_for(arrays[index], product_.arrays[index]);
    return product_.has_64_bits ? gemm<std::int64_t>(side, arrays, "_64") : gemm<int>(side, arrays, "");
  }

  /// C must not be read if beta is 0.
  void spoil_c() { std::ranges::fill(old_c_, NAN); }

  [[nodiscard]] DeviceReals new_c() const { return {product_.type, old_c_}; }

  /// Holds the program's status and result against the vendor's, and returns the verdict.
  std::string compare() {
    const DeviceReals ours = new_c();
    const DeviceReals theirs = new_c();
    int status = 0;
    std::string verdict = verdict_on([&] { status = queue(Side::program, ours); });
    EXPECT_EQ(status, queue(Side::vendor, theirs));
    const std::vector<double> expected = theirs.read(stream);
    if (!product_.other_type) {
      // cuBLASLt's GELU has constants of single precision.
      const bool has_gelu = (product_.epilogue & CUBLASLT_EPILOGUE_GELU) != 0;
      EXPECT_TRUE(are_close(ours.read(stream), expected, has_gelu ? DType::f32 : product_.type));
    }
    return verdict;
  }

  void use(void* own) {
    stream = own;
    require("cublasSetStream_v2", handle, own);
  }

  void* handle = nullptr;
  void* stream = nullptr;
  std::function<void(void* operation, void* d_layout)> change_descriptors;
  const cublasLtMatmulAlgo_t* algorithm = nullptr;

 private:
  std::vector<double> values_for(std::size_t index, Draws& draws) const {
    const Stored& array = product_.arrays[index];
    return draws.reals(
        (array.stride * product_.count + std::max(array.room(), array.rows * array.columns) + 1) *
        parts_of(product_.type));
  }

  [[nodiscard]] const void* scalar(int index) const {
    const void* const host =
        is_double(product_.type) ? static_cast<const void*>(product_.scalars.data()) : single_scalars_.data();
    return static_cast<const char*>(product_.has_device_scalars ? scalars_.data() : host) +
           index * size_of(complex_of(product_.type));
  }

  /// Backwards, so that it is no strided batch.
  void* table_for(void* data, const Stored& array) {
    std::vector<double> entries;
    for (int member = product_.count; member-- > 0;)
      entries.push_back(
          std::bit_cast<double>(static_cast<char*>(data) + in_bytes(member * array.stride, product_.type)));
    return tables_.emplace_back(DType::f64, entries).data();
  }

  template <class Integer>
  int gemm(Side side, std::array<void*, 3> data, const std::string& suffix) const {
    const Product& p = product_;
    const auto plain = [&](std::size_t index) {
      return std::tuple(data[index], static_cast<Integer>(p.arrays[index].leading));
    };
    const auto typed = [&](std::size_t index) {
      return std::tuple(data[index], p.cuda_type(), std::get<1>(plain(index)));
    };
    const auto strided = [&](auto way) {
      return [&, way](std::size_t index) {
        return std::tuple_cat(way(index), std::tuple(p.arrays[index].stride));
      };
    };
    const auto as = [&](const std::string& name, auto way, auto... rest) {
      return std::apply(
          [&](auto... arguments) { return call(side, name + suffix, arguments...); },
          std::tuple_cat(std::tuple(handle, p.a_operation, p.b_operation, static_cast<Integer>(p.m),
                                    static_cast<Integer>(p.n), static_cast<Integer>(p.k), scalar(0)),
                         way(0), way(1), std::tuple(scalar(1)), way(2), std::tuple(rest...)));
    };
    const std::string stem = format("cublas{}gemm", "SDCZ"[static_cast<int>(p.type) - 1]);
    const Integer count = p.count;
    switch (p.form) {
      case Form::plain: return as(stem + "_v2", plain);
      case Form::strided: return as(stem + "StridedBatched", strided(plain), count);
      case Form::tables: return as(stem + "Batched", plain, count);
      case Form::typed: return as(stem + "Ex", typed);
      case Form::ex: return as("cublasGemmEx", typed, p.compute_type(), CUBLAS_GEMM_DEFAULT_TENSOR_OP);
      case Form::ex_strided:
        return as("cublasGemmStridedBatchedEx", strided(typed), count, p.compute_type(), CUBLAS_GEMM_DEFAULT);
      default: return as("cublasGemmBatchedEx", typed, count, p.compute_type(), CUBLAS_GEMM_DEFAULT);
    }
  }

  int matmul(Side side, void* d) const {
    const Product& p = product_;
    void* operation = nullptr;
    require("cublasLtMatmulDescCreate", &operation, p.compute_type(), p.cuda_type());
    const auto set = [&](int name, auto value) {
      require("cublasLtMatmulDescSetAttribute", operation, name, &value, sizeof value);
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, p.a_operation);
    set(CUBLASLT_MATMUL_DESC_TRANSB, p.b_operation);
    set(CUBLASLT_MATMUL_DESC_POINTER_MODE,
        p.has_device_scalars ? CUBLASLT_POINTER_MODE_DEVICE : CUBLASLT_POINTER_MODE_HOST);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, p.epilogue);
    if ((p.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias_.data());
    std::array<void*, 3> layouts{};
    for (std::size_t index = 0; index < layouts.size(); ++index) {
      const Stored& array = p.arrays[index];
      require("cublasLtMatrixLayoutCreate", &layouts[index], p.cuda_type(), array.rows, array.columns,
              array.leading);
      const auto set_layout = [&](int name, auto value) {
        require("cublasLtMatrixLayoutSetAttribute", layouts[index], name, &value, sizeof value);
      };
      set_layout(CUBLASLT_MATRIX_LAYOUT_ORDER, array.is_row_major ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL);
      set_layout(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, p.count);
      set_layout(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, array.stride);
    }
    if (change_descriptors) change_descriptors(operation, layouts[2]);
    // A handle of cuBLAS's is one of cuBLASLt's too.
    const int status = call(side, "cublasLtMatmul", handle, operation, scalar(0), a_.data(), layouts[0],
                            b_.data(), layouts[1], scalar(1), p.has_own_d ? addend_.data() : d, layouts[2], d,
                            layouts[2], algorithm, static_cast<void*>(nullptr), std::size_t{0}, stream);
    for (void* const layout : layouts) require("cublasLtMatrixLayoutDestroy", layout);
    require("cublasLtMatmulDescDestroy", operation);
    return status;
  }

  Product product_;
  DeviceReals a_;
  DeviceReals b_;
  std::vector<double> old_c_;
  DeviceReals addend_;
  DeviceReals bias_;
  DeviceReals scalars_;
  std::vector<float> single_scalars_;
  std::vector<DeviceReals> tables_;
};

using ForcedRandomProducts = SeededClientTest;
INSTANTIATE_TEST_SUITE_P(, ForcedRandomProducts, seeds());

TEST_P(ForcedRandomProducts, EveryFormIsTakenAndAgreesWithCublas) {
  for (int count = 0; count < (on_standin() ? 240 : 40); ++count) {
    const Product product =
        draw_product(draws, static_cast<Form>(count % 8), on_standin() ? 8 : draws.one_of({20, 300, 1500}));
    SCOPED_TRACE(product.text());
    EXPECT_EQ(Trial(product, draws).compare(), forced);
  }
}

TEST_P(ForcedRandomProducts, EpiloguesAreTakenAndAgreeWithCublas) {
  for (const cublasLtEpilogue_t epilogue :
       {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU_BIAS,
        CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_GELU}) {
    if (on_standin() && epilogue == CUBLASLT_EPILOGUE_BIAS) break;
    Product product;
    const auto suits = [&] {
      const Stored& d = product.arrays[2];
      return epilogue == CUBLASLT_EPILOGUE_DEFAULT
                 ? product.scalars[2] != 0
                 : product.form == Form::lt && !is_complex(product.type) && !d.is_row_major &&
                       d.stride % d.leading == 0 && product.m > 1;
    };
    while (!suits())
      product = draw_product(draws, Form::lt, on_standin() ? 12 : draws.one_of({20, 300, 1500}));
    product.epilogue = epilogue;
    product.has_own_d = epilogue == CUBLASLT_EPILOGUE_DEFAULT || draws.chance(2);
    SCOPED_TRACE(product.text());
    EXPECT_EQ(Trial(product, draws).compare(), forced);
  }
}

class ForcedProduct : public ClientTest {
 protected:
  void expect_passed_on(const std::string& why, const Product& product,
                        const std::function<void(Trial&)>& prepare = {}) {
    SCOPED_TRACE(product.text());
    Trial trial(product, draws);
    if (prepare) prepare(trial);
    EXPECT_THAT(trial.compare(), AllOf(HasSubstr("passed on"), HasSubstr(why)));
  }

  /// It takes workspace.
  static Product deep() {
    return on_standin() ? Product{.m = 2, .n = 2, .k = 1 << 17}.laid_out()
                        : Product{.m = 1024, .n = 1024, .k = 8192}.laid_out();
  }

  Draws draws{1};
};

TEST_F(ForcedProduct, OtherArithmeticStaysWithCublas) {
  for (const cublasMath_t mode : {CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH})
    expect_passed_on("TF32, pedantic", Product{}.laid_out(),
                     [&](Trial& trial) { require("cublasSetMathMode", trial.handle, mode); });
  for (const Form form : {Form::ex, Form::ex_strided, Form::ex_tables, Form::lt}) {
    for (const cublasComputeType_t arithmetic : {CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_COMPUTE_32F_PEDANTIC})
      expect_passed_on("TF32, pedantic", Product{.form = form, .arithmetic = arithmetic}.laid_out());
  }
  expect_passed_on("narrower", Product{.form = Form::ex, .other_type = CUDA_R_16F}.laid_out());
  expect_passed_on("multiprocessors", Product{}.laid_out(),
                   [](Trial& trial) { require("cublasSetSmCountTarget", trial.handle, 8); });
}

TEST_F(ForcedProduct, TheRuleForHalfPrecisionSumsDoesNotCount) {
  Trial trial(Product{}.laid_out(), draws);
  require("cublasSetMathMode", trial.handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  EXPECT_EQ(trial.compare(), forced);
}

TEST_F(ForcedProduct, IgnoresWhatCHeldIfBetaIsZero) {
  for (const Form form : {Form::plain, Form::lt}) {
    for (const double alpha : {0, 1}) {
      Trial trial(Product{.form = form, .scalars = {alpha, 0, 0, 0}, .has_device_scalars = form == Form::lt}
                      .laid_out(),
                  draws);
      trial.spoil_c();
      const DeviceReals c = trial.new_c();
      const DeviceReals expected = trial.new_c();
      EXPECT_EQ(verdict_on([&] { trial.queue(Side::program, c); }), forced);
      trial.queue(Side::vendor, expected);
      const auto written = [](std::vector<double> values) {
        values.resize(static_cast<std::size_t>(Product{}.m * Product{}.n));
        return values;
      };
      EXPECT_TRUE(are_close(written(c.read()), written(expected.read()), DType::f32));
    }
  }
}

TEST_F(ForcedProduct, BadArgumentsGetCublassStatus) {
  const std::vector<std::function<void(Product&)>> mistakes{
      [](Product& product) { product.n = -1; },
      [](Product& product) { product.k = 0; },
      [](Product& product) { product.a_operation = CUBLAS_OP_CONJG; },
      [](Product& product) { --product.arrays[0].leading; },
      [](Product& product) { --product.arrays[1].leading; },
      [](Product& product) { --product.arrays[2].leading; }};
  for (const auto& mistake : mistakes) {
    for (const Form form : {Form::plain, Form::strided, Form::ex_tables}) {
      Product product = Product{.form = form}.laid_out();
      mistake(product);
      expect_passed_on("to judge", product);
    }
  }
  for (const std::size_t index : {1, 2}) {
    for (const auto side : {&Stored::rows, &Stored::columns}) {
      Product mismatched = Product{.form = Form::lt}.laid_out();
      --(mismatched.arrays[index].*side);
      expect_passed_on("to judge", mismatched);
    }
  }
  cublasLtMatmulAlgo_t nonsense{};
  std::ranges::fill(nonsense.data, 0x1234567812345678);
  expect_passed_on("to judge", Product{.form = Form::lt}.laid_out(),
                   [&](Trial& trial) { trial.algorithm = &nonsense; });
}

TEST_F(ForcedProduct, AttributesThatAreNotFollowedStayWithCublas) {
  const DeviceReals two(DType::f32, {2});
  const auto with = [&](int name, auto value) {
    expect_passed_on("attribute", Product{.form = Form::lt}.laid_out(), [&](Trial& trial) {
      trial.change_descriptors = [&](void* operation, void*) {
        require("cublasLtMatmulDescSetAttribute", operation, name, &value, sizeof value);
      };
    });
  };
  with(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, two.data());
  with(CUBLASLT_MATMUL_DESC_TRANSC, CUBLAS_OP_T);
  with(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUDA_R_16F);
  with(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, std::int64_t{16});
  if (on_standin()) with(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE + 30, 1);
  expect_passed_on("no such epilogue",
                   Product{.form = Form::lt, .epilogue = CUBLASLT_EPILOGUE_RELU_AUX}.laid_out());
}

TEST_F(ForcedProduct, FollowsTheHandlesStream) {
  const auto own = independent_stream();
  for (const Form form : {Form::plain, Form::lt}) {
    Trial trial(Product{.form = form, .scalars = {1, 0, 1, 0}}.laid_out(), draws);
    trial.use(own.get());
    const DeviceReals expected = trial.new_c();
    trial.queue(Side::vendor, expected);
    const DeviceReals old = trial.new_c();
    const DeviceReals c(DType::f32, std::vector<double>(old.read().size()));
    const std::size_t count = old.read().size();
    delay(own.get());
    queue_copy(static_cast<float*>(c.data()), static_cast<float*>(old.data()), count, own.get());
    EXPECT_EQ(verdict_on([&] { trial.queue(Side::program, c); }), forced);
    EXPECT_TRUE(are_close(c.read(own.get()), expected.read(own.get()), DType::f32));
  }
}

TEST_F(ForcedProduct, AGraphKeepsItsOwnWorkspace) {
  Trial trial(deep(), draws);
  trial.use(stream.get());
  const DeviceReals expected = trial.new_c();
  trial.queue(Side::vendor, expected);
  const DeviceReals c = trial.new_c();
  const std::size_t free = free_device_bytes();
  std::function<void()> launch;
  EXPECT_EQ(
      verdict_on([&] { launch = stream.capture([&] { EXPECT_EQ(trial.queue(Side::program, c), 0); }); }),
      forced);
  EXPECT_LT(free_device_bytes(), free);
  const auto full = fill_gpu(0);
  launch();
  EXPECT_TRUE(are_close(c.read(stream.get()), expected.read(stream.get()), DType::f32));
}

TEST_F(ForcedProduct, AFullGpuSendsItToCublasUntilThereIsRoom) {
  Product product = deep();
  product.m += 1;
  Trial trial(product.laid_out(), draws);
  const DeviceReals expected = trial.new_c();
  trial.queue(Side::vendor, expected);
  const DeviceReals c = trial.new_c();
  auto full = fill_gpu(0);
  for (int count = 0; count < 2; ++count)
    EXPECT_THAT(verdict_on([&] { EXPECT_EQ(trial.queue(Side::program, c), 0); }),
                HasSubstr("lacks the memory"));
  EXPECT_TRUE(are_close(c.read(), expected.read(), DType::f32));
  full.reset();
  EXPECT_EQ(trial.compare(), forced);
}

TEST_F(ForcedProduct, TheProgramMayFillTheGpuStraightAfter) {
  Trial trial(deep(), draws);
  const DeviceReals c = trial.new_c();
  const DeviceReals expected = trial.new_c();
  trial.queue(Side::vendor, expected);
  const auto allocate = [](std::size_t bytes) {
    CUdeviceptr address = 0;
    const CUresult result = TILEFLY_FUNCTION(SharedLibrary("libcuda.so.1"), cuMemAlloc)(&address, bytes);
    if (result == CUDA_SUCCESS) CALL_DRIVER(cuMemFree, address);
    return result;
  };
  // This leaves our kernels loaded, and no workspace.
  trial.queue(Side::program, c);
  const auto nearly_full = fill_gpu(on_standin() ? 1 << 20 : 400 << 20);
  EXPECT_EQ(allocate(std::size_t{1} << 40), CUDA_ERROR_OUT_OF_MEMORY);
  const std::size_t all = free_device_bytes() - (on_standin() ? 0 : 32 << 20);
  for (const bool waits : {true, false}) {
    delay(nullptr);
    EXPECT_EQ(verdict_on([&] { trial.queue(Side::program, c); }), forced);
    if (waits) CALL_DRIVER(cuStreamSynchronize, nullptr);
    EXPECT_LT(free_device_bytes(), all);
    EXPECT_EQ(allocate(all), CUDA_SUCCESS);
    EXPECT_TRUE(are_close(c.read(), expected.read(), DType::f32));
  }
}

using AutomaticProduct = ForcedProduct;

TEST_F(AutomaticProduct, SmallOnesStayWithCublas) {
  for (const Form form : {Form::plain, Form::lt})
    expect_passed_on("it is small", Product{.form = form}.laid_out());
}

TEST_F(AutomaticProduct, StaysWithCublasWhereThereIsNothingToGain) {
  expect_passed_on("no gain", Product{.type = DType::f64, .m = 1024, .n = 1, .k = 512}.laid_out());
}

TEST_F(AutomaticProduct, ALargeOneIsTakenAtOnceAndNeverMoves) {
  if (on_standin()) GTEST_SKIP() << "it needs a GPU";
  for (const cublasLtEpilogue_t epilogue : {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS}) {
    Trial trial(Product{.form = Form::lt, .m = 2048, .n = 1500, .k = 1024, .epilogue = epilogue}.laid_out(),
                draws);
    EXPECT_EQ(trial.compare(), "Tilefly, because Tilefly expects to be faster");
    const DeviceReals first = trial.new_c();
    const DeviceReals last = trial.new_c();
    trial.queue(Side::program, first);
    for (int count = 0; count < 100; ++count) trial.queue(Side::program, last);
    EXPECT_TRUE(first.read() == last.read());
  }
}

}  // namespace
}  // namespace tilefly::test
