#include "api/boundary/guard.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "api/private/common.hpp"
#include "api/private/mpi.hpp"
#include "base/error.hpp"

namespace tilefly::api {
namespace {

/// Holds every solver's reason for a refusal. A fixed array needs no memory at the time of a failure, and no
/// destructor that could outlive the library.
thread_local std::array<char, 4096> last_error{};
thread_local bool can_retry = false;

tilefly_status record(Status status, const char* function, const char* cause) {
  static_cast<void>(std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, cause));
  return static_cast<tilefly_status>(status);
}

}  // namespace

tilefly_status report_failure(const char* function) noexcept {
  can_retry = false;
  try {
    throw;
  } catch (const LateError& error) {
    return record(error.status(), function, error.what());
  } catch (const Error& error) {
    can_retry = !is_fault_of_call(error.status());
    return record(error.status(), function, error.what());
  } catch (const std::bad_alloc&) {
    return record(Status::no_memory, function, "the host is out of memory");
  } catch (const std::length_error&) {
    return record(Status::no_memory, function, "a table would be larger than the host's memory");
  } catch (const std::exception& error) {
    return record(Status::internal, function, error.what());
  } catch (...) {
    return record(Status::internal, function, "an exception of unknown type");
  }
}

}  // namespace tilefly::api

const char* tilefly_last_error() { return tilefly::api::last_error.data(); }

bool tilefly_private_can_retry() { return tilefly::api::can_retry; }

tilefly_status tilefly_private_fail(const char* function, tilefly_status status, const char* cause) {
  return tilefly::api::record(static_cast<tilefly::Status>(status), function, cause);
}
