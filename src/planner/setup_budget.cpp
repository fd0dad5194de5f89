#include "planner/setup_budget.hpp"

namespace tilefly {
namespace {

/// A program with more problems than this does not repeat them, so nothing is lost by forgetting.
constexpr std::size_t most_accounts = 4096;

/// While earlier set-ups are not repaid, another needs forgone savings of this many times its cost.
constexpr double patience = 10;

}  // namespace

bool SetupBudget::approves(const Bid& bid) {
  if (accounts_.size() >= most_accounts && !accounts_.contains(bid.identity)) accounts_.clear();
  Account& account = accounts_[bid.identity];
  if (!account.is_set_up) {
    account.forgone += bid.saving;
    forgone_ += bid.saving;
    const double cost = bid.set_up + bid.start;
    const bool is_earned = account.forgone >= bid.set_up && forgone_ >= cost;
    const bool is_affordable = balance_ >= 0 || bid.saving >= cost || account.forgone >= patience * cost;
    if (!is_earned || !is_affordable) return false;
    account.is_set_up = true;
    balance_ -= cost;
  }
  balance_ += bid.saving;
  return true;
}

}  // namespace tilefly
