# Usage: awk -f fortran-module.awk TABLE TEMPLATE TEMPLATE
# Writes a Fortran module from the table of interface-table.awk and a template, in which these lines are replaced:
#
#   !@ constants HEADER...    by those headers' constants,
#   !@ types HEADER...        structs,
#   !@ interfaces HEADER...   or functions
#   !@ generics               by a public name tilefly_X for each of the template's procedures X_wrapper
#   !@ each ... !@ end        by the lines between them for each element type, with @dtype@ and @type@ filled in

BEGIN {
  FS = "\t"
  element_count = split("f32 real(c_float) f64 real(c_double) c64 complex(c_float_complex) " \
                        "c128 complex(c_double_complex) i8 integer(c_int8_t) i16 integer(c_int16_t)", elements, " ")
  kinds["int32_t"] = kinds["uint32_t"] = "c_int32_t"
  kinds["int64_t"] = "c_int64_t"
  kinds["size_t"] = "c_size_t"
  kinds["MPI_Fint"] = "c_int"

  # What C's types leave unsaid, by the names of parameters and members.
  may_be_null = "^(options|launch|alpha|beta|name|operands|parameters)$"
  is_list_of_structs = "^outputs$"
  starts_at_one = "^(block|processes)$"
}

function refuse(text) {
  print "fortran-module.awk: " text | "cat >&2"
  exit 1
}

function type_of(c_type) {
  sub(/^const /, "", c_type)
  if (c_type ~ /[*]/) return "type(c_ptr)"
  if (c_type in kinds) return "integer(" kinds[c_type] ")"
  if (c_type in structs) return "type(" c_type ")"
  refuse("Fortran has no type for " c_type)
}

# Fortran has no unsigned integers, so a set of 32 bits may be negative.
function constant(name, value) {
  if (value >= 2 ^ 31) value = sprintf("ibset(%.0f_c_int32_t, 31)", value - 2 ^ 31)
  print "  integer(c_int32_t), parameter :: " name " = " value
}

# A type cannot ask for its own size, so this adds up its members'. The headers leave no padding between them.
function size_of_struct(first,    at, sum) {
  for (at = first; kind[at] == "member"; at++) {
    if (extent[at] != "") refuse("the size of " name[at] " is unknown")
    sum = sum (at == first ? "" : " &\n        + ") "c_sizeof(" (type[at] ~ /[*]/ ? "0_c_intptr_t" : "0_" kinds[type[at]]) ")"
  }
  return sum
}

function structure(first,    at, start) {
  print "\n  type, bind(c) :: " name[first]
  for (at = first + 1; kind[at] == "member"; at++) {
    if (type[at] in structs) start = ""
    else if (type[at] ~ /[*]/) start = " = c_null_ptr"
    else if (name[at] == "size") start = " = " size_of_struct(first + 1)
    else start = " = " (name[at] ~ starts_at_one)
    print "    " type_of(type[at]) " :: " name[at] (extent[at] == "" ? "" : "(" extent[at] ")") start
  }
  print "  end type"
}

function dummy_argument(its_name, c_type,    target, is_input, is_list) {
  if (c_type !~ /[*]$/ || c_type ~ /^(const )?void[*]$/) return type_of(c_type) ", value :: " its_name
  target = substr(c_type, 1, length(c_type) - 1)
  is_input = target ~ /[*]/ ? target ~ /const$/ : sub(/^const /, "", target)
  is_list = is_input && (!(target in structs) || its_name ~ is_list_of_structs)
  return (target == "char" ? "character(kind=c_char)" : type_of(target)) ", intent(" (is_input ? "in" : "out") ")" \
    (its_name ~ may_be_null ? ", optional" : "") " :: " its_name (is_list ? "(*)" : "")
}

# A function that takes C's communicator has a twin for Fortran's, whose name ends in _f.
function interface(first,    at, names, body, unit, short_name) {
  for (at = first + 1; kind[at] == "parameter"; at++) {
    if (type[at] == "MPI_Comm") return
    names = names (names == "" ? "" : ", ") name[at]
    body = body "      " dummy_argument(name[at], type[at]) "\n"
  }
  unit = type[first] == "void" ? "subroutine" : "function"
  short_name = name[first]
  sub(/_f$/, "", short_name)
  printf "\n    %s%s %s( &\n        %s) &\n        bind(c, name='%s')\n      import\n%s    end %s\n",
    unit == "function" ? type_of(type[first]) " " : "", unit, short_name, names, name[first], body, unit
}

function from_table(what,    at) {
  for (at = 1; at <= rows; at++) {
    if (index($0 " ", " " header[at] " ") == 0) continue
    if (what == "constants" && kind[at] == "constant") constant(name[at], type[at])
    if (what == "types" && kind[at] == "struct") structure(at)
    if (what == "interfaces" && kind[at] == "function") interface(at)
  }
}

function generics(    i) {
  for (i = 1; i <= wrapper_count; i++) {
    printf "  public :: tilefly_%s\n  interface tilefly_%s; procedure %s_wrapper; end interface\n",
      wrappers[i], wrappers[i], wrappers[i]
  }
}

function for_each_element(lines,    i, copy) {
  for (i = 1; i < element_count; i += 2) {
    copy = lines
    gsub(/@dtype@/, elements[i], copy)
    gsub(/@type@/, elements[i + 1], copy)
    printf "%s", copy
  }
}

FNR == 1 { pass++ }

pass == 1 {
  header[++rows] = $1; kind[rows] = $2; name[rows] = $3; type[rows] = $4; extent[rows] = $5
  if ($2 == "struct") structs[$3]
}

pass == 2 && match($0, /(function|subroutine) [a-z0-9_]+_wrapper[(]/) {
  wrapper = substr($0, RSTART, RLENGTH)
  gsub(/^[a-z]+ |_wrapper[(]$/, "", wrapper)
  wrappers[++wrapper_count] = wrapper
}

pass == 3 {
  split($0, words, " ")
  if (words[1] != "!@") {
    if (is_repeating) repeated = repeated $0 "\n"
    else print
  } else if (words[2] == "each" || words[2] == "end") {
    for_each_element(repeated)
    repeated = ""
    is_repeating = words[2] == "each"
  } else if (words[2] == "generics") {
    generics()
  } else {
    from_table(words[2])
  }
}
