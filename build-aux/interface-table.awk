# Usage: awk -f interface-table.awk HEADER...
# Writes the public C headers as one table, from which bindings for other languages are made. A row has these fields,
# separated by tabs, and the first is always the header's name:
#
#   HEADER  constant   NAME  VALUE         in decimal
#   HEADER  struct     NAME
#   HEADER  member     NAME  TYPE  LENGTH  of the struct above it; LENGTH is empty unless it is an array
#   HEADER  function   NAME  TYPE          of its result
#   HEADER  parameter  NAME  TYPE          of the function above it
#
# A type has no spaces round its stars. Typedefs of integers are resolved, and an opaque struct is void.

function refuse(text) {
  print "interface-table.awk: cannot read this in " header ": " text | "cat >&2"
  has_failed = 1
  exit 1
}

function row(kind, name, rest) { print header "\t" kind "\t" name rest }

function trimmed(text) {
  gsub(/^ +| +$/, "", text)
  return text
}

function constant(name, value,    shift) {
  if (value == "UINT32_MAX") value = 2 ^ 32 - 1
  else if (split(value, shift, /^\(UINT32_C\(1\) << |\)$/) == 3) value = 2 ^ shift[2]
  else if (value !~ /^-?[0-9]+$/) refuse(name " = " value)
  row("constant", name, sprintf("\t%.0f", value))
}

# Splits "TYPE NAME" into the globals its_type and its_name.
function take_apart(text,    base) {
  text = trimmed(text)
  if (!match(text, /[ *][a-z0-9_]+$/)) refuse(text)
  its_name = substr(text, RSTART + 1)
  its_type = trimmed(substr(text, 1, RSTART))
  gsub(/ *\* */, "*", its_type)
  if (match(its_type, /tilefly_[a-z0-9_]+/) && (base = substr(its_type, RSTART, RLENGTH)) in aliases) {
    sub(base, aliases[base], its_type)
  }
}

function enumerators(list,    items, count, i, sides) {
  count = split(list, items, ",")
  for (i = 1; i <= count; i++) {
    if (split(items[i], sides, "=") != 2) refuse(items[i])
    constant(trimmed(sides[1]), trimmed(sides[2]))
  }
}

function structure(name, list,    items, count, i, parts) {
  row("struct", name, "")
  count = split(list, items, ";")
  for (i = 1; i < count; i++) {
    split(items[i], parts, /[][]/)
    take_apart(parts[1])
    row("member", its_name, "\t" its_type "\t" parts[2])
  }
}

function prototype(text,    halves, items, count, i) {
  if (split(text, halves, /[()]/) != 3) refuse(text)
  take_apart(halves[1])
  row("function", its_name, "\t" its_type)
  count = halves[2] == "void" ? 0 : split(halves[2], items, ",")
  for (i = 1; i <= count; i++) {
    take_apart(items[i])
    row("parameter", its_name, "\t" its_type)
  }
}

function declaration(text,    words, parts) {
  split(text, words, " ")
  split(text, parts, /[{}]/)
  if (words[1] == "enum") enumerators(parts[2])
  else if (words[1] != "typedef") prototype(text)
  else if (words[2] != "struct") aliases[words[3]] = words[2]
  else if (text ~ /[{]/) structure(words[3], parts[2])
  else aliases[words[4]] = "void"
}

function without_comments(line,    kept, at) {
  while ((at = index(line, is_in_comment ? "*/" : "/*")) > 0) {
    if (!is_in_comment) kept = kept substr(line, 1, at - 1)
    line = substr(line, at + 2)
    is_in_comment = !is_in_comment
  }
  return is_in_comment ? kept : kept line
}

FNR == 1 {
  header = FILENAME
  sub(/.*\//, "", header)
}

{ $0 = without_comments($0) }

# Include guards, attributes and macros with arguments are no constants.
$1 == "#define" && NF > 2 && $2 !~ /[(]/ && $3 !~ /^__attribute__/ {
  name = $2
  $1 = $2 = ""
  constant(name, trimmed($0))
  next
}
/^#/ || /^extern "C"/ || /^[}]$/ { next }

{
  pending = pending " " $0
  depth += gsub(/[{]/, "&") - gsub(/[}]/, "&")
}

depth == 0 && sub(/( TILEFLY_DATA_UNREAD)?; *$/, "", pending) {
  gsub(/ +/, " ", pending)
  declaration(trimmed(pending))
  pending = ""
}

END { if (!has_failed && trimmed(pending) != "") refuse(pending) }
