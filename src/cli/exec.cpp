// tilefly exec
#include <dlfcn.h>
#include <sys/wait.h>
#include <tilefly/tilefly.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <memory>
#include <ranges>
#include <system_error>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "cli/call_report.hpp"
#include "cli/command.hpp"
#include "cli/harness/jobs.hpp"
#include "compat/drop_ins.hpp"

namespace tilefly::cli {
namespace {

// As shells have them.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;
constexpr int exit_by_signal = 128;

struct Arguments {
  bool report = false;
  Words only;
  Words program;
};

/// With an audit module the loader sizes threads' static storage before it has seen the program's libraries,
/// and leaves them under 2 KiB. jemalloc alone needs more.
constexpr int spare_thread_bytes = 8192;

/// They lie beside the libtilefly that this process has loaded.
std::string path_of(std::string_view name) {
  Dl_info library{};
  dladdr(tilefly_version(), &library);
  std::string path =
      std::filesystem::absolute(library.dli_fname).parent_path() / format("libtilefly-{}.so.1", name);
  if (path.find_first_of(" :") != std::string::npos) {
    fail(Status::unsupported, "LD_PRELOAD cannot hold the space or colon in {}; install elsewhere", path);
  }
  return path;
}

std::string required_path_of(std::string_view name, const char* need) {
  std::string path = path_of(name);
  if (!std::filesystem::exists(path)) fail(Status::unsupported, "{} is missing; {}", path, need);
  return path;
}

void set_variable(const char* name, const std::string& value) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  if (setenv(name, value.c_str(), 1) != 0) throw std::bad_alloc();
}

/// For a variable that holds a list, with colons between.
void put_first(const char* name, const std::string& item) {
  const std::string_view others = environment_variable(name);
  set_variable(name, others.empty() ? item : format("{}:{}", item, others));
}

/// Undoes an outer `tilefly exec`, whose choice may have been another.
void remove_ours(const char* name, std::initializer_list<std::string_view> libraries) {
  const std::string_view list = environment_variable(name);
  Words others;
  for (const auto part : std::views::split(list, ':')) {
    const std::string_view item(part.begin(), part.end());
    if (std::ranges::none_of(libraries, [&](std::string_view library) { return item == path_of(library); }))
      others.emplace_back(item);
  }
  if (!list.empty()) set_variable(name, join(others, ':'));
}

/// Ours come before a BLAS that the user preloads.
void add_drop_ins(const Words& only) {
  const auto is_chosen = [&](std::string_view name) {
    return only.empty() || std::ranges::count(only, name) > 0;
  };
  const std::string preload =
      required_path_of("preload", "exec needs a build with shared libraries and libstdc++.a");
  remove_ours("LD_PRELOAD", {"cufft", "cublas", "preload"});
  remove_ours("LD_AUDIT", {"audit"});
  Words preloaded;
  for (const char* const name : {"cufft", "cublas"}) {
    if (only.empty() ? std::filesystem::exists(path_of(name)) : is_chosen(name))
      preloaded.push_back(required_path_of(name, "it needs a build with CUDA"));
  }
  // It is last, since it looks for the next definition of their names too.
  preloaded.push_back(preload);
  put_first("LD_PRELOAD", join(preloaded, ':'));
  // AddressSanitizer ends a program in which it is not the first library, for fear of another malloc, and
  // ours has none.
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
  Words left_out;
  for (const std::string_view name : compat::drop_in_names) {
    if (!is_chosen(name)) left_out.emplace_back(name);
  }
  set_variable(compat::left_out_variable, join(left_out, ','));
  // Some tools cannot run beside an audit module, and without a driver it has no use.
  if (preloaded.size() == 1 || dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) return;
  put_first("LD_AUDIT", path_of("audit"));
  put_first("GLIBC_TUNABLES", format("glibc.rtld.optional_static_tls={}", spare_thread_bytes));
}

/// Returns only if that fails, with the exit status.
int become(Words program) {
  std::vector<char*> words;
  for (std::string& word : program) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const int cause = errno;
  harness::warn(format("cannot run {}: {}", program.front(), std::generic_category().message(cause)));
  return cause == ENOENT ? exit_not_found : exit_cannot_run;
}

/// Signals for this process go to the child, except those that a terminal sends to both anyway. Its
/// hang-up goes to the leader of the session alone.
int run_as_child(const Words& program) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, number);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &awaited, &before);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it were ignored, the exit status would be lost.
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    _exit(become(program));
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    const bool is_news = sigwaitinfo(&awaited, &signal) > 0 && signal.si_signo != SIGCHLD;
    const bool is_for_us_alone =
        signal.si_code != SI_KERNEL || (signal.si_signo == SIGHUP && getsid(0) == getpid());
    if (is_news && is_for_us_alone) kill(child, signal.si_signo);
  }
  return WIFSIGNALED(status) ? exit_by_signal + WTERMSIG(status) : WEXITSTATUS(status);
}

int run(const Arguments& arguments) {
  if (arguments.program.empty()) {
    harness::warn("exec needs a program, as in: tilefly exec -- ./program");
    return exit_usage;
  }
  // A mistake in these is better reported now than from inside the program.
  default_backend();
  default_accuracy();
  default_threads();
  add_drop_ins(arguments.only);
  if (!arguments.report) return become(arguments.program);

  const CallReport report;
  set_variable(compat::tally_variable, report.path());
  const int status = run_as_child(arguments.program);
  // A script may also end with these, after it has run other programs.
  const bool never_ran =
      (status == exit_cannot_run || status == exit_not_found) && !report.has_seen_a_process();
  if (!never_ran) static_cast<void>(std::fputs(report.text().c_str(), stderr));
  return status;
}

}  // namespace

Command exec_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "exec",
          .summary =
              "Run a program with its cuFFT, cuBLAS, FFTW and BLAS calls sped up: tilefly exec [OPTION...] "
              "-- PROGRAM [ARGUMENT...]",
          .options = {{"--report", &arguments->report, "End with a table of the calls, on stderr"},
                      {"--only",
                       &arguments->only,
                       "The drop-ins to use; by default, all",
                       {compat::drop_in_names.begin(), compat::drop_in_names.end()}}},
          .run = [arguments] { return run(*arguments); },
          .command_line = &arguments->program};
}

}  // namespace tilefly::cli
