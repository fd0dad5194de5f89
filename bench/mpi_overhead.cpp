// Usage: mpirun -np 1 mpi_overhead cpu|gpu
// Times a plan of libtilefly-mpi on one rank beside the plain plan, with the same arrays.
#include <string_view>

#include "mpi_timing.hpp"

namespace tilefly::mpi_timing {
namespace {

void compare(const char* name, int rounds, const Plan& plan, tilefly_plan* plain,
             const std::vector<const void*>& inputs, void* out) {
  const auto finish = [](tilefly_status status) {
    check(status);
    check(tilefly_wait(nullptr));
  };
  const auto [through, direct] =
      race(rounds, {[&] { finish(tilefly_mpi_run(plan.get(), inputs.data(), &out, nullptr)); },
                    [&] { finish(tilefly_run(plain, inputs.data(), &out, nullptr)); }});
  std::printf("%s\t%.4g\t%.4g\t%+.1f%%\n", name, through, direct, 100 * (through / direct - 1));
  tilefly_plan_destroy(plain);
}

tilefly_options on_cpu_unless_on_device() {
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_CPU;
  return options;
}

void transform(const char* name, std::int64_t length, std::int32_t memory, int rounds) {
  const std::array shape{length, length, length};
  tilefly_mpi_box in;
  tilefly_mpi_box out;
  check(tilefly_mpi_propose_boxes(&in, &out, TILEFLY_C128, 3, shape.data(), memory, 0, 1));
  const Memory input = random_doubles(2 * length * length * length, memory, 0);
  const Memory output = random_doubles(2 * length * length * length, memory, 1);
  const tilefly_options options = on_cpu_unless_on_device();
  tilefly_plan* plain = nullptr;
  check(tilefly_plan_fft(&plain, &in.local, &out.local, TILEFLY_ALL_AXES, TILEFLY_NORM_NONE, &options));
  compare(name, rounds,
          plan_with(tilefly_mpi_plan_fft, &in, &out, TILEFLY_NORM_NONE, MPI_COMM_WORLD, &options), plain,
          {input.get()}, output.get());
}

void product(const char* name, std::int64_t length, std::int32_t memory, int rounds) {
  const tilefly_mpi_cyclic axis{length, 0, length, 0, 1, 0, 0};
  tilefly_mpi_matrix matrix{tilefly_transpose(tilefly_matrix(nullptr, TILEFLY_F64, length, length)), axis,
                            axis};
  matrix.local.memory = memory;
  const Memory a = random_doubles(length * length, memory, 0);
  const Memory b = random_doubles(length * length, memory, 1);
  const Memory c = random_doubles(length * length, memory, 2);
  const tilefly_options options = on_cpu_unless_on_device();
  tilefly_plan* plain = nullptr;
  check(tilefly_plan_gemm(&plain, nullptr, &matrix.local, &matrix.local, nullptr, &matrix.local, &options));
  compare(name, rounds, plan_with(tilefly_mpi_plan_gemm, &matrix, &matrix, &matrix, MPI_COMM_WORLD, &options),
          plain, {nullptr, a.get(), b.get(), nullptr}, c.get());
}

}  // namespace
}  // namespace tilefly::mpi_timing

int main(int count, char** words) {
  using namespace tilefly::mpi_timing;
  const std::string_view place = count == 2 ? words[1] : "";
  if (place != "cpu" && place != "gpu") {
    std::fputs("usage: mpirun -np 1 mpi_overhead cpu|gpu\n", stderr);
    return 2;
  }
  MPI_Init(&count, &words);
  const std::int32_t memory = place == "gpu" ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST;
  const int rounds = place == "gpu" ? 101 : 9;
  std::printf("problem on the %s\tone_rank_ms\tplain_ms\textra\n", words[1]);
  transform("fft c128 32x32x32", 32, memory, 1001);
  transform("fft c128 256x256x256", 256, memory, rounds);
  product("gemm f64 2048x2048x2048", 2048, memory, rounds);
  MPI_Finalize();
}
