#pragma once

#include <functional>

#include "rotund/core/error.hpp"

namespace rotund {

/// Called about ten times a second, on the thread that started the job, with the share done.
/// Return false to stop the job, which then throws `Cancelled`.
using Progress = std::function<bool(double share_done)>;

}  // namespace rotund
