#include "models/http.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/text.h"

namespace querent::models {
namespace {

constexpr size_t kMaxErrorBody = 64 << 10;
constexpr size_t kMaxJson = 64 << 20;
constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 300;

template <typename T, auto Release>
using Owned = std::unique_ptr<T, decltype([](T* owned) { Release(owned); })>;

struct Transfer {
  CURL* handle;
  const Receiver& receive;
  HttpResponse response;
};

size_t on_header(char* data, size_t, size_t size, void* context) {
  const std::string_view line(data, size);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<Transfer*>(context)->response.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return size;
}

size_t on_body(char* data, size_t, size_t size, void* context) {
  auto& [handle, receive, response] = *static_cast<Transfer*>(context);
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response.status);
  if (response.ok()) return receive(response.status, {data, size}) ? size : 0;
  response.error_body.append(data, size);
  return response.error_body.size() < kMaxErrorBody ? size : 0;
}

void configure(CURL* handle, const HttpRequest& request) {
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "querent/" QUERENT_VERSION);
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, request.follow_redirects ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 5L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  if (request.timeout.count() == 0) {
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  }
  if (is_loopback(request.url)) curl_easy_setopt(handle, CURLOPT_PROXY, "");
  if (const char* bundle = std::getenv("SSL_CERT_FILE")) curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
  if (!request.body.empty()) curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.c_str());
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
}

/// The multi interface, because only it can be woken at once by a stop request.
CURLcode perform(CURL* handle, const std::stop_token& stop) {
  const Owned<CURLM, curl_multi_cleanup> multi(curl_multi_init());
  curl_multi_add_handle(multi.get(), handle);
  const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi.get()); });
  int count = 0;
  while (!stop.stop_requested() && curl_multi_perform(multi.get(), &count) == CURLM_OK && count > 0) {
    curl_multi_poll(multi.get(), nullptr, 0, 1000, nullptr);
  }
  const CURLMsg* done = curl_multi_info_read(multi.get(), &count);
  const CURLcode code = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl_multi_remove_handle(multi.get(), handle);
  return code;
}

std::string url_part(const std::string& url, CURLUPart part) {
  const Owned<CURLU, curl_url_cleanup> parsed(curl_url());
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return {};
  if (curl_url_get(parsed.get(), part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) return {};
  return lower(Owned<char, curl_free>(text).get());
}

}  // namespace

Result<HttpResponse> send(const HttpRequest& request, const Receiver& receive, const std::stop_token& stop) {
  [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  const Owned<CURL, curl_easy_cleanup> handle(curl_easy_init());
  const Owned<curl_slist, curl_slist_free_all> headers(curl_slist_append(nullptr, "Expect:"));
  if (!request.body.empty()) curl_slist_append(headers.get(), "Content-Type: application/json");
  for (const auto& header : request.headers) curl_slist_append(headers.get(), header.c_str());

  Transfer transfer{handle.get(), receive, {}};
  configure(handle.get(), request);
  curl_easy_setopt(handle.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle.get(), CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(handle.get(), CURLOPT_WRITEDATA, &transfer);
  const CURLcode code = perform(handle.get(), stop);
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &transfer.response.status);

  if (stop.stop_requested()) return fail(Errc::cancelled, "cancelled");
  if (code == CURLE_OPERATION_TIMEDOUT) return fail(Errc::timeout, "{} did not answer in time", origin_of(request.url));
  if (transfer.response.status == 0) {
    return fail(Errc::model_unreachable, "cannot reach {}: {}", origin_of(request.url), curl_easy_strerror(code));
  }
  transfer.response.complete = code == CURLE_OK;
  return std::move(transfer.response);
}

Result<json::value> fetch_json(const HttpRequest& request, const std::stop_token& stop) {
  std::string body;
  const auto keep = [&](long, std::string_view piece) { return body.append(piece).size() < kMaxJson; };
  const auto response = TRY(send(request, keep, stop));
  if (!response.ok()) return fail(Errc::not_found, "{} answered HTTP {}", origin_of(request.url), response.status);
  return parse_json(body);
}

std::string origin_of(const std::string& url) {
  const auto scheme = url_part(url, CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return {};
  return fmt::format("{}://{}:{}", scheme, url_part(url, CURLUPART_HOST), url_part(url, CURLUPART_PORT));
}

bool is_loopback(const std::string& url) {
  const auto host = url_part(url, CURLUPART_HOST);
  in_addr address{};
  const bool is_ipv4 = inet_pton(AF_INET, host.c_str(), &address) == 1;
  return host == "localhost" || host == "[::1]" || (is_ipv4 && host.starts_with("127."));
}

bool pause_for(Milliseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace querent::models
