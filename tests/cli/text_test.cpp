// Problem text: what is written can be read back, and what is wrong is explained.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "api/operations/operations.hpp"
#include "base/error.hpp"
#include "cli/harness/generated_cases.hpp"
#include "problem/call_forms.hpp"
#include "problem/text_call.hpp"

namespace tilefly {
namespace {

Problem problem_in(const std::string& text) {
  const Call call = parse_call(text);
  Problem problem = api::problem_of(call).value();
  if (auto* product = std::get_if<GemmProblem>(&problem)) {
    product->alpha.on_device = call.inputs[api::alpha_index].memory == TILEFLY_MEMORY_DEVICE;
    product->beta.on_device = call.inputs[api::beta_index].memory == TILEFLY_MEMORY_DEVICE;
  }
  return problem;
}

TEST(ProblemText, ALoggedLineIsReadAsTheSameProblem) {
  // Tiny problems have the lengths of 1 and 2 that make most special cases.
  for (const std::int64_t most_elements : {8, 200, 1'000'000}) {
    for (const harness::Case& made : harness::random_cases(3000, 1, most_elements, {.with_signals = true})) {
      const Problem problem = problem_in(made.text());
      const std::string logged = to_text(problem);
      ASSERT_TRUE(problem_in(logged) == problem) << made.text() << " is logged as " << logged;
    }
  }
}

TEST(ProblemText, VariedLinesAreReadBackAndPassedAsTheSameWork) {
  int passed_with_lengths = 0;
  for (const std::int64_t most_elements : {8, 200, 1'000'000}) {
    for (const harness::Case& made :
         harness::random_cases(1000, 1, most_elements, {.with_signals = true, .with_variations = true})) {
      const Problem problem = problem_in(made.text());
      const std::optional<Call> passed = without_operands(made.call());
      if (!passed) continue;
      passed_with_lengths += passed->as<TransformParameters>().lengths ? 1 : 0;
      // Where a box has one place, the two may order its axis differently.
      const std::vector<Layout> layouts = layouts_of(problem);
      if (std::ranges::any_of(layouts, [](const Layout& layout) {
            return std::ranges::count(layout.dimensions, 1, &Dimension::length) > 0;
          }))
        continue;
      ASSERT_TRUE(problem_in(to_text(problem)) == problem)
          << made.text() << " is logged as " << to_text(problem);
      if (!passed->is<ProductParameters>()) {
        ASSERT_EQ(to_text(api::problem_of(*passed).value()), to_text(problem)) << made.text();
      }
    }
  }
  EXPECT_GT(passed_with_lengths, 300);
}

TEST(ProblemText, SomeOperandsHaveNoPublicFunction) {
  for (const char* const text :
       {"fft c64 8 in_valid=3+1", "fft c64 8 in_valid=2+2 centered=in", "fft c64 8 out_storage=i8",
        "fft c128 8 in_storage=f16", "fft c64 8 in_function=ramp", "dct2 f32 8 in_valid=2+2",
        "rfft f32 8 out_valid=2+2", "rfft f32 8x8 axes=1,0 in_valid=4,4",
        "rfft f32 2x8 axes=1,0 in_valid=4,1", "gemm f32 2x2x2 a_storage=f16"}) {
    EXPECT_FALSE(without_operands(parse_call(text))) << text;
  }
}

TEST(ProblemText, UsualLinesAreWrittenAsTheyAreTyped) {
  for (const char* const text :
       {"fft c64 1024",
        "ifft c128 7x180x90 axes=1,2",
        "fft c64 64x32 axes=0 norm=ortho",
        "rfft f32 8x10x12 axes=1,2 place=in",
        "irfft f64 9x10 axes=1,0 norm=none input=scratch",
        "hfft f32 9 norm=forward",
        "fft c64 640x368 axes=0,1 centered=in,out",
        "fft c64 8 conjugate=in",
        "dct2 f32 5x8x8 axes=1,2 norm=ortho",
        "r2r f64 6x7 axes=0,1 kinds=dst1,hartley",
        "fft c64 9 axes=none",
        "copy f16 4x5 in_strides=1,4",
        "copy c64 9 scale=0.1",
        "gemm f32 5x6x7",
        "gemm c64 5x6x7 trans=ct batch=9",
        "gemm bf16 4x4x4 output=f32",
        "gemm f64 4x5x6 batch=7 a_strides=1,1,4 c_strides=1,1,4 tables=a,c",
        "gemm f64 3x3x3 batch=2 b_strides=0,1,3 device_scalars=beta",
        "convolve c64 64x256 axes=1 mode=circular",
        "convolve f32 81x92 axes=0,1 filter=15x15 mode=same",
        "correlate c64 1x99 axes=1 filter=8x12 mode=valid",
        "correlate f64 3x8 axes=1 filter=4 mode=circular",
        "convolve f32 9 filter=20 filter_type=c64 fixed=no filter_strides=2 conjugate=filter",
        "convolve c64 9 filter=2 signal_strides=-1 out_strides=3 conjugate=signal",
        "spectrogram f32 2x4800 frame=400 hop=160",
        "fft c64 4x96x96 axes=1,2 in_storage=i16 in_valid=48,24+24 out_function=ramp",
        "irfft f32 9x10 axes=1,0 in_valid=3+3,2 out_storage=bf16",
        "ifft c64 3x9 axes=1 centered=in,out in_valid=4",
        "stft f32 99 frame=8 hop=3 padding=4 ends=reflect",
        "gemm f32 5x6x7 trans=tn a_valid=2+1,7 b_storage=f16 c_function=ramp",
        "convolve f32 9 filter=2 signal_storage=i8 out_function=ramp",
        "roundtrip f32 3x8x9 axes=1,2 function=ramp",
        "roundtrip c64 8 scale=2 conjugate=in function=ramp in_valid=3 out_storage=f16",
        "stft c64 99 frame=8 hop=3 length=9 padding=4 frames=2 window=blackman spectrum=magnitude",
        "istft f64 16 frame=4 hop=4 window=custom spectra_strides=1,4 conjugate=in"}) {
    EXPECT_EQ(to_text(problem_in(text)), text);
  }
}

TEST(ProblemText, EqualWorkHasOneLine) {
  EXPECT_EQ(to_text(problem_in(" fft\tc64  2x1x3x8 threads=2 ")), "fft c64 6x8 axes=1");
  EXPECT_EQ(to_text(problem_in("fft c64 8x1x4 axes=2,1,0 in_valid=4,1,5+3 out_valid=3,1,8")),
            "fft c64 8x4 axes=0,1 out_valid=8,3");
  EXPECT_EQ(to_text(problem_in("dct2 f32 8 orthogonalize=yes")), "dct2 f32 8 norm=ortho scale=1");
  EXPECT_EQ(to_text(problem_in("stft f32 8 frame=4 hop=2 ends=reflect")), "stft f32 8 frame=4 hop=2");
  EXPECT_EQ(to_text(problem_in("idct2 f32 8")), "dct3 f32 8 norm=forward");
  EXPECT_EQ(to_text(problem_in("gemm f32 4x4x4 trans=cn batch=2x3")), "gemm f32 4x4x4 trans=tn batch=6");
  EXPECT_EQ(to_text(problem_in("convolve f32 2x3x9 axes=1,2 filter=1x4 filter_strides=9,9,-5")),
            "convolve f32 6x9 axes=1 filter=4");
  EXPECT_EQ(to_text(problem_in("convolve f32 9 filter=4 fixed=no filter_strides=-1")),
            "correlate f32 9 filter=4 fixed=no");
}

TEST(ProblemText, PartsThatNoModeKeepsHaveLinesOfTheirOwn) {
  auto problem = std::get<ConvolutionProblem>(problem_in("convolve f32 9 filter=4 mode=same"));
  problem.axes[0].offset = 2;
  EXPECT_EQ(to_text(problem), "convolve f32 9 filter=4 offsets=2 lengths=9");
}

TEST(ProblemText, WindowsArePeriodic) {
  const std::map<std::string, std::vector<double>> windows{{"hann", {0, 0.5, 1, 0.5}},
                                                           {"hamming", {0.08, 0.54, 1, 0.54}},
                                                           {"blackman", {0, 0.34, 1, 0.34}},
                                                           {"boxcar", {1, 1, 1, 1}}};
  for (const auto& [name, values] : windows) {
    const Call call = parse_call("stft f32 9 frame=4 hop=1 window=" + name);
    for (std::size_t index = 0; index < values.size(); ++index)
      EXPECT_NEAR(call.as<ShortTimeParameters>().window.at(index), values[index], 1e-15) << name;
  }
}

TEST(ProblemText, ProductsAreColumnMajor) {
  const auto product = std::get<GemmProblem>(problem_in("gemm f32 2x3x5 trans=nt"));
  EXPECT_EQ(product.a, (MatrixLayout{.row_stride = 1, .column_stride = 2}));
  EXPECT_EQ(product.b, (MatrixLayout{.row_stride = 3, .column_stride = 1}));
  EXPECT_EQ(product.c, (MatrixLayout{.row_stride = 1, .column_stride = 2}));
}

TEST(ProblemText, MistakesAreNamed) {
  const std::map<std::string, std::string> messages{
      {"", "expected OP DTYPE SHAPE"},
      {"fff c64 8", "the operation has 'fff'"},
      {"fft f32 8", "rfft is for real data"},
      {"rfft c64 8", "the type of the real array"},
      {"fft c64 8x", "the shape has ''"},
      {"fft c64 0", "a whole number from 1"},
      {"fft c64 99999999999999999999", "a whole number from 1"},
      {"fft c64 2x2x2x2x2x2x2x2x2", "at most 8 lengths"},
      {"fft c64 2x4000000000x4000000000", "overflow"},
      {"fft c64 8 axes", "expected key=value"},
      {"fft c64 8 axes=1", "from 0 to 0"},
      {"fft c64 8x8 axes=1,1", "each axis once"},
      {"fft c64 8 norm=none norm=none", "given twice"},
      {"fft c64 8 trans=nn", "fft has no key 'trans'; its keys are axes, norm"},
      {"fft c64 8x8 in_strides=1", "2 strides"},
      {"fft c64 8 scale=nan", "a finite number"},
      {"fft c64 8 backend=cpu memory=device", "leave one of them out"},
      {"rfft f32 8 axes=none", "needs an axis"},
      {"r2r f32 8x8 axes=0,1 kinds=dct1", "a kind for each of the 2 axes"},
      {"r2r f32 8", "kinds has ''"},
      {"fft c64 8 in_storage=f8", "f16, bf16, i8, i16"},
      {"fft c64 8 in_valid=5+4", "8 at most in all"},
      {"rfft f32 8 out_valid=6", "from 1 to 5"},
      {"fft c64 8x8 axes=0,1 in_valid=4", "for each of 2 axes"},
      {"fft c64 8 in_storage=f16 in_function=ramp", "leave out in_storage or in_function"},
      {"fft c64 8 place=in out_valid=4", "leave out place=in"},
      {"roundtrip f32 8x8 axes=1,0", "rising order"},
      {"gemm f32 8x8", "MxNxK"},
      {"gemm f32 8x8x8 trans=x", "two of the letters"},
      {"gemm f32 8x8x8 alpha=1,2", "re,im for a complex type"},
      {"convolve f32 8", "convolve needs the key filter"},
      {"convolve f32 8x8x8 axes=0,1 filter=3", "each of the 2 convolved axes, or for all 3"},
      {"convolve f32 8 filter=3 mode=wrap", "full, same, valid, circular"},
      {"stft f32 8 frame=4 hop=0", "hop has '0'"},
      {"stft f32 8 frame=99999999999 hop=1", "from 1 to 16777216"},
      {"stft f32 8 frame=4 hop=1 length=3", "a whole number from 4"},
      {"stft f32 8 frame=4 hop=1 window=kaiser", "one of hann"},
      {"istft f32 8 frame=4 hop=1 spectrum=power", "istft has no key 'spectrum'"},
      {"istft f32 8 frame=4 hop=1 ends=reflect", "istft has no key 'ends'"},
      {"fft c64 8 orthogonalize=yes", "fft has no key 'orthogonalize'"},
      {"fft c64 \x1b[2J", "'\\x1b[2J'"},
      {"fft c64 " + std::string(5000, '1'), "the limit is 4096"},
  };
  for (const auto& [text, message] : messages) {
    try {
      parse_call(text);
      ADD_FAILURE() << text << " was accepted";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find(message), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace tilefly
