#pragma once

#include "numeric/random.hpp"
#include "robust/solvers/certificate.hpp"

namespace rotund::robust {

/// The sublinear perceptron of Clarkson, Hazan and Woodruff. A step reads one row and one column.
void train_perceptron(const Problem& problem, const Random& random, Certificate& certificate);

}  // namespace rotund::robust
