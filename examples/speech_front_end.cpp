// The front end of a speech recogniser: pre-emphasis as the sound arrives, a power spectrogram of 25 ms
// frames every 10 ms, and a product with a mel matrix.
//   c++ -std=c++17 speech_front_end.cpp $(pkg-config --cflags --libs tilefly)
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <tilefly/tilefly.hpp>
#include <vector>

namespace {

using tilefly::view;

constexpr int sample_rate = 16000;
constexpr int samples = sample_rate;
constexpr int frame = 400;
constexpr int hop = 160;
constexpr int frames = (samples - frame) / hop + 1;
constexpr std::int64_t bins = frame / 2 + 1;
constexpr std::int64_t bands = 40;

/// Evenly spaced in mels. Bands -1 and `bands` are the two ends of the spectrum.
double centre_of(int band) {
  return 700 * (std::pow(1 + sample_rate / 1400.0, (band + 1.0) / (bands + 1)) - 1);
}

/// Bins by bands. Each band is a triangle between its neighbours' centres.
std::vector<float> mel_matrix() {
  std::vector<float> weights;
  for (int bin = 0; bin < bins; ++bin) {
    const double hertz = 1.0 * bin * sample_rate / frame;
    for (int band = 0; band < bands; ++band) {
      const double foot = centre_of(hertz < centre_of(band) ? band - 1 : band + 1);
      weights.push_back(static_cast<float>(std::max((hertz - foot) / (centre_of(band) - foot), 0.0)));
    }
  }
  return weights;
}

double turns(double count) { return 2 * std::acos(-1.0) * count; }

std::vector<float> emphasised(const std::vector<float>& sound) {
  constexpr int chunk = 1024;
  std::vector<float> signal(sound.size());
  const std::vector<float> taps{1, -0.97F};
  tilefly::StreamingFilter filter(view(sound, {chunk}), view(taps), view(signal, {chunk}));
  for (int start = 0; start < samples; start += chunk) {
    const int length = std::min(chunk, samples - start);
    filter.apply(tilefly::View(&sound[start], {length}), tilefly::View(&signal[start], {length}));
  }
  return signal;
}

std::vector<float> mel_spectrogram(const std::vector<float>& signal) {
  std::vector<double> window(frame);
  for (int index = 0; index < frame; ++index) window[index] = (1 - std::cos(turns(1.0 * index / frame))) / 2;
  const std::vector<float> mel = mel_matrix();

  std::vector<float> power(frames * bins);
  std::vector<float> energies(frames * bands);
  tilefly::stft(view(signal), view(window), view(power, {frames, bins}), {hop}, tilefly::Spectrum::power);
  tilefly::matmul(view(power, {frames, bins}), view(mel, {bins, bands}), view(energies, {frames, bands}));
  return energies;
}

}  // namespace

int main() try {
  // A tone at the centre of one band, and then at that of another.
  constexpr int first_band = 10;
  constexpr int last_band = 30;
  std::vector<float> sound(samples);
  for (int index = 0; index < samples; ++index) {
    const double hertz = centre_of(index < samples / 2 ? first_band : last_band);
    sound[index] = static_cast<float>(std::sin(turns(hertz * index / sample_rate)));
  }

  const std::vector<float> energies = mel_spectrogram(emphasised(sound));
  const auto loudest_band = [&](int index) {
    const auto row = energies.begin() + index * bands;
    return static_cast<int>(std::max_element(row, row + bands) - row);
  };
  std::printf("Frame 0 is loudest in band %d, and frame %d in band %d.\n", loudest_band(0), frames - 1,
              loudest_band(frames - 1));
  if (loudest_band(0) != first_band || loudest_band(frames - 1) != last_band) {
    throw std::runtime_error("But the tones were in other bands.");
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
