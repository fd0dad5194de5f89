// tilefly generate
#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "cli/file.hpp"
#include "cli/generate/folder.hpp"
#include "cli/generate/function.hpp"
#include "cli/generate/name.hpp"
#include "cli/generate/toolchain.hpp"
#include "cli/harness/library.hpp"
#include "cli/shared_options.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

/// What a library or a program of ours is known by.
constexpr std::string_view bundle_mark = "tilefly-bundle ";

struct Arguments {
  ProblemArguments problems;
  std::string name;
  Words architectures;
  std::string folder = ".";
  Words views;
  bool runner = false;

  [[nodiscard]] bool emits(std::string_view view) const { return std::ranges::count(views, view) > 0; }
};

std::set<int> architectures_in(const Words& words) {
  if (words.empty()) fail(Status::invalid, "no architecture was given; add a list such as --arch 80,90");
  std::set<int> architectures;
  for (const std::string& word : words) {
    constexpr int highest = 9999;
    architectures.insert(static_cast<int>(Word{.name = "--arch", .text = word}.integer(1, highest)));
  }
  return architectures;
}

Function generate(const Arguments& arguments) {
  const std::vector<harness::Case> cases = arguments.problems.cases();
  require_public_problems(cases);
  if (cases.size() > 1) fail(Status::invalid, "{} problems were given; a function solves one", cases.size());
  if (arguments.name.empty()) fail(Status::invalid, "the function has no name; add --name NAME");
  check_function_name(arguments.name);
  if (arguments.folder.empty()) fail(Status::invalid, "-o is empty; name a folder");
  if (arguments.folder == standard_stream)
    fail(Status::invalid, "-o is -, but a function takes several files; name a folder");

  const harness::Case& problem = cases.front();
  const GenerateRequest request{.problem = problem.text(),
                                .architectures = architectures_in(arguments.architectures),
                                .with_ptx = arguments.emits("ptx")};
  Function function{.name = arguments.name,
                    .problem = problem.text(),
                    .writes_input = problem.call().as<TransformParameters>().scratch_input};
  harness::check(tilefly_private_generate(&request, &function.generated));
  return function;
}

std::vector<OutputFile> views_of(const Function& function, const Arguments& arguments) {
  std::vector<OutputFile> files;
  if (arguments.emits("plan"))
    files.push_back({function.name + ".plan.txt", plan_text(function), generated_mark});
  if (arguments.emits("html"))
    files.push_back({function.name + ".html", html_text(function), generated_mark});
  for (const CodeReport& code : function.generated.code) {
    for (std::size_t index = 0; const KernelReport& kernel : code.kernels) {
      const std::string stem = format("{}.sm_{}.{}", function.name, code.architecture, index++);
      if (arguments.emits("source")) {
        files.push_back({stem + ".cu", opening_comment(function) + kernel.source, generated_mark});
      }
      if (arguments.emits("ptx")) files.push_back({stem + ".ptx", kernel.ptx});
      if (arguments.emits("cubin")) files.push_back({stem + ".cubin", kernel.cubin});
    }
  }
  return files;
}

std::vector<OutputFile> files_of(const Function& function, const Arguments& arguments) {
  std::vector<OutputFile> files = views_of(function, arguments);
  const Toolchain toolchain;
  const auto add_source = [&](const std::string& name, const std::string& text) {
    toolchain.add(name, text);
    files.push_back({name, text, generated_mark});
  };
  const std::string runner = function.name + "-runner";
  add_source(function.name + ".h", header_text(function));
  add_source(function.name + ".c", source_text(function));
  if (arguments.runner) add_source(runner + ".c", runner_text(function));
  files.push_back({format("lib{}.a", function.name), toolchain.library(function.name), bundle_mark});
  if (arguments.runner) {
    files.push_back(
        {.name = runner, .contents = toolchain.program(runner), .mark = bundle_mark, .is_program = true});
  }
  return files;
}

int run(const Arguments& arguments) {
  const std::vector<OutputFile> files = files_of(generate(arguments), arguments);
  place_files(arguments.folder, files);
  return 0;
}

}  // namespace

Command generate_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "generate",
          .summary = "Compile one problem ahead of time, without a GPU, into a static library and its header",
          .options = arguments->problems.options_with({
              {"--name", &arguments->name, "The function's name, a C identifier"},
              {"--arch", &arguments->architectures, "The GPU architectures to compile for, such as 80,90"},
              {"-o", &arguments->folder, "The folder to write in (default: the current one)"},
              {.name = "--emit",
               .value = &arguments->views,
               .help = "Further views of the plans and their kernels",
               .choices = {"ptx", "cubin", "source", "plan", "html"}},
              {"--runner", &arguments->runner, "Add a program that times the function"},
          }),
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
