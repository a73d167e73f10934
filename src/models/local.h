#pragma once

#include <memory>

#include "models/model.h"

namespace querent::models {

/// A model that this process fetches and serves itself. The server stays up until the model is destroyed.
std::unique_ptr<Model> make_local(const Settings& settings);

/// What `local` would use now, for a person: the runtime and the model, or what a first question will fetch.
std::string describe_local(const Settings& settings);

}  // namespace querent::models
