#include "system/tunnel.h"

#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "base/text.h"
#include "base/time.h"
#include "system/files.h"

namespace querent::system {
namespace {

// Long enough to type a passphrase.
constexpr Milliseconds kPatience{90000};
constexpr std::string_view kReady = "tunnel-is-open";

}  // namespace

Result<Tunnel> Tunnel::open(const std::string& via, const std::string& far_end, const std::stop_token& stop) {
  const uint16_t port = TRY(free_loopback_port());
  const Descriptor log(memfd_create("ssh", MFD_CLOEXEC));
  const std::string log_path = fmt::format("/proc/{}/fd/{}", getpid(), log.get());
  // ssh runs its local command once the port listens. Probing the port would count as an aborted login.
  // It shares our terminal, to prompt, but must outlive a Ctrl-C there: the cancel travels through the tunnel.
  Child ssh =
      TRY(Child::start({"/bin/sh", "-c", R"(trap '' INT; exec ssh "$@")", "sh", "-N", "-oExitOnForwardFailure=yes",
                        "-oConnectTimeout=10", "-oControlPath=none", "-oServerAliveInterval=30",
                        "-oPermitLocalCommand=yes", fmt::format("-oLocalCommand=echo {}", kReady), "-L",
                        fmt::format("127.0.0.1:{}:{}", port, far_end), "--", "ssh://" + via},
                       {.output = log_path, .foreground = true}));
  for (const auto start = Clock::now(); !stop.stop_requested(); std::this_thread::sleep_for(Milliseconds(5))) {
    const bool running = ssh.running();
    const std::string said = TRY(read_file(log_path));
    if (running && said.find(kReady) != std::string::npos) return Tunnel(std::move(ssh), port);
    if (!running || since(start) > kPatience) {
      return fail(Errc::database_unreachable, "the SSH tunnel through {} did not open: {}", via,
                  running ? "no answer" : shorten(trim(said), 600));
    }
  }
  return fail(Errc::cancelled, "cancelled while the SSH tunnel was opening");
}

}  // namespace querent::system
