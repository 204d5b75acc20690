#pragma once

#include "rotund/services/model.hpp"

namespace rotund {

/// Refuses a model whose parts do not fit together.
void check_model(const LinearModel& model, const std::string& name);

/// Refuses names of features or classes, from `source`, that a model's file could not keep.
void check_model_names(const LinearModel& model, const std::string& source);

}  // namespace rotund
