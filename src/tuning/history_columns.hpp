#pragma once

#include <map>

#include "tuning/engine/definition.hpp"

namespace rotund {

const char* name_of(Fate fate);

/// The columns of a study's history: five of its own, one for each parameter that it ever had, and
/// then those for controls, workers and guards that it has a use for.
class HistoryColumns {
 public:
  static constexpr std::size_t kOwn = 5;

  HistoryColumns(const std::vector<Definition>& definitions, bool controls, bool workers);

  const std::vector<std::string>& names() const { return names_; }
  /// One for each column after the study's own, valid until the next call.
  const std::vector<std::optional<Value>>& values(const PastAsk& ask);

  std::string csv_header() const;
  std::string csv_row(const PastAsk& ask);

 private:
  /// Returns its place. `prefix` goes before a name that is taken.
  std::size_t append(const std::string& name, const std::string& prefix);

  std::vector<std::string> names_;
  std::vector<std::int64_t> first_ids_;
  /// For each definition, where its coordinates go.
  std::vector<std::vector<std::size_t>> places_;
  std::optional<std::size_t> control_, worker_;
  std::map<std::string, std::size_t> guards_;
  std::vector<std::optional<Value>> values_;
};

/// A parameter's name, unless one of the history's own columns has that.
std::string column_name(const std::string& parameter);

}  // namespace rotund
