#pragma once

#include <optional>

#include "io/descriptor.hpp"

// A kill can leave a journal or a log beside a study, which SQLite would apply to whatever file has
// the study's name by then. These read just enough of SQLite's formats to see whose they are.
namespace rotund {

/// The start of a database's first page.
struct DatabaseHeader {
  static constexpr std::size_t kBytes = 100, kCounterAt = 24, kCounterAgainAt = 92;

  explicit DatabaseHeader(std::string_view bytes);

  bool uses_log = false;
  /// With a journal, each commit raises it by one.
  std::uint32_t counter = 0;
  std::uint32_t page_size = 0, application_id = 0;
};

bool has_leftover(const std::filesystem::path& study, std::string_view suffix);

/// The header that rolling back the study's journal would restore, if there is one.
std::optional<DatabaseHeader> header_in_journal(const std::filesystem::path& study);

/// Refuses a journal or a log that was not written for the file as it is now. Nobody else may be
/// writing. `thorough` reads the whole study if it has a log.
void check_leftovers(const std::filesystem::path& study, const DatabaseHeader& header,
                     const std::string& name, bool thorough);

}  // namespace rotund
