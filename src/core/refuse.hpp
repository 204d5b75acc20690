#pragma once

#include <fmt/format.h>

#include <utility>

#include "rotund/core/error.hpp"

namespace rotund {

template <class Kind = Error, class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Kind(fmt::format(message, std::forward<Args>(args)...));
}

template <class Kind = Error, class... Args>
[[noreturn]] void refuse(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Kind(code, fmt::format(message, std::forward<Args>(args)...));
}

/// The remedies follow the cause, in the spelling of whichever front end shows them.
template <class... Args>
[[noreturn]] void refuse_with(std::vector<Remedy> remedies, fmt::format_string<Args...> cause,
                              Args&&... args) {
  throw Error(ErrorCode::kInvalid, fmt::format(cause, std::forward<Args>(args)...),
              std::move(remedies));
}

/// Throws `error` again, with the place that it arose in before its cause.
[[noreturn]] inline void refuse_within(const std::string& place, const Error& error) {
  throw Error(error.code(), place + ": " + error.cause(), error.remedies());
}

}  // namespace rotund
