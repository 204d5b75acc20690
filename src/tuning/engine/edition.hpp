#pragma once

#include "tuning/engine/definition.hpp"
#include "tuning/space/space.hpp"
#include "tuning/tuners/tuner.hpp"

namespace rotund {

/// A definition, with the objects that it names.
struct Edition {
  Definition definition;
  /// Null for a bare set.
  std::unique_ptr<const Space> space;
  TunerPtr tuner;
};

/// Makes every choice that the options leave open.
Edition new_edition(const StudyOptions& options);

/// `custom` is needed if the definition has a custom set.
Edition stored_edition(Definition stored, const std::shared_ptr<const ActionSet>& custom);

/// `current`, with what `given` gives in place of its own.
StudyOptions changed_options(StudyOptions current, const StudyOptions& given);

/// `given`, with its set and learner spelt as a definition like `stored` would have them.
StudyOptions spelt_like(StudyOptions given, const Definition& stored);

}  // namespace rotund
