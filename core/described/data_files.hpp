// The data files that a described benchmark's buffers name.
#pragma once

#include "model/benchmark.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

// Reads the array, to learn its hash. Throws a UserError at `path`.
DataFile read_data_file(const Text& path, const std::filesystem::path& folder);

// Adds the files to `data`, and gives the benchmark the parameter `data.hash`, which makes a problem's files a part of
// the problem. Does nothing if there are no files.
void declare_data_files(const Spec& spec, const Description& description, DeviceKind kind, const Aliases& aliases,
                        Benchmark& benchmark, std::vector<DataFile>& data);

// The parameter, if it stands in a file's name and one of its values is no number, as `web-Google` is none.
std::optional<Parameter> as_part_of_file_name(const Spec& spec, const Description& description,
                                              const NamedText& parameter);

}  // namespace warpsweep
