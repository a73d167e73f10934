#include "gate/row_guard.h"

namespace querent::gate {
namespace {

/// Reading a short remainder is cheaper than an interrupt, which takes a second connection.
constexpr uint64_t kWorthDraining = 1000;

}  // namespace

Result<> RowGuard::begin(std::span<const ResultColumn> columns) {
  if (!close()) return {};
  open_.emplace();
  rows_ = dropped_ = 0;
  delivery_ = sink_.begin(columns);
  return {};
}

Result<> RowGuard::row(std::span<const Cell> cells) {
  if (dropped_ > 0 || !delivery_ || !fits(cells)) {
    if (delivery_) open_->truncated = true;
    if ((++dropped_ > kWorthDraining || limits_.bytes) && may_interrupt_) watch_.stop(Watch::Cause::enough_rows);
  } else if (!may_interrupt_ || !watch_.is_stopping()) {
    if (Result<> sent = sink_.row(cells); !sent) delivery_ = std::move(sent);
  }
  return {};
}

Result<> RowGuard::end(const ResultSummary& summary) {
  // Held back, because a result that was interrupted can end as if it were whole.
  if (open_) open_->affected_rows = summary.affected_rows;
  return {};
}

Result<> RowGuard::close() {
  if (open_ && delivery_) delivery_ = sink_.end(*open_);
  open_.reset();
  return delivery_;
}

bool RowGuard::fits(std::span<const Cell> cells) {
  if (limits_.bytes) {
    for (const Cell& cell : cells) bytes_ += cell.bytes.size() + 1;
  }
  return (!limits_.rows || ++rows_ <= *limits_.rows) && bytes_ <= limits_.bytes.value_or(0);
}

}  // namespace querent::gate
