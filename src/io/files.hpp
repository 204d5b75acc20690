#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rotund {

struct FileCloser {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

File open_file(const std::filesystem::path& path, const char* mode);
/// Throws a `FileError` with the system's reason, for use right after a failed call.
[[noreturn]] void refuse_file(std::string_view verb, const std::filesystem::path& path);

/// The whole of a parameter, sweep or model file.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes);

/// Replaces the file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// Writes `bytes` and waits until they are on disk.
void write_through(std::FILE* file, std::string_view bytes, const std::filesystem::path& path);

/// Locks the folder of `path` against other processes that do the same, until the result goes.
File lock_folder_of(const std::filesystem::path& path);

/// Refuses an output that cannot be written, or that is the input, before a long job begins.
void check_output(const std::filesystem::path& output, const std::filesystem::path& input = {});

/// The same for several, which must also differ from each other.
void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& inputs);

/// A CSV cell that stays text: quoted where needed, and never a spreadsheet formula.
std::string csv_text(std::string_view text);
std::string csv_quoted(std::string_view text);
/// Exact, or empty if there is no finite number.
std::string csv_number(std::optional<double> number);

}  // namespace rotund
