// tilefly info
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "cli/command.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/library.hpp"

namespace tilefly::cli {
namespace {

int run() {
  std::vector<Fact> facts = harness::machine_facts(true);
  facts.insert(facts.begin(), {.name = "Tilefly", .value = tilefly_version()});
  facts.push_back({.name = "cache folder", .value = cache_folder().value_or("none; set TILEFLY_CACHE_DIR")});
  std::map<std::string, std::string> solvers_by_place;
  for (const SolverReport& solver : harness::all_solvers()) {
    std::string& names = solvers_by_place[solver.place];
    names += (names.empty() ? "" : " ") + solver.name;
  }
  for (const auto& [place, names] : solvers_by_place)
    facts.push_back({.name = place + " solvers", .value = names});
  for (const Fact& fact : facts) harness::print(format("{:<16}{}\n", fact.name + ": ", fact.value));
  return 0;
}

}  // namespace

Command info_command() {
  return {.name = "info", .summary = "Show the GPUs, libraries and solvers that Tilefly finds", .run = run};
}

}  // namespace tilefly::cli
