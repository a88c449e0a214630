#include "described/python/python_request.hpp"

#include <nlohmann/json.hpp>

#include "build/source.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

using nlohmann::json;

json json_of(const Text& text) { return {{"text", text.text}, {"file", text.where.file}, {"line", text.where.line}}; }

json code_request(const Described& described, const SpecCode& code) {
  json request{{"source", hash_of_source(*described.whole_source)},
               {"statements", json_of(code.statements)},
               {"prepare", code.prepare ? json_of(*code.prepare) : json()},
               {"arrays", code.arrays},
               {"given", json::array()}};
  for (const Text& name : code.names()) {
    if (described.has_value_named(name.text) || described.buffer_named(name.text) != nullptr)
      request["given"].push_back(name.text);
  }
  return request;
}

json json_of(const Value& value) {
  const auto* word = std::get_if<std::string>(&value);
  if (word != nullptr && (*word == "true" || *word == "false")) return *word == "true";
  return std::visit([](const auto& held) { return json(held); }, value);
}

std::vector<uint64_t> sides_of_buffer(const CaseValues& values, const BufferDescription& buffer) {
  const std::optional<Text>& file = buffer.file ? buffer.file : buffer.expected_file;
  if (buffer.shape.empty() && file) return values.file_at(*file).shape;
  return transformed(buffer.shape, [&](const Text& side) { return values.count_of(side, "a size"); });
}

}  // namespace

std::vector<std::string> libraries_imported_by(const Description& description, const Source& source) {
  if (std::ranges::none_of(description.statements(), &SpecCode::is_python)) return {};
  std::set<std::string> libraries(source.python_libraries.begin(), source.python_libraries.end());
  for (const SpecCode& code : description.statements()) {
    if (!code.is_python()) continue;
    libraries.insert(code.arrays);
    for (const Text& name : code.names()) {
      if (name.text == "torch" || name.text == "triton") libraries.insert(name.text);
    }
  }
  return {libraries.begin(), libraries.end()};
}

std::vector<const BufferDescription*> buffers_of_python(const CaseValues& values, const SpecCode& code) {
  const Described& described = values.described();
  std::vector<const BufferDescription*> buffers;
  for (const BufferDescription& buffer : described.description.buffers) {
    if (code.key == "setup" ? buffer.is_set_up : contains(buffers_given(described, values.variant()), &buffer))
      buffers.push_back(&buffer);
  }
  return buffers;
}

json python_request(const CaseValues& values, const SpecCode& code) {
  constexpr std::array roles{"input", "output", "inout", "scratch"};
  const Described& described = values.described();
  const std::optional<Text>& reference = described.description.reference;
  json request = code_request(described, code);
  request["is_reference"] = reference && same_name(reference->text, values.which().variant);
  request["values"] = json::object();
  for (const Text& name : code.names()) {
    if (described.has_value_named(name.text)) request["values"][name.text] = json_of(values.of(name));
  }
  request["buffers"] = json::array();
  for (const BufferDescription* buffer : buffers_of_python(values, code)) {
    request["buffers"].push_back({{"name", buffer->name},
                                  {"role", code.key == "setup" ? "output" : roles.at(size_t(buffer->role))},
                                  {"type", values.type_of(*buffer).name},
                                  {"shape", sides_of_buffer(values, *buffer)}});
  }
  return request;
}

Recipe python_recipe(const CaseValues& values, const SpecCode& code, const std::string& architecture) {
  const Described& described = values.described();
  json request = code_request(described, code);
  request["architecture"] = architecture;
  if (!architecture.empty() && code.key != "setup" && code.arrays == "torch" &&
      contains(described.whole_source->python_libraries, "triton")) {
    try {
      request.update(python_request(values, code));
    } catch (const UserError&) {
      // A value needs `sms`, which only a worker knows. The worker then compiles, and reports any other mistake.
    }
  }
  return {described.whole_source, Target::python, architecture, {}, request.dump()};
}

}  // namespace warpsweep
