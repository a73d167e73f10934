#include "http/conversation.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/text.h"

namespace querent::http {
namespace {

namespace wire = boost::beast::http;

constexpr size_t kLargestHead = size_t{32} << 10;
constexpr size_t kLargestBody = size_t{16} << 20;
constexpr size_t kReadBytes = size_t{16} << 10;
constexpr Milliseconds kHeadPatience{75000};
constexpr Milliseconds kBodyPatience{120000};
constexpr Milliseconds kLinger{1000};

constexpr std::string_view kConstantFields = "X-Content-Type-Options: nosniff\r\n";

class WireExchange final : public Exchange {
 public:
  WireExchange(Stream& stream, boost::beast::flat_buffer& input, std::stop_token abandoned)
      : stream_(stream), input_(input), abandoned_(std::move(abandoned)) {
    parser_.header_limit(kLargestHead);
    parser_.body_limit(kLargestBody);
  }

  Result<> read_head() {
    return read_until([&] { return parser_.is_header_done(); }, kHeadPatience);
  }

  bool leaves_input_unread() const { return !parser_.is_done(); }
  bool can_continue() const { return finished_ && keeps_alive(); }

  std::string_view method() const override { return parser_.get().method_string(); }
  std::string_view target() const override { return parser_.get().target(); }
  std::string_view header(std::string_view name) const override { return parser_.get()[name]; }
  std::stop_token abandoned() const override { return abandoned_; }
  int status() const override { return status_; }

  Result<std::string_view> body() override {
    if (!parser_.is_done() && iequals(header("Expect"), "100-continue")) TRY(write("HTTP/1.1 100 Continue\r\n\r\n"));
    TRY(read_until([&] { return parser_.is_done(); }, kBodyPatience));
    return parser_.get().body();
  }

  Result<> send_part(const Head& head, std::string_view bytes) override { return write(chunk(head, bytes)); }

  Result<> finish(const Head& head, std::string_view bytes) override {
    if (status_ != 0) {
      TRY(write(chunk(head, bytes).append(takes_chunks() ? "0\r\n\r\n" : "")));
    } else {
      TRY(write(head_text(head, fmt::format("Content-Length: {}\r\n", bytes.size()))
                    .append(method() == "HEAD" ? "" : bytes)));
    }
    finished_ = true;
    return {};
  }

 private:
  bool takes_chunks() const { return parser_.get().version() >= 11; }
  bool keeps_alive() const { return parser_.is_done() && takes_chunks() && parser_.get().keep_alive(); }

  Result<> read_until(const std::function<bool()>& is_enough, Milliseconds patience) {
    const auto deadline = Clock::now() + patience;
    while (!is_enough()) {
      boost::beast::error_code error = wire::error::need_more;
      if (input_.size() > 0) input_.consume(parser_.put(input_.data(), error));
      if (error == wire::error::body_limit) return fail(Errc::too_large, "a request's body may have at most 16 MiB");
      if (error == wire::error::header_limit || input_.size() > kLargestHead + kReadBytes) {
        return fail(Errc::too_large, "a request's head may have at most 32 KiB");
      }
      if (!error) continue;
      if (error != wire::error::need_more) return fail(Errc::usage, "not an HTTP request: {}", error.message());
      const size_t count = stream_.read({static_cast<char*>(input_.prepare(kReadBytes).data()), kReadBytes}, deadline);
      if (count == 0) return fail(Errc::cancelled, "the request broke off");
      input_.commit(count);
    }
    return {};
  }

  std::string head_text(const Head& head, std::string_view framing) {
    status_ = head.status;
    std::string text = fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nCache-Control: {}\r\n{}{}", head.status,
                                   std::string_view(wire::obsolete_reason(wire::int_to_status(head.status))),
                                   head.content_type, head.cache_control, kConstantFields, framing);
    for (const auto& [name, value] : head.fields) text.append(name).append(": ").append(printable(value)) += "\r\n";
    return text.append(keeps_alive() ? "\r\n" : "Connection: close\r\n\r\n");
  }

  std::string chunk(const Head& head, std::string_view bytes) {
    std::string text = status_ != 0 ? "" : head_text(head, takes_chunks() ? "Transfer-Encoding: chunked\r\n" : "");
    if (bytes.empty() || !takes_chunks()) return text.append(bytes);
    text.reserve(text.size() + bytes.size() + 32);
    text.append(fmt::format("{:x}\r\n", bytes.size())).append(bytes).append("\r\n");
    return text;
  }

  Result<> write(std::string_view bytes) {
    if (!stream_.write(bytes)) return fail(Errc::cancelled, "the client has gone");
    return {};
  }

  Stream& stream_;
  boost::beast::flat_buffer& input_;
  std::stop_token abandoned_;
  wire::request_parser<wire::string_body> parser_;
  int status_ = 0;
  bool finished_ = false;
};

/// Closing on unread input resets the connection, and the client might lose our answer with it.
void discard_input(Stream& stream) {
  std::array<char, kReadBytes> block;
  const auto deadline = Clock::now() + kLinger;
  while (Clock::now() < deadline && stream.read(block, deadline) > 0) {
  }
}

}  // namespace

void converse(Stream& stream, const std::stop_token& abandoned, const Handler& handler) {
  boost::beast::flat_buffer input;
  for (;;) {
    WireExchange exchange(stream, input, abandoned);
    if (const Result<> head = exchange.read_head()) {
      handler(exchange);
    } else if (head.error().code != Errc::cancelled) {
      std::ignore = exchange.reply(json::object{{"error", to_json(head.error())}},
                                   head.error().code == Errc::too_large ? 413 : 400);
    }
    if (exchange.can_continue() && !abandoned.stop_requested()) continue;
    if (exchange.status() != 0 && exchange.leaves_input_unread()) discard_input(stream);
    return;
  }
}

}  // namespace querent::http
