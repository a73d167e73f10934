#include "base/result.h"

namespace querent {

std::string_view name(Errc code) {
  switch (code) {
    case Errc::usage: return "usage";
    case Errc::not_found: return "not-found";
    case Errc::too_large: return "too-large";
    case Errc::busy: return "busy";
    case Errc::refused: return "refused";
    case Errc::confirmation_required: return "confirmation-required";
    case Errc::engine_unsupported: return "engine-unsupported";
    case Errc::budget_spent: return "budget-spent";
    case Errc::rejected: return "rejected";
    case Errc::timeout: return "timeout";
    case Errc::cancelled: return "cancelled";
    case Errc::database_unreachable: return "database-unreachable";
    case Errc::model_unreachable: return "model-unreachable";
    case Errc::storage: return "storage";
  }
  return {};
}

}  // namespace querent
