#include "assistant/reply.h"

#include <cstdint>

#include "models/event_stream.h"

using namespace querent;

/// A model's reply, as a stream that arrives in two pieces and as the text that a statement is taken from.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  models::EventStream stream([](const json::value& /*event*/) { return true; });
  if (stream.feed(text.substr(0, size / 2)) && stream.feed(text.substr(size / 2))) stream.finish();
  assistant::read_reply(text, {.engine = static_cast<Engine>(size % 4)});
  return 0;
}
