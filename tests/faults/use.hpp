// What a program does to have one problem solved, one public call at a time, with the verifier as its judge.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cli/harness/case.hpp"
#include "cli/harness/trial.hpp"

namespace tilefly::test {

enum class Form { one_call, planned };

/// One public call, which allocates nothing outside the library.
using Step = std::function<tilefly_status()>;

/// Makes a step's call, as often as it likes. It throws to give up.
using Caller = std::function<void(const Step&)>;

/// Throws if the call fails.
void call_once(const Step& step);

/// What `work` returns; or, if it throws, "status N: MESSAGE".
std::string fault_in(const std::function<std::string()>& work);

class Use {
 public:
  /// `problem` says where its arrays are.
  explicit Use(const std::string& problem);

  [[nodiscard]] const Call& call() const { return case_.call(); }

  /// Solves the problem twice, on new arrays, and `caller` makes the calls of the first time. Says what was
  /// wrong with a result or what was thrown, if anything. May be called from many threads at once.
  [[nodiscard]] std::string fault(Form form, const Caller& caller = call_once) const;

  /// The same for a plan that others may be running too.
  [[nodiscard]] std::string fault(const tilefly_plan& plan) const;

  /// The same through a function that was generated for the problem.
  [[nodiscard]] std::string fault(std::string_view bundle, const Caller& caller) const;

 private:
  using Performer = std::function<void(const void* const* inputs, void* const* outputs, const Caller&)>;

  [[nodiscard]] std::string fault_of(const Performer& performer, const Caller& caller) const;

  harness::Case case_;
  harness::Trial trial_;
};

}  // namespace tilefly::test
