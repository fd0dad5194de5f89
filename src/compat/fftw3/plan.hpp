// What an fftw_plan of ours points to.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "compat/fftw3/original.hpp"
#include "compat/fftw3/repacked.hpp"
#include "compat/fftw3/request.hpp"
#include "compat/placement.hpp"

namespace tilefly::fftw {

/// Every way to compute one transform.
class Methods {
 public:
  Methods(Transform transform, int threads);
  ~Methods();
  Methods(const Methods&) = delete;
  Methods& operator=(const Methods&) = delete;

  /// Has the program's FFTW plan it too. False if that declines.
  bool add_original(const Original& library, const Arrays& arrays, unsigned flags);

  /// From now on the CPU engine takes the place of FFTW's plan, if it is faster on arrays like these.
  void measure(const Arrays& arrays);

  /// `device` is the ordinal of the arrays' GPU, or -1. The work is complete on return.
  compat::Placement execute(const char* routine, const Arrays& arrays, int device) const;

  [[nodiscard]] const Transform& transform() const { return transform_; }
  [[nodiscard]] const HostWork& work() const { return work_; }
  [[nodiscard]] double operations() const { return work_.operations; }
  /// Null if there is none.
  [[nodiscard]] void* original_plan() const { return original_plan_; }

 private:
  [[nodiscard]] const Repacked& repacked() const;
  [[nodiscard]] compat::Attempt compute(const Arrays& arrays, tilefly_options options, int device) const;

  Transform transform_;
  int threads_;
  HostWork work_;
  const Original* library_ = nullptr;
  void* original_plan_ = nullptr;
  bool beats_original_ = false;
  std::optional<Direct> direct_;
  mutable std::atomic<const Repacked*> repacked_ = nullptr;  ///< Owned, and made when first needed.
};

class Plan {
 public:
  /// Throws where FFTW has no plan.
  explicit Plan(const Request& request);
  ~Plan();
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Null if `handle` is a plan of FFTW's own.
  static const Plan* behind(const void* handle);

  /// As in FFTW, a copy is the same plan with one more owner.
  void add_owner() const { ++owners_; }
  /// Whether that was the last.
  [[nodiscard]] bool remove_owner() const { return --owners_ == 0; }

  /// `arrays` is arrays() itself, or new arrays.
  void execute(const char* routine, const Arrays& arrays) const;

  [[nodiscard]] const Arrays& arrays() const { return arrays_; }
  [[nodiscard]] const Methods& methods() const { return methods_; }

 private:
  void add_original(const Request& request);

  /// "Tilefly!". FFTW's plans begin with a pointer, and no address has these upper bits.
  static constexpr std::uint64_t our_mark = 0x54696c65666c7921;

  std::uint64_t mark_ = our_mark;  ///< Must come first.
  mutable std::atomic<std::size_t> owners_ = 1;
  Arrays arrays_;
  int device_;
  Methods methods_;
  /// For separate arrays, if the plan was made on two NULL ones. Those look like one array in place.
  std::unique_ptr<Methods> methods_apart_;
};

}  // namespace tilefly::fftw
