// Files that the library keeps between runs. They only save time, so no failure here is an error.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefly {

/// TILEFLY_CACHE_DIR, else tilefly/ in XDG_CACHE_HOME or in ~/.cache; nothing if the environment names none
/// of them. It may not exist yet.
std::optional<std::string> cache_folder();

/// The 128-bit xxHash, as 32 hexadecimal digits.
std::string checksum(std::string_view bytes);

/// Replaces a file in one step, so that a reader sees the old contents or the new. The file, and any folder
/// that has to be made for it, are private to the user. False if it cannot be written.
bool write_private_file(const std::string& path, std::string_view contents);

/// Nothing if the file cannot be read, is not a plain file, or could have been written by another user.
std::optional<std::string> read_private_file(const std::string& path);

/// Replaces a file with what `make_contents` gives, which may read it first. Processes take turns at this,
/// and remove what a killed one has left.
bool update_private_file(const std::string& path, const std::function<std::string()>& make_contents);

/// None if the folder cannot be read.
std::vector<std::string> names_in_folder(const std::string& folder);

/// Writing and reading, behind a first line that holds `label` and a checksum. The label names the format and
/// its version; a file with another label, or with any damage, reads as nothing.
bool write_checked_file(const std::string& path, std::string_view label, std::string_view contents);
std::optional<std::string> read_checked_file(const std::string& path, std::string_view label);

}  // namespace tilefly
