#pragma once

#include "core/arguments.hpp"
#include "simulation/losses/losses.hpp"

namespace rotund {

/// Of a source that is no existing file: whether it was meant as a generator's spec or as a path.
bool spelt_as_generator(std::string_view source);

/// Hidden vectors come from `seed` alone, so all replicates and learners face the same ones.
LossesPtr build_generator(std::string_view spec, const GeometryPtr& set, std::int64_t rounds,
                          std::uint64_t seed);

std::vector<Kind> loss_kinds();

}  // namespace rotund
