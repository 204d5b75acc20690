#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>

#include "rotund/core/error.hpp"
#include "rotund/sets/action_set.hpp"

namespace rotund {

/// A spec such as "lp:n=10,p=2", or a set of your own.
struct SetChoice {
  SetChoice() = default;
  SetChoice(std::string text) : spec(std::move(text)) {}
  SetChoice(const char* text) : spec(text) {}
  template <std::derived_from<ActionSet> Set>
  SetChoice(std::shared_ptr<Set> set) : custom(std::move(set)) {}

  bool empty() const { return spec.empty() && !custom; }

  std::string spec;
  std::shared_ptr<const ActionSet> custom;
};

/// The set that a spec names, to call or to check.
std::shared_ptr<const ActionSet> make_set(std::string_view spec);

}  // namespace rotund
