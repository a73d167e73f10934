#pragma once

#include <memory>
#include <string>

#include "base/time.h"

namespace querent::http {

class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count(const std::string& operation, int status, Clock::duration elapsed);

  /// In Prometheus's text format.
  std::string text() const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace querent::http
