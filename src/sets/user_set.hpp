#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// The set itself if it is the library's own. A user's set gets the defaults of `Geometry`, and
/// what it returns is checked.
GeometryPtr as_geometry(std::shared_ptr<const ActionSet> set);

}  // namespace rotund
