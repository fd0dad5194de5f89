// Checks that run in a forked process, so that each may start CUDA afresh, or crash.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace tilefly::test {

class Child {
 public:
  /// The child ends by `exit`, so the library's own destructors run too.
  explicit Child(const std::function<std::string()>& work);

  [[nodiscard]] pid_t id() const { return id_; }

  /// Waits, once. What `work` returned, followed by how the process ended unless that was cleanly.
  [[nodiscard]] std::string answer() const;

 private:
  pid_t id_ = -1;
  int pipe_ = -1;
};

inline std::string in_child(const std::function<std::string()>& work) { return Child(work).answer(); }

}  // namespace tilefly::test
