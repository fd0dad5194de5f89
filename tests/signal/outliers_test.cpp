// An outlier reaches only the outputs whose sums contain it, under every solver. The reference is the
// definition, summed in long double.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <random>
#include <set>

#include "api/arrays.hpp"
#include "base/format.hpp"
#include "cli/harness/case.hpp"
#include "cli/harness/data.hpp"
#include "cli/harness/image.hpp"

namespace tilefly::test {
namespace {

using harness::Case;
using harness::Image;
using harness::Site;
using harness::Value;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double fill_value = 9.969209968386869e36;  // netCDF's.

/// What becomes of the sample at `place`, which goes from 0 to 1 through the signal.
struct Damage {
  const char* name;
  std::function<double(double sample, double place, double chance, bool is_double)> apply;
  double scale = 1;  ///< Of the other samples, in single precision.
  int planted = 0;   ///< If not 0, only so many samples are changed: the first, the last and random ones.

  [[nodiscard]] double scale_in(DType type) const { return is_double(type) ? std::pow(scale, 10) : scale; }
};

Damage planted(const char* name, int count, double in_single, double in_double, double scale = 1) {
  return {name, [=](double, double, double, bool is_double) { return is_double ? in_double : in_single; },
          scale, count};
}

const std::vector<Damage>& all_damage() {
  static const std::vector<Damage> all{
      planted("NaNs", 3, not_a_number, not_a_number),
      planted("infinities", 3, -infinity, infinity),
      planted("fill values", 3, fill_value, fill_value),
      planted("glitches", 3, -1e8, 1e17),
      planted("glitches in a faint signal", 3, 1e-12, 1e-180, 1e-20),
      planted("fill values among zeros", 3, 1e20, fill_value, 0),
      {"1% of NaN",
       [](double sample, double, double chance, bool) { return chance < 0.01 ? not_a_number : sample; }},
      {"a mask",
       [](double sample, double place, double, bool) { return place > 0.2 && place < 0.55 ? 1e20 : sample; }},
      {"a mask among zeros", [](double, double place, double, bool) { return place > 0.3 ? 1e20 : 0; }, 0},
      {"all kinds", [](double sample, double place, double chance, bool) {
         constexpr std::array kinds{1e12, not_a_number, -1e25, infinity, fill_value};
         return chance < 0.004 ? kinds.at(static_cast<std::size_t>(place * kinds.size())) : sample;
       }}};
  return all;
}

Image damaged_signal(const Call& call, const Damage& damage) {
  const tilefly_array& view = call.inputs[0];
  const DType real = real_of(type_of(view));
  std::set<std::int64_t> offsets;
  harness::for_each_offset(view, [&](std::int64_t offset) { offsets.insert(offset); });
  std::mt19937 random(7);
  std::set<std::size_t> chosen{0, offsets.size() - 1};
  for (int count = 2; count < damage.planted; ++count) chosen.insert(random() % offsets.size());

  Image image = harness::input_image(call, 0);
  std::size_t number = 0;
  for (const std::int64_t offset : offsets) {
    const int parts = parts_of(type_of(view));
    for (int part = 0; part < parts; ++part) {
      std::byte* const address = harness::element(image, view, offset) + part * size_of(real);
      double sample = damage.scale_in(real) * harness::load_real(real, address);
      const double chance = std::uniform_real_distribution<double>()(random);
      if (part == static_cast<int>(number) % parts && (damage.planted == 0 || chosen.contains(number)))
        sample = damage.apply(sample, static_cast<double>(number) / static_cast<double>(offsets.size()),
                              chance, is_double(real));
      harness::store_real(real, sample, address);
    }
    ++number;
  }
  return image;
}

struct Sum {
  std::int64_t offset = 0;  ///< In the output.
  Value value{};
  long double magnitudes = 0;
  long double least_sample = infinity;
  bool has_nan = false;
};

class Definition {
 public:
  Definition(const Call& call, Image signal)
      : call_(call),
        views_{harness::broadcast_input(call, 0), harness::broadcast_input(call, 1)},
        images_{std::move(signal), harness::input_image(call, 1)} {
    each_output(0, 0);
  }

  std::vector<Sum> sums;

 private:
  void each_output(int axis, std::int64_t offset) {
    if (axis == call_.output.rank) {
      sums.push_back({.offset = offset});
      add_terms(0, 0, 0);
      return;
    }
    for (index_[axis] = 0; index_[axis] < call_.output.shape[axis]; ++index_[axis])
      each_output(axis + 1, offset + index_[axis] * call_.output.stride[axis]);
  }

  Value read(std::size_t operand, std::int64_t offset) {
    const tilefly_array& view = views_[operand];
    const Value value = harness::load(type_of(view), harness::element(images_[operand], view, offset));
    const bool conjugates = ((view.flags & TILEFLY_CONJUGATE) != 0) !=
                            (operand == 1 && call_.as<ConvolutionParameters>().correlates);
    return conjugates ? conjugate(value) : value;
  }

  void add_terms(int axis, std::int64_t sample, std::int64_t tap) {
    const auto& [signal, filter] = views_;
    if (axis == signal.rank) {
      const Value value = read(0, sample);
      Sum& sum = sums.back();
      // Arithmetic on a long double that is not finite is very slow.
      sum.has_nan = sum.has_nan || std::isnan(value.re) || std::isnan(value.im);
      if (sum.has_nan) return;
      const Value factor = read(1, tap);
      sum.value =
          sum.value + (is_complex(type_of(call_.output)) ? value * factor : Value{value.re * factor.re});
      sum.least_sample = std::min(sum.least_sample, std::sqrt(squared_magnitude(value)));
      sum.magnitudes += std::sqrt(squared_magnitude(value) * squared_magnitude(factor));
      return;
    }
    if (!call_.transforms(axis)) {
      add_terms(axis + 1, sample + index_[axis] * signal.stride[axis],
                tap + index_[axis] * filter.stride[axis]);
      return;
    }
    const std::int64_t n = signal.shape[axis];
    const std::int64_t m = filter.shape[axis];
    std::int64_t start = 0;
    if (call_.as<ConvolutionParameters>().mode == TILEFLY_MODE_SAME) start = (m - 1) / 2;
    if (call_.as<ConvolutionParameters>().mode == TILEFLY_MODE_VALID) start = std::min(n, m) - 1;
    if (call_.as<ConvolutionParameters>().mode == TILEFLY_MODE_CIRCULAR &&
        call_.as<ConvolutionParameters>().correlates)
      start = m - 1;
    for (std::int64_t lag = 0; lag < m; ++lag) {
      std::int64_t place = index_[axis] + start - lag;
      if (call_.as<ConvolutionParameters>().mode == TILEFLY_MODE_CIRCULAR) place = (place + n) % n;
      if (place < 0 || place >= n) continue;
      add_terms(
          axis + 1, sample + place * signal.stride[axis],
          tap + (call_.as<ConvolutionParameters>().correlates ? m - 1 - lag : lag) * filter.stride[axis]);
    }
  }

  const Call& call_;
  std::array<tilefly_array, 2> views_;
  std::array<Image, 2> images_;
  std::array<std::int64_t, TILEFLY_MAX_RANK> index_{};
};

/// Each output may be off by the rounding of its own terms, and by what a transform of the other samples
/// adds.
testing::AssertionResult agrees(const Call& call, Image output, const std::vector<Sum>& sums, double scale) {
  const DType type = type_of(call.output);
  const long double roundoff = 32 * harness::unit_roundoff(real_of(type));
  const double gain = std::sqrt(static_cast<double>(harness::element_count(call.inputs[1])));
  for (const Sum& sum : sums) {
    const Value value = harness::load(type, harness::element(output, call.output, sum.offset));
    bool is_right = std::isnan(value.re) || std::isnan(value.im);
    if (!sum.has_nan && std::isfinite(sum.magnitudes)) {
      const long double others = gain * std::max<long double>(scale, sum.least_sample);
      is_right =
          std::sqrt(squared_magnitude(value + sum.value * -1.0L)) <= roundoff * (sum.magnitudes + others);
    } else if (!sum.has_nan && is_complex(type)) {
      is_right = !std::isfinite(value.re) || !std::isfinite(value.im);
    } else if (!sum.has_nan && !std::isnan(sum.value.re)) {
      is_right = value.re == sum.value.re;
    }
    if (!is_right) {
      return testing::AssertionFailure()
             << "at offset " << sum.offset << " it is " << value.re << ", " << value.im << ", not "
             << (sum.has_nan ? not_a_number : sum.value.re) << ", " << sum.value.im;
    }
  }
  return testing::AssertionSuccess();
}

Image output_of(const tilefly_plan& plan, const Call& call, const Image& samples) {
  const std::int32_t memory = call.output.memory;
  const harness::PlacedImage signal(samples, memory, 0);
  std::optional<harness::PlacedImage> filter;
  if (call.inputs.size() > 1) filter.emplace(harness::input_image(call, 1), memory, 0);
  const harness::PlacedImage out(harness::blank_image({call.output}, harness::output_filler), memory, 0);
  const std::array<const void*, 2> inputs{signal.data(), filter ? filter->data() : nullptr};
  void* const output = out.data();
  harness::check(tilefly_run(&plan, inputs.data(), &output, nullptr));
  return out.read_back();
}

class Outliers : public testing::TestWithParam<Site> {
 protected:
  void SetUp() override {
    if (GetParam() != Site::cpu) {
      SKIP_WITHOUT_GPU();
    }
  }

  /// The best candidate of each solver, or with `ways` the best whose variant has each of those words. The
  /// stand-in takes seconds to compile a kernel, so there only the solvers that have `solvers` in their
  /// names.
  static void check(const std::string& text, const std::string& solvers = {},
                    const std::vector<std::string>& ways = {""},
                    const std::vector<Damage>& damages = all_damage()) {
    const Case problem = Case(text).at(GetParam());
    std::vector<std::pair<std::string, harness::OwnedPlan>> plans;
    for (const OfferReport& offer : harness::offers_for(problem.call())) {
      if (GetParam() == Site::gpu && on_standin() && offer.solver.find(solvers) == std::string::npos)
        continue;
      for (const std::string& way : ways) {
        const auto found = std::ranges::find_if(offer.candidates, [&](const CandidateReport& candidate) {
          return candidate.variant.find(way) != std::string::npos;
        });
        if (found == offer.candidates.end()) continue;
        plans.emplace_back(offer.solver + " " + found->variant,
                           harness::make_plan(problem.with("solver", offer.solver).call(), found->variant));
      }
    }
    ASSERT_FALSE(plans.empty()) << text;

    const Call& call = problem.call();
    for (const Damage& damage : damages) {
      const Image image = damaged_signal(call, damage);
      const Definition definition(call, image);
      for (const auto& [name, plan] : plans) {
        EXPECT_TRUE(agrees(call, output_of(*plan, call, image), definition.sums,
                           damage.scale_in(type_of(call.output))))
            << problem.text() << " by " << name << ", with " << damage.name;
      }
    }
  }
};

TEST_P(Outliers, StayWithinTheirSumsAlongOneAxis) {
  check("convolve f32 6000 filter=101");
  check("correlate f64 2x1500 filter=2x40 mode=same fixed=no", "overlap-save");
  check("convolve c64 3x512 filter=33 mode=circular", "whole-array");
}

TEST_P(Outliers, StayWithinTheirSumsAlongSeveralAxes) {
  check("convolve f32 70x150 filter=5x7 axes=0,1 mode=same", "overlap-save");
  check("correlate f32 2x12x40 filter=12x9 axes=1,2 mode=circular", "segments");
  check("convolve f32 2x9x70 filter=4x70 axes=1,2 mode=circular", "segments");
  check("correlate c128 9x10x37 filter=2x3x4 axes=0,1,2 mode=circular", "segments");
}

TEST_P(Outliers, StayWithinTheirSumsInAnyLayout) {
  check("correlate f32 3x701 filter=3x17 filter_type=c64 signal_strides=1,-3 out_strides=-1,3", "segments");
  check("convolve c64 2x1x300 filter=1x3x9 filter_type=f32 mode=valid conjugate=signal", "segments");
  check("correlate f32 150x40 filter=45 axes=0", "segments");
  check("convolve f32 130x33 filter=23x2 axes=0,1 mode=circular", "segments");
  check("convolve f64 500x6 filter=21 axes=0 mode=circular fixed=no", "segments");
}

TEST_P(Outliers, StayWithinTheirSumsInASignalShorterThanItsFilter) {
  check("convolve f32 2x90 filter=700 fixed=no", "swapped");
  check("correlate f64 8x20 filter=12x40 filter_type=c128 axes=0,1 fixed=no", "swapped");
  check("convolve f32 90 filter=700", "segments");
}

TEST_P(Outliers, StayWithinTheirSumsInASmallWorkspace) {
  check("convolve f32 40x300 filter=20 max_device_bytes=40000 threads=3", "segments");
}

TEST_P(Outliers, IncludeTheLesserOnesInABurst) {
  const auto burst = [](double sample, double place, double, bool) {
    return place > 0.3 && place < 0.32 ? 1e12 * sample : sample;
  };
  check("convolve f32 6000 filter=101", {}, {""}, {{"a burst", burst}});
}

TEST_P(Outliers, StayWithinTheirSumsInAShortOrSparseSignal) {
  const auto glitch = [](double sample, double place, double, bool) { return place > 0.2 ? 1e12 : sample; };
  check("convolve f32 14 filter=700", "segments", {""}, {{"glitches in every group", glitch}});
  const auto sparse = [](double, double place, double, bool) {
    const long index = std::lround(place * 1000);
    return index == 500 ? 1e12 : (index % 64 == 20 ? 1 : 0);
  };
  check("convolve f32 1000 filter=20 mode=circular", "segments", {""}, {{"a glitch among impulses", sparse}});
}

/// Outputs beside outliers are free of their rounding errors. So those errors show that a passage went
/// through the transforms, and not through plain sums, which for a long filter take hundreds of times as
/// long.
TEST_P(Outliers, DoNotIncludeALoudPassageOverAFaintFloor) {
  const Case problem = Case("convolve f32 16000 filter=600 mode=circular").at(GetParam());
  const Call& call = problem.call();
  const auto gate = [](double sample, double place, double, bool) { return place < 0.5 ? sample : 1e-20; };
  Image output = output_of(*harness::make_plan(call), call, damaged_signal(call, {"a passage", gate}));
  long double largest = 0;
  for (std::int64_t index = 8600; index < 16000; ++index) {
    const Value value = harness::load(DType::f32, harness::element(output, call.output, index));
    largest = std::max(largest, std::abs(value.re));
  }
  EXPECT_GT(largest, 1e-12);
  EXPECT_LT(largest, 1e-4);
}

/// It would not, if two real rows or frames were packed into one complex transform.
TEST_P(Outliers, ANanStaysInItsRowOrItsFrames) {
  struct Reach {
    const char* text;
    std::int64_t begin;  ///< In the output.
    std::int64_t end;
  };
  const auto in_the_middle = [](double sample, double place, double, bool) {
    return place >= 0.5 && place < 0.51 ? not_a_number : sample;
  };
  for (const auto& [text, begin, end] :
       {Reach{"rfft f32 3x45", 23, 46}, Reach{"irfft f32 3x45", 45, 90}, Reach{"dct2 f32 3x30", 30, 60},
        Reach{"stft f32 512 frame=64 hop=32", 231, 297},
        Reach{"istft f32 512 frame=64 hop=32 window=boxcar", 224, 288}}) {
    const Case problem = Case(text).at(GetParam());
    const Call& call = problem.call();
    const Image image = damaged_signal(call, {"NaN", in_the_middle});
    for (const OfferReport& offer : harness::offers_for(call)) {
      if (offer.candidates.empty() || (offer.solver == "cufft" && on_standin())) continue;
      Image output = output_of(*harness::make_plan(problem.with("solver", offer.solver).call()), call, image);
      for (std::int64_t index = 0; index < harness::element_count(call.output); ++index) {
        const Value value = harness::load(type_of(call.output), harness::element(output, call.output, index));
        ASSERT_TRUE(!std::isnan(value.re + value.im) || (index >= begin && index < end))
            << text << " by " << offer.solver << ", at " << index;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Outliers, testing::Values(Site::cpu, Site::gpu, Site::staged),
                         [](const auto& site) { return std::string(name_of(site.param)); });

/// The definition takes seconds for each of these.
using LargeOutliers = Outliers;

TEST_P(LargeOutliers, StayWithinTheirSumsInSegmentsThatFitNoBlock) {
  const std::vector<std::string> ways{"", "joined", "cluster", " | "};
  check("convolve c64 2x65536 filter=40 mode=circular", "whole-array", ways);
  check("convolve f32 300x400 filter=7x9 axes=0,1 fixed=no threads=3", "whole-array", ways);
  check("convolve f64 40x48x50 filter=3x3x5 axes=0,1,2 mode=same threads=3", "whole-array", ways);
}

TEST_P(LargeOutliers, StayWithinLongSums) {
  const std::vector<Damage>& all = all_damage();
  check("convolve f32 20000 filter=4200 mode=same threads=3", "whole-array", {""},
        {all[0], all[2], all[3], all[7]});
}

/// Unlike a loud passage, which is no outlier.
TEST_P(LargeOutliers, IncludeAMaskOfOrdinaryMagnitudeUnderALongFilter) {
  const auto mask = [](double sample, double place, double, bool) {
    return place > 0.2 && place < 0.55 ? -9999 : sample;
  };
  check("convolve f32 16000 filter=600 mode=same", "whole-array", {""}, {{"a mask of -9999", mask, 0.01}});
}

INSTANTIATE_TEST_SUITE_P(, LargeOutliers, testing::Values(Site::cpu, Site::gpu, Site::staged),
                         [](const auto& site) { return std::string(name_of(site.param)); });

}  // namespace
}  // namespace tilefly::test
