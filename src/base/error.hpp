// The one exception that the library throws. The API layer turns it into a status and a message.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "base/format.hpp"

namespace tilefly {

/// The values are those of tilefly_status.
enum class Status : std::int32_t {
  invalid = 1,
  unsupported = 2,
  no_memory = 3,
  no_gpu = 4,
  device_error = 5,
  internal = 6,
  out_of_range = 7,
};

/// Whether the same call would fail in the same way anywhere else.
constexpr bool is_fault_of_call(Status status) {
  return status == Status::invalid || status == Status::internal || status == Status::out_of_range;
}

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

/// A failure after which the call cannot be made again, because what it reads has been overwritten in part.
class LateError : public Error {
 public:
  explicit LateError(const Error& cause) : Error(cause.status(), cause.what()) {}
};

template <class... Arguments>
[[noreturn]] void fail(Status status, fmt::format_string<const Arguments&...> pattern,
                       const Arguments&... arguments) {
  throw Error(status, format_arguments(pattern_text(pattern), fmt::make_format_args(arguments...)));
}

}  // namespace tilefly
