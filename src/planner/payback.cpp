#include "planner/payback.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/fork_safe.hpp"
#include "base/lru_cache.hpp"
#include "machine/cpu_profile.hpp"

namespace tilefly {
namespace {

/// Some megabytes. A program with more problems than this seldom comes back to the oldest.
constexpr std::size_t most_accounts = 16384;

struct Accounts {
  ForkSafeMutex mutex;
  LruCache<std::string, std::shared_ptr<Payback>> by_problem{most_accounts};
};

std::int64_t in_picoseconds(double seconds) { return std::llround(seconds * 1e12); }

}  // namespace

std::shared_ptr<Payback> Payback::of(const Problem& problem, const Target& target) {
  const std::string key = format("{} {}", target.device->ordinal(), to_text(problem));
  auto& accounts = immortal<Accounts>();
  const std::scoped_lock lock(accounts.mutex);
  std::shared_ptr<Payback> account = accounts.by_problem.find(key).value_or(std::make_shared<Payback>());
  accounts.by_problem.insert(key, account, 1);
  return account;
}

void Payback::add(double saving) {
  if (!is_reached())
    picoseconds_ += in_picoseconds(std::min<double>(saving, machine::cpu::compiling_seconds));
}

void Payback::settle() { add(machine::cpu::compiling_seconds); }

bool Payback::is_reached() const { return picoseconds_ >= in_picoseconds(machine::cpu::compiling_seconds); }

}  // namespace tilefly
