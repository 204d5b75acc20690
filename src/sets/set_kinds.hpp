#pragma once

#include <filesystem>
#include <functional>

#include "core/arguments.hpp"
#include "rotund/catalog/set_choice.hpp"
#include "sets/geometry.hpp"

namespace rotund {

struct BuiltSet {
  GeometryPtr geometry;
  /// A short spec for people, or "custom".
  std::string label;
  /// A spec that needs no file, and is the same for equal sets. Empty for a custom set.
  std::function<std::string()> portable_spec;
};

/// `dimension` is that of the table or the parameters, if there are any. `origin` names them.
BuiltSet build_set(const SetChoice& choice, std::optional<std::size_t> dimension = std::nullopt,
                   std::string_view origin = "the table");

/// The values of a set's spec that may be paths, from `folder`.
std::vector<std::filesystem::path> files_named(std::string_view spec,
                                               const std::filesystem::path& folder = {});

std::vector<Kind> set_kinds();

}  // namespace rotund
