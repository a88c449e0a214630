#include "described/data_files.hpp"

#include <fmt/format.h>

#include <future>

#include "data/array.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/inference.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

struct FileUse {
  std::string label;  // "x|file".
  Text path;
};

// Case ids do not depend on the order of a spec, so the uses are sorted.
std::vector<FileUse> file_uses_in(const Description& description) {
  std::vector<FileUse> uses;
  for (const BufferDescription& buffer : description.buffers) {
    for (const auto& [key, path] : {std::pair{"file", buffer.file}, {"expect", buffer.expected_file}}) {
      if (path) uses.push_back({fmt::format("{}|{}|", lower(buffer.name), key), *path});
    }
  }
  std::ranges::sort(uses, {}, &FileUse::label);
  return uses;
}

std::string pattern_of(const std::vector<FileUse>& uses) {
  return join(transformed(uses, [](const FileUse& use) { return use.path.text; }), ", ");
}

// The axes that give the parameter its values in a run on this kind of device.
std::vector<Axis> axes_in_force(const Spec& spec, const Description& description, const NamedText& parameter,
                                DeviceKind kind) {
  const std::string& name = parameter.name.text;
  if (const Axis* axis = find_named(spec.overrides, name)) return {*axis};
  if (const Axis* axis = find_named(spec.emulator, name); axis != nullptr && kind == DeviceKind::emulator)
    return {*axis};
  std::vector<Axis> axes;
  for (const Sweep& sweep : spec.sweeps) {
    const Axis* axis = find_named(sweep.axes, name);
    if (same_name(sweep.benchmark.text, description.name))
      axes.push_back(axis != nullptr ? *axis : Axis{lower(name), parameter.name.where, {parameter.value}});
  }
  return axes;
}

std::vector<Value> values_in(const std::vector<Axis>& axes, const Parameter& parameter, const Aliases& aliases) {
  std::vector<Value> all;
  for (const Axis& axis : axes) {
    const AxisValues values(axis, takes_words(parameter) ? AxisType::word : AxisType::number, choice_texts(parameter),
                            aliases);
    if (!values.names().empty())
      axis.where.fail(fmt::format("`{}` chooses a file, so its values cannot depend on another axis", parameter.name));
    for (uint32_t i = 0; i < values.size(); ++i)
      all.push_back(checked_value(parameter, evaluate_constant(values.at(i).front()), values.where(i)));
  }
  return all;
}

// Every combination of values of the parameters that the paths name.
std::vector<Settings> choices_of_files(const Spec& spec, const Description& description, DeviceKind kind,
                                       const Aliases& aliases, const Benchmark& benchmark) {
  std::vector<Settings> choices(1);
  for (const FileUse& use : file_uses_in(description)) {
    for (const std::string& name : names_in_pattern(use.path.text)) {
      const Parameter* parameter = find_named(benchmark.params, name);
      if (parameter == nullptr)
        use.path.where.fail(fmt::format("`{}` is no parameter; {}", name, suggest(name, names_of(benchmark.params))));
      if (find_named(choices.front(), name) != nullptr) continue;
      const NamedText& declared = description.params.at(static_cast<size_t>(parameter - benchmark.params.data()));
      std::vector<Settings> longer;
      for (const Value& value : values_in(axes_in_force(spec, description, declared, kind), *parameter, aliases)) {
        for (const Settings& earlier : choices) longer.emplace_back(earlier).push_back({parameter->name, value});
      }
      choices = std::move(longer);
    }
  }
  return choices;
}

bool are_all_there(const std::vector<FileUse>& uses, const Settings& choice, const std::filesystem::path& folder) {
  return std::ranges::all_of(uses, [&](const FileUse& use) {
    const std::string path = filled_pattern(use.path.text, choice);
    return exists(path_from(folder, path.substr(0, path.find('#'))));
  });
}

std::string hash_of_files(const std::vector<FileUse>& uses, const Settings& choice, const std::filesystem::path& folder,
                          std::vector<DataFile>& data) {
  std::vector<Text> unread;
  for (const FileUse& use : uses) {
    const Text path{filled_pattern(use.path.text, choice), use.path.where};
    if (!contains(names_of(data), path.text) && std::ranges::count(unread, path.text, &Text::text) == 0)
      unread.push_back(path);
  }
  // Of several mistakes, the first is reported.
  std::vector<std::future<DataFile>> reading;
  for (size_t i = 0; i < unread.size(); ++i) {
    while (reading.size() < std::min<size_t>(unread.size(), i + usable_cores()))
      reading.push_back(std::async(std::launch::async, read_data_file, unread[reading.size()], folder));
    data.push_back(reading[i].get());
  }
  std::vector<std::string> parts;
  parts.reserve(uses.size());
  for (const auto& [label, pattern] : uses)
    parts.push_back(label + std::ranges::find(data, filled_pattern(pattern.text, choice), &DataFile::name)->hash);
  return to_hex(hash_of(join(parts, ",")));
}

}  // namespace

DataFile read_data_file(const Text& path, const std::filesystem::path& folder) {
  try {
    const Array array = load_array(folder, path.text);
    return {path.text, hash_of_array(array), std::string(array.type->name), array.count(), array.shape, folder,
            path.text};
  } catch (const UserError& error) {
    path.where.fail(error.what());
  }
}

void declare_data_files(const Spec& spec, const Description& description, DeviceKind kind, const Aliases& aliases,
                        Benchmark& benchmark, std::vector<DataFile>& data) {
  const std::vector<FileUse> uses = file_uses_in(description);
  if (uses.empty()) return;
  Parameter hash{.name = "data.hash", .help = "of the data files", .pattern = pattern_of(uses)};
  // A GPU's audit runs the problems of `emulator:` too, if their files are there. And with two parameters, a `where` or
  // a `zip` may rule out the combinations that have no files.
  for (const DeviceKind one : {kind, DeviceKind::emulator}) {
    for (const Settings& choice : choices_of_files(spec, description, one, aliases, benchmark)) {
      const std::string text = filled_pattern(hash.pattern, choice);
      if (std::ranges::count(hash.table, text, &TableEntry::text) > 0) continue;
      if ((one == kind && choice.size() < 2) || are_all_there(uses, choice, spec.folder()))
        hash.table.push_back({text, hash_of_files(uses, choice, spec.folder(), data)});
    }
  }
  if (hash.table.empty()) uses.front().path.where.fail("no values of the parameters give files that are all there");
  for (const TableEntry& entry : hash.table) hash.choices.emplace_back(entry.value);
  hash.preset = hash.choices.front();
  benchmark.params.push_back(std::move(hash));
}

std::optional<Parameter> as_part_of_file_name(const Spec& spec, const Description& description,
                                              const NamedText& parameter) {
  const auto is_it = [&](const std::string& name) { return same_name(name, parameter.name.text); };
  if (std::ranges::none_of(names_in_pattern(pattern_of(file_uses_in(description))), is_it)) return {};
  std::vector<Axis> axes = axes_for(spec, description.name, DeviceKind::emulator);
  std::erase_if(axes, [&](const Axis& axis) { return !is_it(axis.name); });
  std::vector<Text> values = texts_in(axes);
  values.insert(values.begin(), parameter.value);
  const Aliases lets{{}, {}, spec.lets};
  try {
    for (const Text& value : values) evaluate_constant(lets.read(value));
    return {};
  } catch (const UserError&) {
    return word_parameter(parameter.name.text, values);
  }
}

}  // namespace warpsweep
