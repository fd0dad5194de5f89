// Between the main library's statuses and this one's exceptions.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <string_view>

#include "base/error.hpp"

namespace tilefly::mpi {

/// Throws what a call of the main library reported, without that call's name.
inline void check(tilefly_status status) {
  if (status == TILEFLY_OK) return;
  const std::string_view message = tilefly_last_error();
  throw Error(static_cast<Status>(status), std::string(message.substr(message.find(' ') + 1)));
}

/// Has a fixed size, so that it can be made without memory and sent as it is.
struct Failure {
  tilefly_status status = TILEFLY_OK;
  std::array<char, 2048> cause{};

  void set(Status why, const char* text) {
    status = static_cast<tilefly_status>(why);
    static_cast<void>(std::snprintf(cause.data(), cause.size(), "%s", text));
  }
};

/// The exception being handled.
inline Failure current_failure() noexcept {
  Failure failure;
  try {
    throw;
  } catch (const Failure& thrown) {
    return thrown;
  } catch (const Error& error) {
    failure.set(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    failure.set(Status::no_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    failure.set(Status::internal, error.what());
  }
  return failure;
}

}  // namespace tilefly::mpi
