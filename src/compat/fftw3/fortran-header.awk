# Usage: awk -v form=f|f03 -f fortran-header.awk fftw3.h
# Writes fftw3.f, which has the constants in a form that suits fixed and free source alike, or fftw3.f03, which
# adds an interface for each function.

function constant(name, value) {
  gsub(/[^-0-9]/, "", value)
  if (form == "f") printf "      INTEGER %s\n      PARAMETER (%s = %s)\n", name, name, value
  else printf "  integer(C_INT), parameter :: %s = %s\n", name, value
}

# How Fortran declares a parameter of this C type. Arrays are all inout, since they may be one and the same.
function declaration(type, prefix, real) {
  if (type == "int" || type == "unsigned") return "integer(C_INT), value"
  if (type == "size_t") return "integer(C_SIZE_T), value"
  if (type == "double") return "real(C_DOUBLE), value"
  if (type == "r2r_kind") return "integer(C_FFTW_R2R_KIND), value"
  if (type == "plan" || type == "void*" || type == "FILE*") return "type(C_PTR), value"
  if (type ~ /_func$/) return "type(C_FUNPTR), value"
  if (type == "double*") return "real(C_DOUBLE), intent(out)"
  if (type == "Real*") return "real(" real "), dimension(*), intent(inout)"
  if (type == "Complex*") return "complex(" real "_COMPLEX), dimension(*), intent(inout)"
  if (type == "constint*") return "integer(C_INT), dimension(*), intent(in)"
  if (type == "constchar*") return "character(C_CHAR), dimension(*), intent(in)"
  if (type == "constr2r_kind*") return "integer(C_FFTW_R2R_KIND), dimension(*), intent(in)"
  if (type == "constiodim*") return "type(" prefix "iodim), dimension(*), intent(in)"
  if (type == "constiodim64*") return "type(" prefix "iodim64), dimension(*), intent(in)"
  print "fortran-header.awk: Fortran has no type for " type | "cat >&2"
  exit 1
}

# Splits "TYPE NAME" into the globals its_type, without spaces, and its_name.
function take_apart(text) {
  match(text, /[a-z0-9_]+$/)
  its_name = substr(text, RSTART)
  its_type = substr(text, 1, RSTART - 1)
  gsub(/ /, "", its_type)
}

function interface(prototype, prefix, real,    halves, parameters, count, i, name, unit, result, names, body) {
  split(prototype, halves, /[()]/)
  take_apart(halves[1])
  # Fortran cannot know that fftw_execute changes arrays, so FFTW's own file leaves it out too.
  if (its_name == "execute" || its_name == "threads_set_callback") return
  name = prefix its_name
  unit = its_type == "void" ? "subroutine" : "function"
  if (its_type == "int") result = "integer(C_INT) "
  else if (its_type == "double") result = "real(C_DOUBLE) "
  else if (its_type != "void") result = "type(C_PTR) "

  count = halves[2] == "void" ? 0 : split(halves[2], parameters, ",")
  for (i = 1; i <= count; i++) {
    take_apart(parameters[i])
    names = names (i > 1 ? ", " : "") its_name
    body = body "      " declaration(its_type, prefix, real) " :: " its_name "\n"
  }
  printf "    %s%s %s( &\n        %s) &\n        bind(C, name='%s')\n", result, unit, name, names, name
  printf "      import\n%s    end %s %s\n\n", body, unit, name
}

function axis_type(name, kind) {
  printf "\n  type, bind(C) :: %s\n    integer(%s) :: n, is, os\n  end type %s\n", name, kind, name
}

function one_precision(prefix, real,    i) {
  axis_type(prefix "iodim", "C_INT")
  axis_type(prefix "iodim64", "C_INTPTR_T")
  print "\n  interface"
  for (i = 1; i <= statement_count; i++) {
    if (statements[i] ~ /\(/ && statements[i] !~ /typedef|TILEFLY/) interface(statements[i], prefix, real)
  }
  print "  end interface"
}

BEGIN {
  print "! FFTW 3.3's interface, as libtilefly-fftw3 provides it."
  print "! Made from Tilefly's fftw3.h when the library was built."
  if (form == "f03") print "  integer, parameter :: C_FFTW_R2R_KIND = C_INT32_T"
}

$1 == "#define" && $2 ~ /^FFTW_/ && $3 ~ /^[(]?[-+]?[0-9]+[U)]$/ { constant($2, $3) }
$1 ~ /^FFTW_/ && $2 == "=" { constant($1, $3) }

is_in_macro { is_in_macro = sub(/\\$/, ""); macro = macro " " $0 }
/^#define TILEFLY_FFTW_INTERFACE/ { is_in_macro = 1 }

END {
  if (form == "f") exit
  gsub(/\/\*[^*]*\*\//, "", macro)
  while (match(macro, /FFTW\([a-z0-9_]+\)/)) {
    macro = substr(macro, 1, RSTART - 1) substr(macro, RSTART + 5, RLENGTH - 6) substr(macro, RSTART + RLENGTH)
  }
  statement_count = split(macro, statements, ";")
  one_precision("fftw_", "C_DOUBLE")
  one_precision("fftwf_", "C_FLOAT")
}
