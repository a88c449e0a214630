#include "capture/kept_source.hpp"

#include <fmt/format.h>

#include "build/builder.hpp"
#include "build/python_source.hpp"
#include "build/source.hpp"
#include "capture/protocol.hpp"
#include "described/call/kernel.hpp"
#include "draft/buildable.hpp"
#include "draft/macros.hpp"

namespace warpsweep::capture {

namespace fs = std::filesystem;

// Headers are looked for only if the first build fails, since looking takes a build of its own.
KeptSource::KeptSource(fs::path file, const std::vector<std::string>& flags) : file_(std::move(file)) {
  if (!is_regular_file(file_) || language_of(file_) != Language::cuda || is_python_file(file_))
    throw UserError(fmt::format("--source {}: there is no such file of CUDA C++", file_.string()));
  for (const std::string& flag : flags) flags_.push_back({flag, {"--flag"}});
  std::ignore = gather();
  compiler_.emplace(
      [this](Channel& parent) {
        std::vector<std::string> found{""};
        try {
          found.front() = compile("");
          for (const fs::path& folder :
               found.front().empty() ? make_buildable(file_).include_folders : std::vector<fs::path>{})
            found.push_back("-I" + folder.string());
        } catch (const UserError&) {
          // The proof will report it.
        }
        parent.send(message_of(tags::reply, found));
      },
      Offspring::ended_too);
}

Source KeptSource::gather() const { return gather_source("", {file_, {"--source"}}, flags_); }

std::string KeptSource::compile(const std::string& further_code) const {
  Source source = gather();
  source.flags.emplace_back("-G");
  Recipe recipe = cubin_recipe(std::make_shared<Source>(source), "");
  recipe.generated = further_code;
  const Build build = Builder().get(recipe);
  return build.status == Status::ok ? build.binary : "";
}

void KeptSource::wait() {
  if (!compiler_) return;
  const std::optional<Message> message = compiler_->channel().receive();
  compiler_.reset();
  const auto found = message ? value_in<std::vector<std::string>>(*message) : std::vector<std::string>(1);
  debug_cubin_ = found.front();
  for (const std::string& flag : std::span(found).subspan(1)) flags_.push_back({flag, {"--source"}});
}

// A template has code only where a file launches it, or takes its address.
std::string KeptSource::debug_cubin(const std::string& symbol) {
  wait();
  if (debug_cubin_.empty()) return "";
  try {
    if (describes_kernel(debug_cubin_, symbol)) return debug_cubin_;
    return compile(fmt::format("void* ws_wanted() {{ return (void*)&{}; }}", read_kernel({symbol, {}}).name));
  } catch (const UserError&) {
    return "";
  }
}

void KeptSource::keep_in(const fs::path& folder, SpecSetting& setting) {
  wait();
  const Source source = gather();
  const fs::path root = "source";
  for (const SourceFile& file : source.files) write_file(folder / root / file.path, file.text);
  for (const auto& [path, target] : source.links) {
    create_directories((folder / root / path).parent_path());
    create_directory_symlink(fs::path(target).lexically_relative(fs::path(path).parent_path() / "."),
                             folder / root / path);
  }
  setting.source = root / source.files.front().path;
  setting.flags = source.flags;
  for (const std::string& one : source.include_folders) {
    create_directories(folder / root / one);
    setting.flags.push_back("-I" + (root / one).lexically_normal().string());
  }
  for (const std::string& one : source.pre_includes)
    setting.flags.insert(setting.flags.end(), {"-include", root / one});
  for (const Declared& macro : macros_to_sweep(source, {})) setting.macros.emplace_back(macro.name, macro.value);
}

}  // namespace warpsweep::capture
