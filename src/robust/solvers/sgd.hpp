#pragma once

#include "robust/samplers/sampler.hpp"
#include "robust/solvers/certificate.hpp"

namespace rotund::robust {

/// Stochastic gradient steps on the rows that `sampler` draws, until the certificate reaches its
/// goal or the passes run out. `boost` multiplies the step size, which needs no tuning.
void train_by_sampling(const Problem& problem, Sampler& sampler, double boost,
                       Certificate& certificate);

}  // namespace rotund::robust
