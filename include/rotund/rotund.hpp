#pragma once

// The whole public interface.

#include "rotund/catalog/set_choice.hpp"
#include "rotund/core/error.hpp"
#include "rotund/core/progress.hpp"
#include "rotund/io/sparse_table.hpp"
#include "rotund/io/table.hpp"
#include "rotund/services/data_source.hpp"
#include "rotund/services/describe.hpp"
#include "rotund/services/fit.hpp"
#include "rotund/services/model.hpp"
#include "rotund/services/predict.hpp"
#include "rotund/services/row_sampler.hpp"
#include "rotund/services/run.hpp"
#include "rotund/services/study.hpp"
#include "rotund/services/sweep.hpp"
#include "rotund/services/version.hpp"
#include "rotund/sets/action_set.hpp"
#include "rotund/simulation/results.hpp"
#include "rotund/simulation/sweep_results.hpp"
#include "rotund/study/study_types.hpp"
