#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace querent {

enum class Errc {
  usage,                  ///< The request itself is wrong.
  not_found,              ///< No such connection, run or saved thing.
  too_large,              ///< Input past a stated limit of size or nesting.
  busy,                   ///< A stated limit of concurrency is reached; the request may be repeated.
  refused,                ///< Policy forbids it. Rewording does not help.
  confirmation_required,  ///< A write that the person has not confirmed.
  engine_unsupported,     ///< The connection has no read-only profile.
  budget_spent,
  rejected,  ///< The database ran into an error of its own.
  timeout,
  cancelled,
  database_unreachable,
  model_unreachable,
  storage,  ///< A file or the store could not be read or written.
};

/// The code that JSON carries, such as "engine-unsupported".
std::string_view name(Errc code);

struct Error {
  Errc code;
  /// Names the cause and, where there is one, the way on. Never holds a password or a key.
  std::string message;
  /// The engine's own error number, or 0.
  int engine_code = 0;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected(std::move(error)); }

template <typename... Args>
tl::unexpected<Error> fail(Errc code, fmt::format_string<Args...> message, Args&&... args) {
  return fail(Error{code, fmt::format(message, std::forward<Args>(args)...)});
}

namespace detail {
template <typename T>
T unwrap(Result<T>&& result) {
  return std::move(*result);
}
inline void unwrap(Result<>&&) {}
}  // namespace detail

}  // namespace querent

/// The value of a Result; on an error, returns that error from the enclosing function.
#define TRY(...)                                                    \
  __extension__({                                                   \
    auto tried_ = (__VA_ARGS__);                                    \
    if (!tried_) return ::querent::fail(std::move(tried_.error())); \
    ::querent::detail::unwrap(std::move(tried_));                   \
  })
