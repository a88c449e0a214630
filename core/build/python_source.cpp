#include "build/python_source.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The top-level modules that lines such as `import a.b as c, d` and `from e.f import g` name.
std::vector<std::string> modules_imported_by(const std::string& text) {
  std::vector<std::string> modules;
  for (const std::string& line : split(text, "\r\n;")) {
    const std::string_view code = trimmed(std::string_view(line).substr(0, line.find('#')));
    const bool is_from = code.starts_with("from ") && code.find(" import") != code.npos;
    if (!is_from && !code.starts_with("import ")) continue;
    for (const std::string& item : split(code.substr(code.find(' ')), is_from ? "" : ",")) {
      const std::string_view dotted = trimmed(item);
      const std::string name(dotted.substr(0, dotted.find_first_of(". ")));
      if (is_identifier(name)) modules.push_back(name);
    }
  }
  return modules;
}

// Empty unless the folder has such a module or package.
std::vector<fs::path> files_of_module(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  if (is_regular_file(folder / (name + ".py"), ignored)) return {folder / (name + ".py")};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder / name, ignored)) {
    if (is_python_file(entry.path()) && entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

bool is_python_file(const fs::path& file) { return lower(file.extension().string()) == ".py"; }

void add_python_files(Source& source, const std::vector<fs::path>& files) {
  const auto add = [&](const fs::path& file) {
    if (std::ranges::find(source.files, file.string(), &SourceFile::path) == source.files.end())
      source.files.push_back({file, "", read_file(file)});
  };
  size_t next = source.files.size();
  std::ranges::for_each(files, add);
  source.python_files.assign(files.begin(), files.end());
  for (; next < source.files.size(); ++next) {
    for (const std::string& name : modules_imported_by(source.files[next].text)) {
      for (const fs::path& listed : files) std::ranges::for_each(files_of_module(listed.parent_path(), name), add);
      if (!contains(source.python_libraries, name)) source.python_libraries.push_back(name);
    }
  }
}

std::string python_part_of(const Source& source) {
  nlohmann::json part{{"listed", nlohmann::json::array()}, {"files", nlohmann::json::object()}};
  for (const std::string& path : source.python_files) part["listed"].push_back((fs::path(source.root) / path).string());
  for (const SourceFile& file : source.files) {
    if (is_python_file(file.path)) part["files"][(fs::path(source.root) / file.path).string()] = file.text;
  }
  return part.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Source without_python(Source source) {
  if (!source.files.empty() && !has_compiled_part(source)) source.files = {{"empty.cu", to_hex(hash_of(""))}};
  std::erase_if(source.files, [](const SourceFile& file) { return is_python_file(file.path); });
  source.python_files = source.python_libraries = {};
  return source;
}

bool has_compiled_part(const Source& source) { return !is_python_file(source.files.front().path); }

}  // namespace warpsweep
