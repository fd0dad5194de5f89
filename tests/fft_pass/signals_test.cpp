// The kernels' steps for convolution and short-time transforms, against the verifier's reference.
#include "fft_pass/wanted.hpp"

namespace tilefly::test {
namespace {

using namespace harness;

class Signals : public Variants {
 protected:
  static std::size_t workspace_of(const Wanted& wanted) {
    return tilefly_plan_workspace_bytes(wanted.plan().get());
  }
};

TEST_F(Signals, CircularInOnePass) {
  verify({{"convolve c64 37x60 mode=circular", "whole-array"},
          {"correlate f64 5x90 filter=5x31 mode=circular", "whole-array"},
          {"convolve f32 3x7 mode=circular filter_type=c64 conjugate=filter", "whole-array"},
          {"correlate c64 3x12x10 axes=1,2 mode=circular conjugate=signal", "whole-array", "x10 y12"},
          {"convolve f32 2x6x9x8 axes=1,2,3 mode=circular fixed=no", "whole-array"},
          {"convolve c128 3x97 filter=40 mode=circular", "whole-array"}});
}

TEST_F(Signals, PaddedInOnePass) {
  verify({{"convolve f32 5x100 filter=31", "whole-array"},
          {"correlate c64 1x20 filter=6x45 mode=same", "whole-array"},
          {"convolve f64 20x3 axes=0 filter=45 mode=valid", "whole-array"},
          {"convolve c64 17x22 axes=0,1 filter=4x5 mode=same filter_type=f32", "whole-array"},
          {"convolve f32 1 filter=1", "whole-array"}});
}

TEST_F(Signals, SegmentsInOnePass) {
  verify({{"convolve f32 3x3001 filter=34 mode=same", "overlap-save"},
          {"correlate c64 2500 filter=17 mode=valid signal_strides=-2", "overlap-save"},
          {"convolve f64 900x5 axes=0 filter=12x5", "overlap-save"},
          {"correlate f32 1009 filter=9 mode=circular", "overlap-save"},
          {"convolve f32 150x170 axes=0,1 filter=5x4 mode=same", "overlap-save"},
          {"correlate c64 101x67 axes=0,1 filter=3x4 mode=circular", "overlap-save"},
          {"convolve f32 40x37x45 axes=0,1,2 filter=2x3x2", "overlap-save"}});
}

TEST_F(Signals, InSeveralPasses) {
  verify({{"correlate c64 3x16384 mode=circular", "whole-array", "joined"},
          {"convolve f32 2x30000 filter=2x30001 mode=same fixed=no", "whole-array", "joined"},
          {"convolve f32 3x200x160 axes=1,2 mode=circular", "whole-array", "joined"},
          {"convolve c64 2x150x140 axes=1,2 filter=50x49", "whole-array", "threads |"},
          {"convolve c64 70000 filter=6000 mode=valid", "overlap-save", "joined"},
          {"correlate f32 6x9000 axes=0,1 filter=3x8000", "whole-array", "threads |"}});
}

TEST_F(Signals, ItemsTakeTurnsInLimitedWorkspace) {
  const Wanted wanted{"convolve f32 5x65536 mode=circular max_device_bytes=600000", "whole-array",
                      "threads |"};
  EXPECT_LE(workspace_of(wanted), 600000U);
  verify({wanted});
}

TEST_F(Signals, Direct) {
  verify({{"convolve f32 3x333 filter=7 mode=same", "direct", "4 outputs apart"},
          {"correlate c64 21x40 axes=0,1 filter=3x4 conjugate=signal", "direct", "8 outputs in a row"},
          {"correlate f64 19x23 axes=0,1 filter=5x2 mode=circular fixed=no", "direct", "4 outputs in a row"},
          {"convolve f32 50x6 axes=0 filter=9x6 mode=valid filter_type=c64", "direct", "in a row"},
          {"convolve c128 5x6x7 axes=0,1,2 filter=7x6x9 mode=valid filter_type=f64", "direct", "apart"},
          {"convolve f32 70 filter=70 mode=circular", "direct", "16 outputs apart"}});
}

TEST_F(Signals, ALargerFilterChangesPlaces) {
  verify({{"correlate f32 2x5 filter=1x900 mode=same fixed=no filter_type=c64", "swapped"},
          {"convolve c64 3x4 axes=0,1 filter=30x9 mode=valid fixed=no conjugate=signal", "swapped"}});
}

TEST_F(Signals, Frames) {
  verify({{"spectrogram f32 3x3000 frame=400 hop=160", "frames"},
          {"stft c64 2000 frame=50 length=64 hop=7 padding=25 conjugate=in", "frames"},
          {"stft f64 2x700 frame=97 hop=100 padding=200 spectrum=magnitude", "frames", "rader"},
          {"stft f32 500 frame=30 length=94 hop=11 spectra_strides=1,50", "frames", "chirp"},
          {"stft c64 150000 frame=131072 hop=9000 padding=100 spectrum=magnitude", "frames", "joined"},
          {"spectrogram f32 2x150000 frame=120000 length=131072 hop=20000", "frames", "threads |"}});
  if (has_clusters())
    verify({{"spectrogram f32 2x90000 frame=65536 hop=20000 padding=9", "frames", "cluster"}});
}

TEST_F(Signals, ReflectedFrames) {
  // The second mirrors all that it can at both ends, and has frames that start beyond the signal.
  verify({{"spectrogram f32 3x3000 frame=400 hop=160 padding=200 ends=reflect", "frames"},
          {"stft c64 2x91 frame=19 length=32 hop=7 padding=90 signal_strides=1,-2 ends=reflect", "frames"},
          {"stft c64 70000 frame=60000 length=65536 hop=30000 padding=30000 ends=reflect", "frames",
           "threads |"}});
}

TEST_F(Signals, AddedFrames) {
  verify({{"istft f32 3x3000 frame=400 hop=160 padding=200", "added-frames"},
          {"istft c64 900 frame=50 length=64 hop=7 padding=49 conjugate=in", "added-frames"},
          {"istft f64 2x670 frame=97 hop=97 frames=8 window=boxcar signal_strides=1,-2", "added-frames"},
          {"istft f32 40 frame=6 hop=1 window=hamming spectra_strides=1,40", "added-frames"}});
}

}  // namespace
}  // namespace tilefly::test
