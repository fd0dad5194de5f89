#!/bin/sh
# The verifier's long runs: every length to 10000 on the CPU, and to 512 on a GPU.
# shellcheck disable=SC2154
status=0
verify() {
  "$test_build_dir/tilefly" verify "$@"
  case $? in
    0) echo "ok - verify $*" ;;
    77) echo "ok - verify $* # SKIP nothing could run" ;;
    *) echo "not ok - verify $*" && status=1 ;;
  esac
}
kinds=dct1,dct2,dct3,dct4,dst1,dst2,dst3,dst4,hartley,r2hc,hc2r
signals=convolve,correlate,stft,istft,spectrogram

verify --on cpu --lengths 1-10000
verify --on cpu --lengths 1-512 --ops $kinds
verify --on cpu --lengths 1-512 --ops $signals
verify --on cpu --random 2000 --seed 2 --max-elements 200000
if [ "${TILEFLY_TEST_GPU-}" = standin ]; then
  verify --on gpu --lengths 1-32 --precision single
  verify --on gpu,staged --random 100 --seed 3 --max-elements 5000
else
  verify --on gpu --lengths 1-512
  verify --on gpu --lengths 1-32 --ops $kinds
  verify --on gpu --lengths 1-32 --ops $signals
  verify --on gpu,staged --random 1000 --seed 3
fi
exit $status
