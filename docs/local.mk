dist_doc_DATA += \
  docs/accuracy.md \
  docs/architecture.md \
  docs/guide.md \
  docs/host-data.md \
  docs/performance.md \
  docs/products.md \
  docs/program.md \
  docs/wisdom.md
