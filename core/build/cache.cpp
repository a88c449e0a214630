#include "build/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <sstream>

#include "model/text.hpp"
#include "spec/expression.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// Each is a folder with its share of the bytes, so that making room lists only that one.
constexpr uint64_t cache_parts = 16;

fs::path cache_folder() {
  if (const std::string asked = environment("WARPSWEEP_CACHE_DIR"); !asked.empty()) return fs::absolute(asked);
  if (const std::string caches = environment("XDG_CACHE_HOME"); caches.starts_with('/')) return caches + "/warpsweep";
  if (const std::string home = environment("HOME"); !home.empty()) return fs::absolute(home) / ".cache/warpsweep";
  throw UserError("there is no folder for the cache of builds; set HOME or WARPSWEEP_CACHE_DIR");
}

uint64_t cache_bytes() {
  const std::string asked = environment("WARPSWEEP_CACHE_SIZE");
  const Text size{asked.empty() ? "2Gi" : asked, {"WARPSWEEP_CACHE_SIZE"}};
  const int64_t bytes = read_integer(size, "it");
  if (bytes < 1) size.where.fail("it must be above 0");
  return static_cast<uint64_t>(bytes);
}

std::string stamp_of(const fs::path& file) {
  std::error_code ignored;
  return fmt::format("{}:{}", file_size(file, ignored), last_write_time(file, ignored).time_since_epoch().count());
}

// Takes the first line off the text.
std::string_view take_line(std::string_view& text, char end = '\n') {
  const std::string_view line = text.substr(0, text.find(end));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// What a killed writer left is removed in its turn, like an entry.
void trim(const fs::path& part, uint64_t most_bytes) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(part, ignored))
    newest_first.emplace(entry.last_write_time(ignored), entry);
  uint64_t bytes = 0;
  for (const auto& [time, entry] : newest_first) {
    std::error_code is_gone;
    const uint64_t size = entry.file_size(is_gone);
    if (!is_gone && (bytes += size) > most_bytes) remove(entry.path(), ignored);
  }
}

// Empty if there is none. The entry counts as used.
std::string read_entry(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  std::string contents(static_cast<size_t>(std::max<std::streamoff>(stream.tellg(), 0)), '\0');
  stream.seekg(0).read(contents.data(), std::ssize(contents));
  std::error_code ignored;
  last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return contents;
}

// A line that starts an entry, and shows whether the rest is whole.
std::string seal_of(std::string_view bytes) { return to_hex(std::hash<std::string_view>{}(bytes)); }

// `most_bytes` is for the file's folder.
void store_entry(const fs::path& file, const std::string& text, uint64_t most_bytes) {
  const fs::path unfinished = fmt::format("{}.{}.{}", file.string(), to_hex(hash_of(host_name())), getpid());
  std::error_code ignored;
  try {
    write_file(unfinished, text);
  } catch (const std::exception& error) {
    remove(unfinished, ignored);
    throw UserError(fmt::format("cannot keep builds in {} ({}); name another folder with WARPSWEEP_CACHE_DIR",
                                cache_folder().string(), error.what()));
  }
  rename(unfinished, file, ignored);  // Another process may have removed it to make room.
  trim(file.parent_path(), most_bytes);
}

}  // namespace

std::string encode_build(const Build& build) {
  const std::string body =
      fmt::format("{0} {1} {2}{3}{4}{3}{5}{3}", static_cast<int>(build.status), static_cast<int>(build.cause),
                  build.peak_bytes, '\0', build.message.c_str(), build.ptx) +
      build.binary;
  return seal_of(body) + "\n" + body;
}

std::optional<Build> decode_build(std::string_view text) {
  const std::string_view hash = take_line(text);
  if (hash != seal_of(text)) return {};
  int status = 0;
  int cause = 0;
  uint64_t peak_bytes = 0;
  std::istringstream(std::string(take_line(text, '\0'))) >> status >> cause >> peak_bytes;
  const std::string_view message = take_line(text, '\0');
  const std::string_view ptx = take_line(text, '\0');
  return Build{static_cast<Status>(status),
               std::string(message),
               std::string(text),
               std::string(ptx),
               static_cast<EndCause>(cause),
               peak_bytes};
}

BuildCache::BuildCache() : folder_(cache_folder() / "builds-3"), most_bytes_(cache_bytes()) {}

fs::path BuildCache::file_for(uint64_t key) const { return folder_ / std::to_string(key % cache_parts) / to_hex(key); }

// An entry has a line for each header, with its stamp; an empty line; and the build.
std::optional<Build> BuildCache::find(uint64_t key) {
  const std::string entry = read_entry(file_for(key));
  std::string_view text = entry;
  for (std::string_view line; !(line = take_line(text)).empty();) {
    const std::string_view header = line.substr(line.find(' ') + 1);
    auto known = stamps_.find(header);
    if (known == stamps_.end()) known = stamps_.emplace(header, stamp_of(header)).first;
    if (line.substr(0, line.find(' ')) != known->second) return {};
  }
  return decode_build(text);
}

void BuildCache::store(uint64_t key, const Build& build, const std::vector<std::string>& system_headers,
                       fs::file_time_type started) const {
  std::string text;
  std::error_code ignored;
  for (const std::string& header : system_headers) {
    const fs::file_time_type written = fs::last_write_time(header, ignored);
    if (written >= started && written <= fs::file_time_type::clock::now()) return;
    text += fmt::format("{} {}\n", stamp_of(header), header);
  }
  store_entry(file_for(key), text + "\n" + encode_build(build), most_bytes_ / cache_parts);
}

CachedResult::CachedResult(uint64_t key) : file_(cache_folder() / "results" / to_hex(key)) {
  constexpr uint64_t locks = 256;
  const fs::path folder = cache_folder() / "locks";
  std::error_code ignored;
  create_directories(folder, ignored);
  lock_ = Descriptor(open((folder / std::to_string(key % locks)).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  flock(lock_.get(), LOCK_EX);
}

std::optional<std::string> CachedResult::find() const {
  std::string text = read_entry(file_);
  std::string_view bytes = text;
  if (const std::string_view hash = take_line(bytes); hash != seal_of(bytes)) return {};
  text.erase(0, text.size() - bytes.size());
  return text;
}

void CachedResult::store(const std::string& bytes) const {
  store_entry(file_, seal_of(bytes) + "\n" + bytes, cache_bytes());
}

}  // namespace warpsweep
