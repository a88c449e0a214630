// Files, with errors that name the path and the cause.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "model/error.hpp"
#include "system/undo.hpp"

namespace warpsweep {

class FileError : public UserError {
 public:
  using UserError::UserError;
};

// Throws a FileError such as "cannot write x: No space left on device", from errno.
[[noreturn]] void fail_to(std::string_view verb, const std::filesystem::path& path);

// A path as it was typed, from `folder`. One that starts with ~/ is from the home folder.
std::filesystem::path path_from(const std::filesystem::path& folder, const std::string& text);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// A file's bytes as the system's own pages, so that a large file costs no memory and no copy. Anything but a plain file
// has no bytes.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

// A file that did not exist before. Each `write` goes straight to the system.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path path);
  void write(std::string_view bytes);
  // Returns once what was written would survive the machine's loss.
  void sync();

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
};

// Makes the file, writes it whole and syncs it.
void write_new_file(const std::filesystem::path& path, std::string_view bytes);

enum class IfPresent { keep, replace };
// Others see the file whole or not at all, even if this process is killed. Makes any folders that it needs.
void publish_file(const std::filesystem::path& path, std::string_view bytes, IfPresent if_present);

// Makes or replaces a user's output file with what `write` streams. If that fails, an existing file stays as it was. A
// link is followed, and a device or pipe is written directly.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

// Makes or replaces a file that need not survive the machine's loss, and any folders that it needs.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Makes a file that lies only in memory and lasts as long as the process, and returns a path to it.
std::string file_in_memory(std::string_view bytes);

// The path from the current folder, if it lies within that.
std::string short_path(const std::filesystem::path& path);

// A new folder, removed with all that it holds. A process's first also removes those that killed processes have left.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;  // Tells other processes that the folder is in use.
};

// Call it first. A closed stdin, stdout or stderr would give its number to the next file opened, and what was printed
// would land there. Writing to a closed stdout still fails.
void reserve_standard_streams();

// Until it ends, what this process and its new children print is lost.
Undo silence_output();

// Comes back to the current folder when it ends.
Undo keep_current_folder();

// Nothing is there, or an empty folder.
bool is_vacant(const std::filesystem::path& path);

std::ifstream open_to_read(const std::filesystem::path& path);

// Stops reading soon after `limit` bytes, so that the caller can refuse an endless file.
std::string read_file(const std::filesystem::path& path, size_t limit = SIZE_MAX);

}  // namespace warpsweep
