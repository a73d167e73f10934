#include "http/listener.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <list>
#include <thread>

namespace querent::http {
namespace {

constexpr size_t kMostClients = 1000;
constexpr std::string_view kTooMany =
    "HTTP/1.1 429 Too Many Requests\r\nRetry-After: 1\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

struct Client {
  system::Descriptor socket;
  std::atomic<bool> is_done = false;
  /// Its stop token says that the client has gone.
  std::jthread thread;
};

/// Accepts clients, and notices those that hang up while their threads are busy.
class Reception {
 public:
  Reception(int socket, const TlsContext& tls, const Handler& handler) : socket_(socket), tls_(tls), handler_(handler) {
    watch(socket_, EPOLLIN, &socket_);
    watch(bell_.get(), EPOLLIN, &bell_);
  }

  void run(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { ring(); });
    std::array<epoll_event, 64> events{};
    while (!stop.stop_requested()) {
      const int count = epoll_wait(epoll_.get(), events.data(), events.size(), -1);
      for (const epoll_event& event : std::span(events).first(std::max(count, 0))) attend(event.data.ptr);
      clients_.remove_if([](const Client& client) { return client.is_done.load(); });
    }
    // Reads are cancelled; a write runs to its end and can still be answered.
    for (Client& client : clients_) {
      client.thread.request_stop();
      shutdown(client.socket.get(), SHUT_RD);
    }
    clients_.clear();
  }

 private:
  void attend(void* source) {
    if (source == &socket_) {
      accept_client();
    } else if (eventfd_t rings = 0; source == &bell_) {
      eventfd_read(bell_.get(), &rings);
    } else {
      static_cast<Client*>(source)->thread.request_stop();
    }
  }

  void accept_client() {
    system::Descriptor socket(accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket) return;
    if (clients_.size() >= kMostClients) {
      Stream(socket.get(), nullptr).write(kTooMany);
      return;
    }
    const int on = 1;
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    Client& client = clients_.emplace_back();
    client.socket = std::move(socket);
    watch(client.socket.get(), EPOLLRDHUP | EPOLLONESHOT, &client);
    client.thread = std::jthread([this, &client](const std::stop_token& abandoned) {
      Stream stream(client.socket.get(), tls_, abandoned);
      converse(stream, abandoned, handler_);
      // A child process may hold a copy of the socket for a moment, which would keep it watched.
      epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, client.socket.get(), nullptr);
      client.is_done = true;
      ring();
    });
  }

  void watch(int fd, uint32_t events, void* source) {
    epoll_event event{.events = events, .data = {.ptr = source}};
    epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event);
  }

  void ring() { eventfd_write(bell_.get(), 1); }

  int socket_;
  const TlsContext& tls_;
  const Handler& handler_;
  system::Descriptor epoll_{epoll_create1(EPOLL_CLOEXEC)};
  system::Descriptor bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::list<Client> clients_;
};

}  // namespace

Result<Listener> Listener::bind(const std::string& address, int port) {
  const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.c_str(), std::to_string(port).c_str(), &wanted, &found); error != 0) {
    return fail(Errc::usage, "cannot listen on {}: {}", address, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
  system::Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), found->ai_addr, &found->ai_addrlen) != 0) {
    return system::file_error("listen on", fmt::format("{}:{}", address, port), Errc::usage);
  }
  // The port lies at the same place in an IPv6 address.
  return Listener(std::move(socket), ntohs(reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_port));
}

void Listener::serve(const TlsContext& tls, const Handler& handler, const std::stop_token& stop) {
  // The usual soft limit of 1,024 files is less than our clients and their database connections need.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max<rlim_t>(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 8 * kMostClients));
    setrlimit(RLIMIT_NOFILE, &files);
  }
  Reception(socket_.get(), tls, handler).run(stop);
}

}  // namespace querent::http
