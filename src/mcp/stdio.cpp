#include "mcp/stdio.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "base/text.h"
#include "mcp/protocol.h"
#include "system/files.h"

namespace querent::mcp {
namespace {

constexpr size_t kLongestLine = size_t{16} << 20;
constexpr int kPipeBytes = 1 << 20;
constexpr size_t kMostWorkers = 32;

/// Answers requests side by side, so that a slow one holds up neither the others nor its own cancellation.
class Dispatcher {
 public:
  Dispatcher(Tools& tools, const app::Caller& caller) : tools_(tools), caller_(caller) {}

  void take(std::string_view line) {
    if (trim(line).empty()) return;
    auto message = parse_json(without_bom(line));
    if (!message) {
      send(error_reply(nullptr, RpcError::parse, message.error().message));
      return;
    }
    const std::scoped_lock lock(mutex_);
    if (member(*message, "method") == "notifications/cancelled") {
      const auto found = open_.find(to_text(member(member(*message, "params"), "requestId")));
      if (found != open_.end()) found->second.request_stop();
      return;
    }
    const std::stop_source& cancel = open_[to_text(member(*message, "id"))];
    queue_.emplace_back(std::move(*message), cancel);
    if (queue_.size() + busy_ > workers_.size() && workers_.size() < kMostWorkers) {
      workers_.emplace_back([this](const std::stop_token& closing) { work(closing); });
    }
    arrived_.notify_one();
  }

  void send(const json::value& reply) {
    const std::string line = to_text(reply) + '\n';
    const std::scoped_lock lock(output_);
    std::ignore = system::write_all(STDOUT_FILENO, line, "stdout");
  }

 private:
  /// Even when closing, it empties the queue: a script may close stdin right after its last request.
  void work(const std::stop_token& closing) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, closing, [this] { return !queue_.empty(); })) {
      const std::pair request = std::move(queue_.front());
      queue_.pop_front();
      ++busy_;
      lock.unlock();
      const std::stop_callback forward(caller_.stop, [&] { request.second.request_stop(); });
      auto reply = answer(tools_, {.actor = caller_.actor, .stop = request.second.get_token()}, request.first);
      lock.lock();
      --busy_;
      open_.erase(to_text(member(request.first, "id")));
      lock.unlock();
      if (reply && !request.second.stop_requested()) send(std::move(*reply));
      lock.lock();
    }
  }

  Tools& tools_;
  const app::Caller& caller_;
  std::mutex output_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<std::pair<json::value, std::stop_source>> queue_;
  /// By the text of the request's id.
  std::map<std::string, std::stop_source> open_;
  size_t busy_ = 0;
  std::vector<std::jthread> workers_;
};

}  // namespace

void serve_stdio(Tools& tools, const app::Caller& caller) {
  // A reply that outgrows the pipe has to wait for the client several times.
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, kPipeBytes);
  Dispatcher dispatcher(tools, caller);
  const system::Descriptor stopped(eventfd(0, EFD_CLOEXEC));
  const std::stop_callback wake(caller.stop, [&] { eventfd_write(stopped.get(), 1); });
  std::array watched{pollfd{.fd = STDIN_FILENO, .events = POLLIN}, pollfd{.fd = stopped.get(), .events = POLLIN}};
  std::array<char, 65536> block;
  std::string line;
  while (poll(watched.data(), watched.size(), -1) > 0 && !caller.stop.stop_requested()) {
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    const auto pieces = split(count > 0 ? std::string_view(block.data(), count) : "\n", '\n');
    for (const std::string_view& piece : pieces) {
      if (line.size() <= kLongestLine) line += piece;
      if (&piece == &pieces.back()) break;
      line.size() <= kLongestLine
          ? dispatcher.take(line)
          : dispatcher.send(error_reply(nullptr, RpcError::invalid_request, "a message may have at most 16 MiB"));
      line.clear();
    }
    if (count <= 0) return;
  }
}

}  // namespace querent::mcp
