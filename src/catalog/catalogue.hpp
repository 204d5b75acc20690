#pragma once

#include "core/arguments.hpp"

namespace rotund {

struct Family {
  std::string_view name;
  std::vector<Kind> kinds;
};

/// Every kind that a spec can name.
std::vector<Family> catalogue();

/// The catalogue as Markdown, which reads well in a terminal too. `name` keeps one family or kind.
std::string catalogue_text(std::string_view name = {});

/// The same as one line of JSON, by family.
std::string catalogue_json();

}  // namespace rotund
