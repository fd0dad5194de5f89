// Past 2^31 elements on one rank, and past 2^31 bytes in one message. Each case takes up to 9 GB of the host.
#include <numbers>

#include "mpi/plan.hpp"
#include "mpi/support.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

/// Zeros on the host, which take no memory until they are written, and their twin where the test computes.
template <class Value>
class Mirrored {
 public:
  Mirrored(std::int64_t count, std::int32_t memory)
      : floats_(count * std::int64_t{sizeof(Value)} / std::int64_t{sizeof(float)}),
        host_(static_cast<Value*>(std::calloc(static_cast<std::size_t>(count), sizeof(Value))), std::free) {
    if (memory == TILEFLY_MEMORY_HOST) return;
    void* twin = nullptr;
    EXPECT_EQ(tilefly_malloc(&twin, static_cast<std::size_t>(count) * sizeof(Value), memory, nullptr),
              TILEFLY_OK);
    twin_.reset(twin);
  }

  Value& operator[](std::int64_t index) { return host_.get()[index]; }

  void* upload() {
    if (twin_) copy(host_.get(), twin_.get());
    return twin_ ? twin_.get() : host_.get();
  }

  void download() {
    if (twin_) copy(twin_.get(), host_.get());
  }

 private:
  void copy(const void* from, void* to) const {
    copy_floats(from, to, static_cast<std::size_t>(floats_) * sizeof(float));
  }

  std::int64_t floats_;
  std::unique_ptr<Value, void (*)(void*)> host_;
  std::unique_ptr<void, decltype(&tilefly_free)> twin_{nullptr, tilefly_free};
};

class LargeArrays : public OnRanks {
 protected:
  void SetUp() override {
    OnRanks::SetUp();
    if (rank_count() != 2) GTEST_SKIP() << "two ranks show it";
    if (on_device() && on_standin()) GTEST_SKIP() << "the stand-in would take hours";
  }

  /// The first rank has all but the last few.
  static mpi::Interval own_of(std::int64_t length, std::int64_t few) {
    return own_rank() == 0 ? mpi::Interval{.end = length - few} : mpi::Interval{length - few, length};
  }
};

/// exp(-2 pi i jk/n) for each k.
Values wave(std::int64_t j, std::int64_t n) {
  Values values;
  for (std::int64_t k = 0; k < n; ++k) {
    values.push_back(
        std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(j * k % n) / static_cast<double>(n)));
  }
  return values;
}

// The signal is a spike on each rank, the first one's past its element 2^31. So the spectrum is two plane
// waves.
TEST_P(LargeArrays, AreTransformedPast2To31Elements) {
  constexpr std::int64_t rows = 32928;
  constexpr std::int64_t length = 65536;
  constexpr std::int64_t bins = length / 2 + 1;
  constexpr std::array<std::array<std::int64_t, 2>, 2> spikes{{{32801, 12345}, {rows - 3, 777}}};
  const mpi::Interval own_rows = own_of(rows, 5);
  const mpi::Interval own_bins = own_of(bins, 100);
  Mirrored<float> signal(own_rows.length() * length, GetParam());
  Mirrored<std::complex<float>> spectrum(rows * own_bins.length(), GetParam());
  const auto [spike_row, spike_column] = spikes.at(static_cast<std::size_t>(own_rank()));
  signal[(spike_row - own_rows.begin) * length + spike_column] = 1;

  const tilefly_mpi_box in{.local = tilefly_matrix(signal.upload(), TILEFLY_F32, own_rows.length(), length),
                           .whole = {rows, length},
                           .start = {own_rows.begin, 0}};
  const tilefly_mpi_box out{.local = tilefly_matrix(spectrum.upload(), TILEFLY_C64, rows, own_bins.length()),
                            .whole = {rows, bins},
                            .start = {0, own_bins.begin}};
  tilefly_mpi_plan* made = nullptr;
  EXPECT_EQ(tilefly_mpi_plan_fft(&made, &in, &out, TILEFLY_NORM_NONE, MPI_COMM_WORLD, nullptr), TILEFLY_OK)
      << tilefly_last_error();
  const Plan plan(made, tilefly_mpi_plan_destroy);
  EXPECT_EQ(tilefly_mpi_run(made, &in.local.data, &out.local.data, nullptr), TILEFLY_OK)
      << tilefly_last_error();
  spectrum.download();

  const std::array down{wave(spikes[0][0], rows), wave(spikes[1][0], rows)};
  const std::array across{wave(spikes[0][1], length), wave(spikes[1][1], length)};
  std::int64_t wrong = 0;
  std::int64_t index = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (auto bin = static_cast<std::size_t>(own_bins.begin); std::cmp_less(bin, own_bins.end); ++bin) {
      const std::complex<double> expected = down[0][row] * across[0][bin] + down[1][row] * across[1][bin];
      wrong += std::norm(std::complex<double>(spectrum[index++]) - expected) < 1e-10 ? 0 : 1;
    }
  }
  EXPECT_EQ(wrong, 0) << tilefly_mpi_plan_describe(made);
}

// An outer product, in which the second rank has the last few columns of b and c, and all of a.
TEST_P(LargeArrays, AreMultipliedPast2To31Elements) {
  constexpr std::int64_t length = 46400;
  constexpr std::int64_t block = length - 50;
  const mpi::Interval own = own_of(length, length - block);
  const auto factor = [](std::int64_t index, int period) { return static_cast<float>(1 + index % period); };
  Mirrored<float> column(length, GetParam());
  Mirrored<float> row(own.length(), GetParam());
  Mirrored<float> product(length * own.length(), GetParam());
  for (std::int64_t index = 0; index < length; ++index)
    column[index] = own_rank() == 1 ? factor(index, 251) : NAN;
  for (std::int64_t index = 0; index < own.length(); ++index) row[index] = factor(own.begin + index, 241);

  const tilefly_mpi_cyclic all_rows{length, 0, block, 0, 1, 0, 0};
  const tilefly_mpi_cyclic columns{length, 0, block, 0, 2, own_rank(), 0};
  const tilefly_mpi_matrix a{
      tilefly_matrix(column.upload(), TILEFLY_F32, length, 1), all_rows, {1, 0, 1, 1, 2, own_rank(), 0}};
  const tilefly_mpi_matrix b{
      tilefly_matrix(row.upload(), TILEFLY_F32, 1, own.length()), {1, 0, 1, 0, 1, 0, 0}, columns};
  const tilefly_mpi_matrix c{tilefly_matrix(product.upload(), TILEFLY_F32, length, own.length()), all_rows,
                             columns};
  tilefly_mpi_plan* made = nullptr;
  EXPECT_EQ(tilefly_mpi_plan_gemm(&made, &a, &b, &c, MPI_COMM_WORLD, nullptr), TILEFLY_OK)
      << tilefly_last_error();
  const Plan plan(made, tilefly_mpi_plan_destroy);
  const std::array<const void*, 4> inputs{nullptr, a.local.data, b.local.data, nullptr};
  EXPECT_EQ(tilefly_mpi_run(made, inputs.data(), &c.local.data, nullptr), TILEFLY_OK) << tilefly_last_error();
  product.download();

  std::int64_t wrong = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    for (std::int64_t j = 0; j < own.length(); ++j)
      wrong += product[i * own.length() + j] == factor(i, 251) * row[j] ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0) << tilefly_mpi_plan_describe(made);
}

// Chunks keep a plan's messages smaller than this, unless a single line or plane is so large.
TEST_P(LargeArrays, GoInMessagesOfMoreThan2To31Bytes) {
  if (on_device()) GTEST_SKIP() << "the call is the same for any memory";
  constexpr std::int64_t bytes = (std::int64_t{1} << 31) + 4096 + 8;
  std::vector<std::uint64_t> words(bytes / 8 + 1);
  const auto word_at = [](std::size_t index) { return index * 0x9e3779b97f4a7c15; };
  for (std::size_t index = 0; own_rank() == 0 && index < words.size(); ++index) words[index] = word_at(index);
  mpi::AllToAll call;
  (own_rank() == 0 ? call.sent : call.received).messages = {
      {.peer = 1 - own_rank(), .offset = 8, .bytes = bytes}};
  const mpi::Schedule schedule{.steps = {call}, .requests = 1};
  const mpi::Groups groups;
  mpi::Collectives collectives(*mpi::Team::of(MPI_COMM_WORLD), schedule, groups, {});
  auto* const data = reinterpret_cast<std::byte*>(words.data());
  collectives.start(std::get<mpi::AllToAll>(schedule.steps[0]), data, data);
  collectives.wait({});
  std::int64_t wrong = 0;
  for (std::size_t index = 0; index < words.size(); ++index) wrong += words[index] == word_at(index) ? 0 : 1;
  EXPECT_EQ(wrong, 0);
}

TILEFLY_ON_HOST_AND_DEVICE(LargeArrays);

}  // namespace
}  // namespace tilefly::test
