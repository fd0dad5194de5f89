dist_doc_DATA += docs/accuracy.md
