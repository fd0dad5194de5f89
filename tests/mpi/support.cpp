#include "mpi/support.hpp"

#include <dlfcn.h>

#include <cstring>
#include <ctime>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "api/private/common.hpp"
#include "api/private/mpi.hpp"
#include "base/format.hpp"
#include "mpi/library.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

constexpr std::int64_t guard_bytes = 256;

DType type_of(const tilefly_array& array) { return static_cast<DType>(array.dtype); }

void for_each_element(const tilefly_array& array,
                      const std::function<void(const Shape&, std::int64_t)>& visit) {
  const std::int64_t depth = array.rank == 3 ? array.shape[2] : 1;
  for (std::int64_t flat = 0; flat < array.shape[0] * array.shape[1] * depth; ++flat) {
    const Shape at{flat / depth / array.shape[1], flat / depth % array.shape[1], flat % depth};
    visit(at, in_bytes(at[0] * array.stride[0] + at[1] * array.stride[1] + at[2] * array.stride[2],
                       type_of(array)));
  }
}

int size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

/// Without a `request`, the call blocks.
void note_start(const void* sent, const void* received, std::span<const int> counts,
                const MPI_Request* request) {
  Wiretap& seen = wiretap();
  int device_buffers = 0;
  for (const void* buffer : {sent, received})
    device_buffers += tilefly_private_device_of(buffer) >= 0 ? 1 : 0;
  seen.device_buffers += device_buffers;
  seen.largest_count = std::max<std::int64_t>(seen.largest_count, std::ranges::max(counts));
  if (request == nullptr) {
    ++seen.blocking_calls;
    seen.runs_during_exchanges += std::exchange(seen.queued_runs, 0);
    return;
  }
  EXPECT_EQ(device_buffers, 0) << "Open MPI's non-blocking collectives do not take device memory";
  ++seen.unawaited;
  seen.starts_with_queued_work += seen.has_queued_work ? 1 : 0;
}

void note_arrival(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  wiretap().received.bytes += count * size;
  wiretap().received.messages += count > 0 ? 1 : 0;
}

/// `types` has one for each rank if the call `is_far`.
void note_all_to_all(const void* sent, const void* received, const int* counts, const MPI_Datatype* types,
                     bool is_far, MPI_Comm communicator, const MPI_Request* request) {
  ++wiretap().all_to_alls;
  wiretap().far_all_to_alls += is_far ? 1 : 0;
  const int peers = size_of(communicator);
  note_start(sent, received, {counts, static_cast<std::size_t>(peers)}, request);
  for (int peer = 0; peer < peers; ++peer) note_arrival(counts[peer], types[is_far ? peer : 0]);
}

void note_broadcast(const void* data, int count, MPI_Datatype type, int root, MPI_Comm communicator,
                    const MPI_Request* request) {
  ++wiretap().broadcasts;
  note_start(data, nullptr, {&count, 1}, request);
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  if (rank != root) note_arrival(count, type);
}

int query_as_mpich(int gpu_type, int* is_supported) {
  *is_supported = gpu_type == 0 && wiretap().claims_cuda_support ? 1 : 0;
  return MPI_SUCCESS;
}

/// Ranks but the first print only what fails.
struct FailurePrinter : testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cout << "On rank " << own_rank() << ": " << result << std::flush;
  }
};

/// Whether a plan, with communicators of its own, then refuses to run and can still be destroyed.
bool ends_mpi_before_a_plan() {
  const tilefly_mpi_matrix empty{.local = tilefly_matrix(nullptr, TILEFLY_F32, 0, 0),
                                 .rows = {0, 0, 1, 0, 1, 0, 0},
                                 .columns = {0, 0, 1, 0, rank_count(), own_rank(), 0}};
  tilefly_mpi_plan* made = nullptr;
  tilefly_mpi_plan_gemm(&made, &empty, &empty, &empty, MPI_COMM_WORLD, nullptr);
  const Plan plan(made, tilefly_mpi_plan_destroy);
  MPI_Finalize();
  const std::array<void*, 4> pointers{};
  return tilefly_mpi_run(made, pointers.data(), pointers.data(), nullptr) == TILEFLY_INVALID &&
         std::strstr(tilefly_last_error(), "MPI has ended") != nullptr;
}

}  // namespace

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

std::string case_name(const testing::TestParamInfo<std::int32_t>& info) {
  return format("{}_{}_ranks", info.param == TILEFLY_MEMORY_HOST ? "host" : "device", rank_count());
}

void OnRanks::SetUp() {
  wiretap() = {};
  if (on_device() && test_gpu() == TestGpu::none) GTEST_SKIP() << "there is no GPU";
}

void OnRanks::TearDown() {
  int has_failed = HasFailure() ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  EXPECT_EQ(has_failed, 0) << "some rank has failed";
}

Values OnRanks::draw_values(std::int64_t count, std::int32_t dtype) {
  Values values(static_cast<std::size_t>(count));
  const auto part = [this] { return static_cast<double>(draw(-1024, 1024)) / 1024; };
  for (std::complex<double>& value : values)
    value = {part(), is_complex(static_cast<DType>(dtype)) ? part() : 0};
  return values;
}

mpi::Limits OnRanks::draw_limits() {
  mpi::Limits limits;
  if (!one_in(4)) limits.chunk_bytes = draw(100, 1500);
  if (one_in(3)) limits.most_call_bytes = draw(30, 200);
  return limits;
}

tilefly_array OnRanks::draw_layout(std::int32_t dtype, int axes, const Shape& shape) {
  tilefly_array layout = tilefly_dense(nullptr, dtype, axes, shape.data());
  std::mt19937_64 own(random() + static_cast<std::uint64_t>(own_rank()));
  if (one_in(3)) return layout;
  std::vector<std::size_t> order(static_cast<std::size_t>(axes));
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), own);
  std::int64_t stride = own() % 8 == 0 ? 2 : 1;
  for (const std::size_t axis : order) {
    layout.stride[axis] = own() % 8 == 0 ? -stride : stride;
    stride *= shape[axis] + (own() % 3 == 0 ? 1 : 0);
  }
  return layout;
}

Stored::Stored(tilefly_array layout, std::int32_t memory, const tilefly_array* other) : view(layout) {
  std::int64_t end = 0;
  for (const tilefly_array& array : {layout, other != nullptr ? *other : layout}) {
    for_each_element(array, [&](const Shape&, std::int64_t offset) {
      origin_ = std::max(origin_, -offset);
      end = std::max(end, offset);
    });
  }
  origin_ += guard_bytes;
  image_.assign(static_cast<std::size_t>(origin_ + end + guard_bytes), std::byte{0xff});
  void* data = nullptr;
  EXPECT_EQ(tilefly_malloc(&data, image_.size(), memory, nullptr), TILEFLY_OK) << tilefly_last_error();
  memory_.reset(data);
  copy_floats(image_.data(), data, image_.size());
  view.data = static_cast<std::byte*>(data) + origin_;
}

void Stored::fill(const ValueAt& value_at) {
  for_each_element(view, [&](const Shape& at, std::int64_t offset) {
    const std::complex<double> wide = value_at(at);
    const std::complex<float> single(wide);
    std::memcpy(image_.data() + origin_ + offset,
                is_double(type_of(view)) ? static_cast<const void*>(&wide) : &single, size_of(type_of(view)));
  });
  copy_floats(image_.data(), memory_.get(), image_.size());
}

std::vector<std::byte> Stored::download() const {
  std::vector<std::byte> bytes(image_.size());
  copy_floats(memory_.get(), bytes.data(), bytes.size());
  return bytes;
}

double Stored::error(const tilefly_array& layout, const ValueAt& expected) const {
  const std::vector<std::byte> bytes = download();
  double largest = 0;
  for_each_element(layout, [&](const Shape& at, std::int64_t offset) {
    std::complex<double> wide;
    std::complex<float> single;
    std::memcpy(is_double(type_of(layout)) ? static_cast<void*>(&wide) : &single,
                bytes.data() + origin_ + offset, size_of(type_of(layout)));
    const double difference = std::abs(wide + std::complex<double>(single) - expected(at));
    largest =
        std::max(largest, std::isnan(difference) ? std::numeric_limits<double>::infinity() : difference);
  });
  return largest;
}

bool Stored::is_intact(const tilefly_array* written) const {
  std::vector<std::byte> bytes = download();
  if (written != nullptr) {
    for_each_element(*written, [&](const Shape&, std::int64_t offset) {
      std::memcpy(bytes.data() + origin_ + offset, image_.data() + origin_ + offset,
                  size_of(type_of(*written)));
    });
  }
  return bytes == image_;
}

mpi::Boxes grid_of_boxes(const Shape& shape, const Shape& counts) {
  mpi::Boxes boxes;
  for (std::int64_t rank = 0; rank < counts[0] * counts[1] * counts[2]; ++rank) {
    const mpi::Box slab = part_of(mpi::box_of(shape), 0, rank / counts[2] / counts[1], counts[0]);
    boxes.push_back(
        part_of(part_of(slab, 1, rank / counts[2] % counts[1], counts[1]), 2, rank % counts[2], counts[2]));
  }
  return boxes;
}

void copy_floats(const void* from, void* to, std::size_t bytes) {
  const auto count = static_cast<std::int64_t>(bytes / sizeof(float));
  const tilefly_array source = tilefly_vector(from, TILEFLY_F32, count);
  const tilefly_array target = tilefly_vector(to, TILEFLY_F32, count);
  EXPECT_EQ(tilefly_copy(&source, &target, nullptr), TILEFLY_OK) << tilefly_last_error();
}

double tolerance(std::int32_t dtype) { return is_double(static_cast<DType>(dtype)) ? 1e-14 : 5e-6; }

void expect_shared_failure(tilefly_status status, tilefly_status expected, std::string_view words) {
  // Without the function's name, since ranks may be in different ones.
  const std::string message = std::strchr((tilefly_last_error() + std::string(" ")).c_str(), ' ');
  std::string first = message;
  first.resize(4096);
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  EXPECT_EQ(status, expected) << message;
  EXPECT_STREQ(message.c_str(), first.c_str());
  EXPECT_NE(message.find(words), std::string::npos) << message << " lacks " << words;
}

Wiretap& wiretap() {
  static Wiretap seen;
  return seen;
}

void expect_stream_was_awaited() {
  EXPECT_EQ(wiretap().starts_with_queued_work, 0);
  // One rank has the plain plan, which only queues work.
  EXPECT_FALSE(wiretap().has_queued_work && rank_count() > 1);
}

}  // namespace tilefly::test

using namespace tilefly::test;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int MPI_Ialltoallv(const void* sent, const int* sent_counts, const int* sent_offsets, MPI_Datatype sent_type,
                   void* received, const int* counts, const int* offsets, MPI_Datatype type,
                   MPI_Comm communicator, MPI_Request* request) {
  note_all_to_all(sent, received, counts, &type, false, communicator, request);
  return PMPI_Ialltoallv(sent, sent_counts, sent_offsets, sent_type, received, counts, offsets, type,
                         communicator, request);
}

int MPI_Ialltoallw(const void* sent, const int* sent_counts, const int* sent_offsets,
                   const MPI_Datatype* sent_types, void* received, const int* counts, const int* offsets,
                   const MPI_Datatype* types, MPI_Comm communicator, MPI_Request* request) {
  note_all_to_all(sent, received, counts, types, true, communicator, request);
  return PMPI_Ialltoallw(sent, sent_counts, sent_offsets, sent_types, received, counts, offsets, types,
                         communicator, request);
}

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm communicator,
               MPI_Request* request) {
  note_broadcast(data, count, type, root, communicator, request);
  return PMPI_Ibcast(data, count, type, root, communicator, request);
}

int MPI_Alltoallv(const void* sent, const int* sent_counts, const int* sent_offsets, MPI_Datatype sent_type,
                  void* received, const int* counts, const int* offsets, MPI_Datatype type,
                  MPI_Comm communicator) {
  note_all_to_all(sent, received, counts, &type, false, communicator, nullptr);
  return PMPI_Alltoallv(sent, sent_counts, sent_offsets, sent_type, received, counts, offsets, type,
                        communicator);
}

int MPI_Alltoallw(const void* sent, const int* sent_counts, const int* sent_offsets,
                  const MPI_Datatype* sent_types, void* received, const int* counts, const int* offsets,
                  const MPI_Datatype* types, MPI_Comm communicator) {
  note_all_to_all(sent, received, counts, types, true, communicator, nullptr);
  return PMPI_Alltoallw(sent, sent_counts, sent_offsets, sent_types, received, counts, offsets, types,
                        communicator);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm communicator) {
  // The only other bytes that the library broadcasts are a failure's.
  const bool is_panel = type == MPI_BYTE && count != sizeof(tilefly::mpi::Failure);
  if (is_panel) note_broadcast(data, count, type, root, communicator, nullptr);
  return PMPI_Bcast(data, count, type, root, communicator);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  --wiretap().unawaited;
  return PMPI_Wait(request, status);
}

int MPIX_Query_cuda_support() {
  EXPECT_FALSE(wiretap().is_mpich_3) << "MPICH 3 would have failed an assertion";
  const auto real = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "MPIX_Query_cuda_support"));
  return wiretap().claims_cuda_support || (real != nullptr && real() == 1) ? 1 : 0;
}

// Open MPI calls this while it waits. With more ranks than cores, yielding would spend most of the tests'
// time.
int sched_yield() noexcept {
  constexpr timespec nap{.tv_sec = 0, .tv_nsec = 100'000};
  return nanosleep(&nap, nullptr);
}

// The linker's --wrap sends the library's calls here.
void* __real_dlsym(void*, const char*);
void* __wrap_dlsym(void* library, const char* name) {
  if (std::string_view(name) == "opal_cuda_support" && wiretap().claims_cuda_support)
    return &wiretap().has_cuda_switched_on;
  if (std::string_view(name) == "MPIX_GPU_query_support" && wiretap().is_mpich_3)
    return reinterpret_cast<void*>(query_as_mpich);
  return __real_dlsym(library, name);
}

const char* __real_tilefly_version();
const char* __wrap_tilefly_version() {
  return wiretap().claimed_release != nullptr ? wiretap().claimed_release : __real_tilefly_version();
}

tilefly_status __real_tilefly_run(const tilefly_plan*, const void* const*, void* const*,
                                  const tilefly_launch*);
tilefly_status __wrap_tilefly_run(const tilefly_plan* plan, const void* const* inputs, void* const* outputs,
                                  const tilefly_launch* launch) {
  Wiretap& seen = wiretap();
  if (seen.local_runs++ == seen.failing_run)
    return tilefly_private_fail("tilefly_run", TILEFLY_DEVICE_ERROR, "a planted fault");
  const bool computes =
      std::string_view(tilefly_plan_describe(plan)).find(": copy ") == std::string_view::npos;
  seen.runs_during_exchanges += computes && seen.unawaited > 0 ? 1 : 0;
  if (tilefly_private_device_of(outputs[0]) >= 0) {
    seen.has_queued_work = true;
    seen.queued_runs += computes ? 1 : 0;
  }
  return __real_tilefly_run(plan, inputs, outputs, launch);
}

tilefly_status __real_tilefly_private_queue_copy(void*, const void*, std::size_t, const tilefly_options*);
tilefly_status __wrap_tilefly_private_queue_copy(void* to, const void* from, std::size_t bytes,
                                                 const tilefly_options* options) {
  wiretap().has_queued_work = true;
  return __real_tilefly_private_queue_copy(to, from, bytes, options);
}

tilefly_status __real_tilefly_wait(const tilefly_options*);
tilefly_status __wrap_tilefly_wait(const tilefly_options* options) {
  wiretap().has_queued_work = false;
  wiretap().queued_runs = 0;
  return __real_tilefly_wait(options);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  testing::InitGoogleTest(&count, arguments);
  if (own_rank() != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter);
  }
  const int status = RUN_ALL_TESTS();
  const bool is_safe = ends_mpi_before_a_plan();
  if (!is_safe) std::cout << "A plan did not outlive MPI: " << tilefly_last_error() << '\n';
  return is_safe ? status : 1;
}
