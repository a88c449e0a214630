#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <random>

#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

std::string draft_name(const std::filesystem::path& path) {
  return fmt::format("{}.{:08x}.part", path.string(), std::random_device{}());
}

Descriptor open_folder(const std::filesystem::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// A TemporaryFolder gets the sticky bit once its lock is held. So a folder with that bit and a free lock has no owner.
void remove_abandoned_folders(const std::filesystem::path& parent, const std::string& prefix) {
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const Descriptor folder = open_folder(entry);
    struct stat facts {};
    if (fstat(folder.get(), &facts) == 0 && facts.st_uid == getuid() && (facts.st_mode & S_ISVTX) != 0 &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      remove_all(entry.path(), ignored);
  }
}

}  // namespace

void fail_to(std::string_view verb, const std::filesystem::path& path) {
  throw FileError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(errno)));
}

std::filesystem::path path_from(const std::filesystem::path& folder, const std::string& text) {
  const std::string home = text.starts_with("~/") ? environment("HOME") : "";
  return home.empty() ? folder / text : std::filesystem::path(home + text.substr(1));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (file.get() < 0) fail_to("read", path);
  if (!is_regular_file(path) || (size_ = file_size(path)) == 0) return;
  data_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.get(), 0);
  if (data_ == MAP_FAILED) fail_to("read", path);
}

MappedFile::~MappedFile() { munmap(data_, size_); }

NewFile::NewFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_.get() < 0) fail_to("create", path_);
}

void NewFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to("write", path_);
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void NewFile::sync() {
  if (fdatasync(descriptor_.get()) != 0) fail_to("write", path_);
}

void write_new_file(const std::filesystem::path& path, std::string_view bytes) {
  NewFile file(path);
  file.write(bytes);
  file.sync();
}

void publish_file(const std::filesystem::path& path, std::string_view bytes, IfPresent if_present) {
  std::error_code ignored;
  create_directories(path.parent_path(), ignored);
  const std::string draft = draft_name(path);
  const Undo remove_draft([&] { unlink(draft.c_str()); });
  write_new_file(draft, bytes);
  if (if_present == IfPresent::keep && (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST)) return;
  // This is also for a file system with no links.
  if (rename(draft.c_str(), path.c_str()) != 0) fail_to("write", path);
}

void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  const auto write_to = [&](const std::filesystem::path& file) {
    std::ofstream stream(file);
    if (stream) write(stream);
    if (!stream.flush()) fail_to("write", path);
  };
  std::error_code ignored;
  const std::filesystem::file_status earlier = status(path, ignored);
  if (path.string().starts_with("/dev/std") || (exists(earlier) && !is_regular_file(earlier))) return write_to(path);
  if (exists(earlier) && access(path.c_str(), W_OK) != 0) fail_to("write", path);
  const std::filesystem::path target = exists(earlier) ? canonical(path) : path;
  const std::string draft = draft_name(target);
  const Undo remove_draft([&] { unlink(draft.c_str()); });
  write_to(draft);
  if (exists(earlier)) permissions(draft, earlier.permissions(), ignored);
  if (rename(draft.c_str(), target.c_str()) != 0) fail_to("write", path);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (path.has_parent_path()) create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) fail_to("write", path);
}

std::string file_in_memory(std::string_view bytes) {
  const int descriptor = memfd_create("warpsweep", MFD_CLOEXEC);
  if (descriptor < 0) fail_to("make", "a file in memory");
  std::string file = fmt::format("/proc/self/fd/{}", descriptor);
  write_file(file, bytes);
  return file;
}

std::string short_path(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path within = path.lexically_relative(std::filesystem::current_path(ignored));
  return within.empty() || *within.begin() == ".." ? path : within;
}

TemporaryFolder::TemporaryFolder() {
  const std::filesystem::path parent = absolute(std::filesystem::temp_directory_path());
  // A lock may hold on one machine only, so the name says whose folder it is.
  const std::string prefix = fmt::format("warpsweep-{:.6}-", to_hex(hash_of(host_name())));
  static std::once_flag cleared;
  std::call_once(cleared, remove_abandoned_folders, parent, prefix);
  std::string name = parent / (prefix + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) fail_to("create", name);
  path_ = name;
  lock_ = open_folder(path_);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) fchmod(lock_.get(), S_IRWXU | S_ISVTX);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

void reserve_standard_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Each takes the lowest number that is free, which is this one.
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Undo silence_output() {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  const auto kept = std::make_shared<std::map<int, Descriptor>>();
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    kept->emplace(stream, fcntl(stream, F_DUPFD_CLOEXEC, 0));
    dup2(nowhere.get(), stream);
  }
  return Undo([kept] {
    for (const auto& [stream, old] : *kept) dup2(old.get(), stream);
  });
}

Undo keep_current_folder() {
  std::error_code has_been_removed;
  return Undo([folder = std::filesystem::current_path(has_been_removed)] {
    std::error_code ignored;
    current_path(folder, ignored);
  });
}

bool is_vacant(const std::filesystem::path& path) { return !exists(path) || (is_directory(path) && is_empty(path)); }

std::ifstream open_to_read(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_to("read", path);
  return stream;
}

std::string read_file(const std::filesystem::path& path, size_t limit) {
  std::ifstream stream = open_to_read(path);
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  while (stream && bytes.size() <= limit) {
    stream.read(piece.data(), piece.size());
    bytes.append(piece.data(), static_cast<size_t>(stream.gcount()));
  }
  if (stream.bad()) fail_to("read", path);
  return bytes;
}

}  // namespace warpsweep
