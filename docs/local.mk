dist_doc_DATA += docs/accuracy.md
dist_doc_DATA += docs/program.md
