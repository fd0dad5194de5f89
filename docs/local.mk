dist_doc_DATA += \
  docs/accuracy.md \
  docs/architecture.md \
  docs/fft-speed.svg \
  docs/gemm-speed.svg \
  docs/guide.md \
  docs/host-data.md \
  docs/kernel-switches.md \
  docs/performance.md \
  docs/products.md \
  docs/program.md \
  docs/signals.md \
  docs/wisdom.md
