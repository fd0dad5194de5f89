#include "api/generated/bundle.hpp"

#include <tilefly/tilefly.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "problem/text_words.hpp"

namespace tilefly::api {
namespace {

constexpr std::string_view magic = "tilefly-bundle";
constexpr std::string_view version = "1";

[[noreturn]] void refuse(std::string_view fault) {
  fail(Status::invalid, "the bundle is damaged: {}; run tilefly generate again", fault);
}

/// Takes the text up to `end`, and `end` too, off the front of `rest`.
std::string_view take_until(char end, std::string_view& rest) {
  const std::size_t at = rest.find(end);
  if (at == std::string_view::npos) refuse("a line is cut short");
  const std::string_view taken = rest.substr(0, at);
  rest.remove_prefix(at + 1);
  return taken;
}

template <class Number>
Number number_in(std::string_view text) {
  const std::optional<Number> number = parsed<Number>(text);
  if (!number) refuse("a number cannot be read");
  return *number;
}

std::string record(std::string_view kind, std::string_view contents) {
  return format("{} {}\n{}\n", kind, contents.size(), contents);
}

struct Record {
  std::string_view kind;
  std::string_view contents;
};

Record take_record(std::string_view& rest) {
  const std::string_view kind = take_until(' ', rest);
  const auto size = number_in<std::size_t>(take_until('\n', rest));
  if (size >= rest.size() || rest[size] != '\n') refuse("a record has the wrong size");
  const std::string_view contents = rest.substr(0, size);
  rest.remove_prefix(size + 1);
  return {.kind = kind, .contents = contents};
}

void take_heading(std::string_view& rest) {
  if (!rest.starts_with(magic) || take_until(' ', rest) != magic) refuse("it does not start as one");
  if (const std::string_view found = take_until(' ', rest); found != version) {
    fail(Status::unsupported, "the bundle has format {}, which Tilefly {} does not know; update the library",
         in_quotes(found), tilefly_version());
  }
  const std::string_view sum = take_until('\n', rest);
  if (sum != checksum(rest)) refuse("its checksum is wrong");
}

}  // namespace

std::string write_bundle(const Bundle& bundle) {
  std::string records = record("problem", bundle.problem);
  for (const auto& [architecture, code] : bundle.code) {
    records += record("architecture", std::to_string(architecture));
    for (const ScriptStep& step : code.script) {
      records += record("step", format("{}\n{}\n{}", step.problem, step.solver, step.variant));
    }
    for (const auto& [key, cubin] : code.cubins) records += record("kernel", format("{}\n{}", key, cubin));
  }
  return format("{} {} {}\n{}", magic, version, checksum(records), records);
}

Bundle read_bundle(std::string_view bytes) {
  take_heading(bytes);
  const Record first = take_record(bytes);
  if (first.kind != "problem") refuse("it does not start with a problem");
  Bundle bundle{.problem = std::string(first.contents)};
  Bundle::Code* code = nullptr;
  while (!bytes.empty()) {
    auto [kind, contents] = take_record(bytes);
    if (kind == "architecture") code = &bundle.code[number_in<int>(contents)];
    if (kind != "step" && kind != "kernel") continue;
    if (code == nullptr) refuse("it has code for no architecture");
    const std::string name(take_until('\n', contents));
    if (kind == "kernel") {
      code->cubins[name] = contents;
    } else {
      const std::string solver(take_until('\n', contents));
      code->script.push_back({.problem = name, .solver = solver, .variant = std::string(contents)});
    }
  }
  return bundle;
}

}  // namespace tilefly::api
