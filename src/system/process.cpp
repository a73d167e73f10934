#include "system/process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <latch>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "system/files.h"

namespace querent::system {
namespace {

constexpr auto kGrace = std::chrono::seconds(3);
constexpr size_t kMaxOutput = 16 << 20;
constexpr int kCouldNotRun = 127;

struct Launch {
  std::filesystem::path program;
  std::vector<std::string> argv;
  std::vector<std::string> environment;
  int out;
  int err;
  bool foreground;
};

Result<Launch> prepare(const std::vector<std::string>& argv, const ChildOptions& options, int out, int err) {
  if (argv.empty()) return fail(Errc::usage, "the command is empty");
  const auto program = find_program(argv[0]);
  if (!program) return fail(Errc::not_found, "the program {} was not found", argv[0]);
  Launch launch{*program, argv, {}, out, err, options.foreground};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!options.environment.contains(name)) launch.environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : options.environment) launch.environment.push_back(name + "=" + value);
  return launch;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (auto& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(Launch& launch) {
  const auto argv = pointers_to(launch.argv);
  const auto environment = pointers_to(launch.environment);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;

  // Other threads may hold locks, so from here on only async-signal-safe calls.
  for (const int number : {SIGINT, SIGTERM, SIGPIPE}) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(kCouldNotRun);
  if (!launch.foreground) setpgid(0, 0);
  dup2(launch.out, STDOUT_FILENO);
  dup2(launch.err, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  closefrom(STDERR_FILENO + 1);
  execve(launch.program.c_str(), argv.data(), environment.data());
  _exit(kCouldNotRun);
}

}  // namespace

/// The parent-death signal comes when the forking thread ends, so each child has a thread that outlives it.
class Child::State {
 public:
  static Result<std::unique_ptr<State>> start(Launch launch) {
    auto state = std::make_unique<State>();
    state->keeper_ = std::jthread([&launch, self = state.get()] { self->keep(launch); });
    state->spawned_.wait();
    if (state->pid_ < 0) return fail(Errc::busy, "the system could not start {}", launch.argv[0]);
    return state;
  }

  ~State() { end(); }

  std::optional<int> status() {
    const std::lock_guard lock(mutex_);
    return status_;
  }

  int wait(const std::stop_token& stop) {
    {
      std::unique_lock lock(mutex_);
      if (ended_.wait(lock, stop, [this] { return status_.has_value(); })) return *status_;
    }
    return end();
  }

 private:
  void keep(Launch& launch) {
    pid_ = spawn(launch);
    spawned_.count_down();
    siginfo_t info{};
    while (pid_ > 0 && waitid(P_PID, pid_, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    // Reaping under the lock keeps `end` from signalling an id that another process has taken since.
    const std::lock_guard lock(mutex_);
    if (pid_ > 0) waitpid(pid_, nullptr, 0);
    status_ = info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    ended_.notify_all();
  }

  int end() {
    std::unique_lock lock(mutex_);
    const auto has_ended = [this] { return status_.has_value(); };
    for (const int number : {SIGTERM, SIGKILL}) {
      if (!status_ && pid_ > 0 && kill(-pid_, number) != 0) kill(pid_, number);
      if (ended_.wait_for(lock, kGrace, has_ended)) break;
    }
    ended_.wait(lock, has_ended);
    return *status_;
  }

  pid_t pid_ = -1;
  std::latch spawned_{1};
  std::mutex mutex_;
  std::condition_variable_any ended_;
  std::optional<int> status_;
  std::jthread keeper_;
};

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const auto runnable = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string_view::npos) {
    return runnable(name) ? std::optional<std::filesystem::path>(name) : std::nullopt;
  }
  const char* folders = std::getenv("PATH");
  for (const auto folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    auto path = std::filesystem::path(folder) / name;
    if (!folder.empty() && runnable(path)) return path;
  }
  return std::nullopt;
}

Child::Child(std::unique_ptr<State> state) : state_(std::move(state)) {}
Child::Child(Child&&) noexcept = default;
Child& Child::operator=(Child&&) noexcept = default;
Child::~Child() = default;

Result<Child> Child::start(const std::vector<std::string>& argv, const ChildOptions& options) {
  const char* path = options.output.empty() ? "/dev/null" : options.output.c_str();
  const Descriptor output(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (output.get() < 0) return fail(Errc::storage, "cannot write {}: {}", path, std::strerror(errno));
  return Child(TRY(State::start(TRY(prepare(argv, options, output.get(), output.get())))));
}

bool Child::running() const { return !state_->status(); }

int Child::wait(const std::stop_token& stop) { return state_->wait(stop); }

Result<std::string> output_of(const std::vector<std::string>& argv) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return fail(Errc::busy, "cannot make a pipe: {}", std::strerror(errno));
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  Child child(TRY(Child::State::start(TRY(prepare(argv, {.foreground = true}, ends[1], STDERR_FILENO)))));
  writing = Descriptor();

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(reading.get(), buffer.data(), buffer.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) output.append(buffer.data(), count);
    if (output.size() > kMaxOutput) return fail(Errc::too_large, "{} printed more than 16 MiB", argv[0]);
  }
  if (const int status = child.wait(); status != 0) return fail(Errc::usage, "{} exited with {}", argv[0], status);
  return output;
}

Result<uint16_t> free_loopback_port() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (probe.get() < 0 || bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
    return fail(Errc::busy, "no free port on 127.0.0.1: {}", std::strerror(errno));
  }
  return ntohs(address.sin_port);
}

}  // namespace querent::system
