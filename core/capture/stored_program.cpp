#include "capture/stored_program.hpp"

#include "system/files.hpp"
#include "system/signals.hpp"

namespace warpsweep::capture {

StoredProgram::StoredProgram(const PausedLaunch& paused, const Signature& signature, PausedProgram& program,
                             const std::filesystem::path& file) {
  const std::vector<Extent> variables = variables_of(paused, program);
  for (const Extent& variable : variables) variables_[variable.variable->name] = variable.range;
  for (const Extent& extent :
       find_reach(paused, signature, words_of_arguments(paused, signature), variables, program, {}))
    offsets_[extent.range] = std::exchange(bytes_, bytes_ + extent.range.bytes());
  NewFile kept(file);
  file_ = open_to_read(file);
  remove(file);
  const auto keep_all = [&] {
    for (const auto& [range, offset] : offsets_) {
      for_each_part(range, 1, [&](const Range& part) {
        stop_if_asked();
        kept.write(program.read(part));
      });
    }
  };
  keep_all();
  program.launch();
  keep_all();
}

std::string_view StoredProgram::read(const Range& range) {
  last_read_.assign(range.bytes(), '\0');
  for (const auto& [kept, offset] : offsets_) {
    const Range part = kept.within(range);
    if (part.empty()) continue;
    file_.seekg(static_cast<std::streamoff>(start_ + offset + (part.begin - kept.begin)));
    if (!file_.read(&last_read_[part.begin - range.begin], static_cast<std::streamsize>(part.bytes())))
      throw Refusal("the copy of the program's memory cannot be read");
  }
  return last_read_;
}

}  // namespace warpsweep::capture
