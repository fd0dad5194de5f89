if HAVE_CLI11
conformance_scripts += tests/compat/bart.sh
endif
