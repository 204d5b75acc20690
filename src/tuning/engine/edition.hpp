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
  /// Null if no parameter has a radius.
  GeometryPtr set;

  /// The settings that a control plays. Those of a bare set are its centre.
  Vector today() const;
  /// A parameter that has no value today, if there is one.
  const Parameter* without_today() const;
  void require_today(std::string_view purpose) const;
};

/// Makes every choice that the options leave open.
Edition new_edition(const StudyOptions& options);

/// `custom` is needed if the definition has a custom set.
Edition stored_edition(Definition stored, const std::shared_ptr<const ActionSet>& custom);

/// `current`, with what `given` gives in place of its own.
StudyOptions changed_options(StudyOptions current, const StudyOptions& given);

/// `given`, with its set and learner spelt as a definition like `stored` would have them.
StudyOptions spelt_like(StudyOptions given, const Definition& stored);

/// Whether what was measured under the one says the same under the other.
bool same_space(const StudyOptions& one, const StudyOptions& other);

}  // namespace rotund
