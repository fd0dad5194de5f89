// Compares frames of a signal by their cosine spectra: a planned transform and a product, on a GPU if there
// is one.
//   c++ -std=c++17 similar_frames.cpp $(pkg-config --cflags --libs tilefly)
#include <cmath>
#include <cstdio>
#include <tilefly/tilefly.hpp>
#include <vector>

namespace {

constexpr int frames = 4;
constexpr int length = 64;

std::vector<float> similarities(const std::vector<float>& signal, tilefly::Memory memory) {
  using tilefly::Kind;
  using tilefly::view;

  tilefly::Buffer<float> spectra(signal.size(), memory);
  tilefly::copy(view(signal), view(spectra));

  const auto rows = view(spectra, {frames, length});
  const auto plan = tilefly::plan_r2r(rows, rows, {Kind::none, Kind::dct2}, tilefly::Norm::ortho);
  plan.run(spectra.data(), spectra.data());

  tilefly::Buffer<float> products(frames * frames, memory);
  tilefly::matmul(rows, rows.transposed(), view(products, {frames, frames}));

  std::vector<float> result(products.size());
  tilefly::copy(view(products), view(result));
  return result;
}

std::vector<float> similarities(const std::vector<float>& signal) {
  try {
    return similarities(signal, tilefly::Memory::device);
  } catch (const tilefly::Error& error) {
    if (error.status() != TILEFLY_NO_GPU) throw;
    return similarities(signal, tilefly::Memory::host);
  }
}

}  // namespace

int main() try {
  // Even frames hold one tone and odd frames another, each with unit energy.
  std::vector<float> signal;
  for (int index = 0; index < frames * length; ++index) {
    const int cycles = index / length % 2 == 0 ? 3 : 5;
    const double angle = 2 * std::acos(-1.0) * cycles * index / length;
    signal.push_back(static_cast<float>(std::sqrt(2.0 / length) * std::sin(angle)));
  }
  const std::vector<float> result = similarities(signal);
  std::printf("Frame 0 against each frame:");
  for (std::size_t frame = 0; frame < frames; ++frame) std::printf(" %.3f", std::abs(double{result[frame]}));
  std::printf("\n");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
