dist_doc_DATA += \
  docs/accuracy.md \
  docs/architecture.md \
  docs/guide.md \
  docs/products.md \
  docs/program.md \
  docs/wisdom.md
