#include "build/units.hpp"

#include <filesystem>
#include <span>

#include "build/python_source.hpp"
#include "build/scan.hpp"
#include "build/source.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

using Paths = std::vector<std::string>;

bool has_extension(const std::string& path, std::initializer_list<std::string_view> extensions) {
  return contains(extensions, lower(std::filesystem::path(path).extension().string()));
}

bool is_header(const std::string& path) { return has_extension(path, {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl"}); }

// The files, and those that they may include. Only the last part of a header's name is matched.
Paths with_headers(const Source& source, Paths paths) {
  for (size_t i = 0; i < paths.size(); ++i) {
    if (language_of(paths[i]) != Language::cuda) continue;
    const std::string code = without_comments(std::ranges::find(source.files, paths[i], &SourceFile::path)->text);
    for (const Directive& directive : directives_in(code)) {
      const std::string_view quoted = directive.quoted_file();
      if (quoted.empty()) continue;
      const std::filesystem::path name = std::filesystem::path(quoted.substr(1, quoted.size() - 2)).filename();
      for (const SourceFile& file : source.files) {
        if (std::filesystem::path(file.path).filename() == name && !contains(paths, file.path))
          paths.push_back(file.path);
      }
    }
  }
  return paths;
}

// A header that no listed file names, such as one from -include, stays in every unit.
std::shared_ptr<const Source> unit_of(const Source& source, Paths paths) {
  // A file that another includes must not come twice.
  std::erase_if(paths, [&source, all = paths](const std::string& path) {
    return std::ranges::any_of(all, [&](const std::string& other) {
      return contains(with_headers(source, {other}), path) && !contains(with_headers(source, {path}), other);
    });
  });
  const Paths named = with_headers(source, source.listed());
  Paths roots = paths;
  for (const SourceFile& file : source.files) {
    if (!contains(named, file.path) || contains(source.pre_includes, file.path)) roots.push_back(file.path);
  }
  auto unit = std::make_shared<Source>(source);
  unit->files.clear();
  for (const std::string& path : with_headers(source, roots))
    unit->files.push_back(*std::ranges::find(source.files, path, &SourceFile::path));
  unit->further_files.assign(paths.begin() + 1, paths.end());
  return unit;
}

// C is not C++, so the spec's code sees a C file through a header: the file's directives, types and prototypes.
SourceFile header_for_c(const SourceFile& file) {
  std::string text = without_comments(file.text);
  bool follows_enum = false;
  for (const FileScopePart& part : parts_at_file_scope(text)) {
    const std::vector<std::string> words = identifiers_in(part.head);
    const bool is_function =
        !follows_enum && !part.parameters.empty() && !contains(part.head, '=') && !contains(words, "typedef");
    const bool is_type = !contains(part.head, '=') && (words.size() < 2 || !part.body.empty() ||
                                                       contains(words, "typedef") || contains(words, "enum"));
    const bool is_enumerators = std::exchange(follows_enum, contains(words, "enum") && text[part.end] == '{');
    const bool is_hidden =
        is_function ? contains(words, "static") || contains(part.names(), "main") : !is_type && !is_enumerators;
    const size_t body = is_function && !part.body.empty() ? part.end - part.body.size() : part.end + 1;
    const size_t first = is_hidden ? part.begin : body;
    std::replace_if(
        &text[first], &text[part.end] + 1, [](char c) { return c != '\n'; }, ' ');
    if (first <= part.end) text[part.end] = ';';
  }
  text = "#define restrict __restrict__\nextern \"C\" {\n#line 1\n" + text + "\n}\n#undef restrict\n";
  return {file.path + ".h", to_hex(hash_of(text)), text};
}

struct Candidate {
  std::string path;
  std::set<std::string> given{}, defined{};
};

Candidate candidate_of(const Source& source, const std::string& path, Need need) {
  const std::string code = code_of(*unit_of(source, {path}));
  Candidate candidate{path};
  for (const FileScopePart& part : parts_at_file_scope(code)) {
    for (const std::string& name : part.names()) {
      if (!part.body.empty()) candidate.defined.insert(name);
      if (!part.body.empty() || need == Need::declarations) candidate.given.insert(name);
    }
  }
  for (const Declared& macro : definitions_in(code)) candidate.given.insert(macro.name);
  return candidate;
}

// Among files that give as many names, one that defines them wins, since a template needs its definition.
Paths files_giving(const Source& source, std::vector<std::string> names, Need need) {
  Paths chosen;
  std::vector<Candidate> candidates;
  for (const std::string& path : source.listed()) candidates.push_back(candidate_of(source, path, need));
  const auto worth = [&](const Candidate& one) {
    return std::pair{std::ranges::count_if(names, [&](const auto& name) { return one.given.contains(name); }),
                     one.path.ends_with(".c") ? -1 : std::ranges::count_if(names, [&](const auto& name) {
                       return one.defined.contains(name);
                     })};
  };
  for (auto best = candidates.begin(); worth(*(best = std::ranges::max_element(candidates, {}, worth))).first > 0;) {
    chosen.push_back(best->path);
    std::erase_if(names, [&](const std::string& name) { return best->given.contains(name); });
  }
  return chosen;
}

}  // namespace

Units units_for(const std::shared_ptr<const Source>& source, const std::vector<std::string>& names, Need need) {
  if (source->further_files.empty()) return {source};
  const Paths needed = files_giving(*source, names, need);
  Paths own = source->listed();
  std::erase_if(own, [&](const std::string& path) {
    return !is_header(path) && !contains(needed, path) &&
           !(is_relocatable(*source) && has_device_code(*unit_of(*source, {path})));
  });
  if (own.empty()) own = {source->files.front().path};
  // The headers for C come first, so that what they declare has C's linkage.
  Source with_c_headers = *source;
  std::ranges::stable_partition(own, [](const std::string& path) { return path.ends_with(".c"); });
  for (std::string& path : own) {
    if (!path.ends_with(".c")) continue;
    path = with_c_headers.files.emplace_back(header_for_c(*std::ranges::find(source->files, path, &SourceFile::path)))
               .path;
    with_c_headers.further_files.push_back(path);
  }
  Units units{unit_of(with_c_headers, own)};
  for (const std::string& path : source->listed()) {
    const auto includes_it = [&](const std::string& other) {
      return other != path && contains(with_headers(*source, {other}), path);
    };
    if (!contains(own, path) && std::ranges::none_of(source->listed(), includes_it))
      units.others.push_back(unit_of(*source, {path}));
  }
  return units;
}

std::vector<Source> compiled_parts_of(const Source& whole) {
  Source all = without_python(whole);
  const Paths variant_files = std::exchange(all.variant_files, {});
  if (variant_files.empty()) return {all};
  const Paths listed = all.listed();
  std::ranges::copy(variant_files, std::back_inserter(all.further_files));
  const auto part_with = [&](const Paths& paths) {
    Source part = *unit_of(all, paths);
    if (language_of(part) != Language::cuda) part.files.resize(1);
    return part;
  };
  std::vector<Source> parts{part_with(listed)};
  for (const std::string& path : variant_files) parts.push_back(part_with({path}));
  return parts;
}

bool has_device_code(const Source& unit) {
  const auto is_plain = [](const std::string& path) {
    return has_extension(path, {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"});
  };
  const auto has_kernels = [](const SourceFile& file) { return !kernels_in(without_comments(file.text)).empty(); };
  // A .cpp may well include a header that declares kernels, so only the listed files are read.
  return !std::ranges::all_of(unit.listed(), is_plain) ||
         std::ranges::any_of(std::span(unit.files).first(unit.listed().size()), has_kernels);
}

bool is_relocatable(const Source& source) {
  return has_any_of(
      " " + join(source.flags, " ") + " ",
      {" -rdc=true ", " -rdc true ", " --relocatable-device-code=true ", " --relocatable-device-code true ", " -dc "});
}

}  // namespace warpsweep
