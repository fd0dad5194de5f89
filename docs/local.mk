dist_doc_DATA += docs/accuracy.md
dist_doc_DATA += docs/guide.md
dist_doc_DATA += docs/program.md
dist_doc_DATA += docs/wisdom.md
