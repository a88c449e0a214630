#include "store/copies.hpp"

#include <fmt/format.h>

#include <future>
#include <mutex>

#include "model/text.hpp"
#include "store/run.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The hash is in each name, since two places may each have a plugin of one name.
std::string source_folder(const Plugin& plugin) { return fmt::format("sources/{}-{}/", plugin.name, plugin.hash); }
std::string data_copy(const DataFile& file) { return fmt::format("data/{}.safetensors", file.hash); }
std::string emulator_copy(const Plugin& plugin) {
  return fmt::format("plugins/{}-{}{}", plugin.name, plugin.emulator_hash, plugin_suffix(DeviceKind::emulator));
}

// An audit runs a GPU's cases on the emulator too, if NAME.emu.so lies beside NAME.so.
void copy_emulator_build(Plugin& plugin, const fs::path& folder) {
  const fs::path file = fs::path(plugin.file).replace_extension(plugin_suffix(DeviceKind::emulator));
  if (!exists(file)) return;
  const std::string bytes = read_file(file);
  plugin.emulator_hash = to_hex(hash_of(bytes));
  write_new_file(folder / emulator_copy(plugin), bytes);
}

void copy_binary(Plugin& plugin, const fs::path& folder) {
  const std::string bytes = read_file(plugin.file);
  plugin.hash = to_hex(hash_of(bytes));
  plugin.file = fmt::format("plugins/{}-{}{}", plugin.name, plugin.hash, plugin_suffix(kind_of_plugin(plugin.file)));
  write_new_file(folder / plugin.file, bytes);
}

void copy_source(Plugin& plugin, const Source& source, const fs::path& folder) {
  plugin.file = source_folder(plugin) + source.files.front().path;
  for (const SourceFile& file : source.files) {
    const fs::path copy = folder / source_folder(plugin) / file.path;
    create_directories(copy.parent_path());
    write_new_file(copy, file.text);
  }
}

// Only the array is kept, since its file may hold a whole model.
void copy_data(const DataFile& file, const fs::path& folder) {
  create_directories((folder / data_copy(file)).parent_path());
  if (file.is_linked) return create_symlink(absolute(path_from(file.folder, file.path)), folder / data_copy(file));
  const Array array = load_array(file.folder, file.path);
  std::future<std::string> hash = std::async(std::launch::async | std::launch::deferred, hash_of_array, array);
  NewFile copy(folder / data_copy(file));
  copy.write(safetensors_header(array));
  copy.write(array.bytes);
  copy.sync();
  if (hash.get() != file.hash) throw UserError(file.path + " changed while the run was being planned");
}

void require_unchanged(bool is_unchanged, const fs::path& file) {
  if (is_unchanged) return;
  throw UserError(fmt::format("{} has changed since the run was planned; put the old file back, or start a new run",
                              file.string()));
}

}  // namespace

void copy_files_in(Manifest& manifest, const fs::path& folder) {
  const bool has_emulator_pass =
      manifest.device_kind == DeviceKind::cuda && manifest.measure.audits_with(AuditPass::emulator);
  for (Plugin& plugin : manifest.plugins) {
    if (!plugin.source && has_emulator_pass) copy_emulator_build(plugin, folder);
    plugin.source ? copy_source(plugin, *plugin.source, folder) : copy_binary(plugin, folder);
  }
  std::vector<const DataFile*> distinct;
  for (const DataFile& file : manifest.data) {
    if (std::ranges::count(distinct, file.hash, &DataFile::hash) == 0) distinct.push_back(&file);
  }
  parallel_for(distinct.size(), usable_cores(),
               [&](unsigned /*thread*/, uint64_t i) { copy_data(*distinct[i], folder); });
}

fs::path Run::unchanged_file_of(const Plugin& plugin) const {
  fs::path file = folder_ / plugin.file;
  require_unchanged(plugin.source ? !source_of(plugin).files.empty() : to_hex(hash_of(read_file(file))) == plugin.hash,
                    file);
  return file;
}

fs::path Run::unchanged_emulator_file_of(const Plugin& plugin) const {
  fs::path file = folder_ / emulator_copy(plugin);
  require_unchanged(to_hex(hash_of(read_file(file))) == plugin.emulator_hash, file);
  return file;
}

Source Run::source_of(const Plugin& plugin) const {
  Source source = plugin.source.value_or(Source{});
  if (source.files.empty()) throw UserError(folder_.string() + " is damaged: its plan has a source with no file");
  const auto require_inside = [&](const std::string& path) {
    if (path.starts_with('/') || contains(split(path, "/"), ".."))
      throw UserError(fmt::format("{} is damaged: its plan has a source outside it, {}", folder_.string(), path));
  };
  for (const FolderLink& link : source.links) std::ranges::for_each(std::array{link.path, link.target}, require_inside);
  for (SourceFile& file : source.files) {
    require_inside(file.path);
    const fs::path copy = folder_ / source_folder(plugin) / file.path;
    file.text = read_file(copy);
    require_unchanged(to_hex(hash_of(file.text)) == file.hash, copy);
  }
  return source;
}

Array Run::array_named(const std::string& name) const {
  const auto file = std::ranges::find(manifest_.data, name, &DataFile::name);
  if (file == manifest_.data.end())
    throw UserError(fmt::format("the run keeps no data file `{}`; a file must be the value of a parameter", name));
  const fs::path copy = folder_ / data_copy(*file);
  Array array = load_array(folder_, data_copy(*file));
  // An audit sets a problem up several times, and hashing takes longer than uploading. A link is no copy.
  static std::map<fs::path, fs::file_time_type> checked;
  static std::mutex checking;
  const fs::file_time_type written = last_write_time(copy);
  if (const std::scoped_lock lock(checking); checked[copy] == written || is_symlink(copy)) return array;
  require_unchanged(hash_of_array(array) == file->hash, copy);
  const std::scoped_lock lock(checking);
  checked[copy] = written;
  return array;
}

}  // namespace warpsweep
