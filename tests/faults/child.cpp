#include "faults/child.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

/// No exception may reach the test's own code, which would then go on in both processes.
[[noreturn]] void work_and_exit(const std::function<std::string()>& work, int pipe) noexcept {
  const std::string answer = work();
  std::exit(write(pipe, answer.data(), answer.size()) == std::ssize(answer) ? 0 : 1);
}

}  // namespace

Child::Child(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  static_cast<void>(std::fflush(nullptr));
  if (pipe2(ends.data(), O_CLOEXEC) == 0) id_ = fork_at_rest();
  if (id_ < 0) fail(Status::internal, "cannot start a process");
  if (id_ == 0) work_and_exit(work, ends[1]);
  close(ends[1]);
  pipe_ = ends[0];
}

std::string Child::answer() const {
  std::string answer;
  std::array<char, 4096> buffer{};
  for (ssize_t got = 0; (got = read(pipe_, buffer.data(), buffer.size())) > 0;)
    answer.append(buffer.data(), got);
  close(pipe_);
  int status = -1;
  waitpid(id_, &status, 0);
  if (WIFSIGNALED(status)) return answer + format("killed by signal {}", WTERMSIG(status));
  return status == 0 ? answer : answer + format("exit status {}", WEXITSTATUS(status));
}

}  // namespace tilefly::test
