#include "described/described.hpp"

#include <fmt/format.h>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/arguments.hpp"
#include "described/code/constant_names.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/macros.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

const Description& description_of(const Spec& spec, const Benchmark& benchmark) {
  const Description* description = find_named(spec.descriptions, benchmark.name);
  if (description == nullptr) throw UserError(fmt::format("the run's spec does not describe `{}`", benchmark.name));
  return *description;
}

bool mentions_any(const std::string& code, const std::vector<Declared>& names) {
  return std::ranges::any_of(identifiers_in(code), [&](const auto& word) { return contains(names_of(names), word); });
}

// A literal means the same to the spec as to C++. A default that depends on the template has no value outside it.
bool is_left_to_compiler(const Declared& parameter, const DeclaredFunction& kernel) {
  static const Regex literal(R"(-?(0|[1-9]\d*|\d*\.\d*)(e-?\d+)?f?|true|false)");
  return !contains(parameter.type, '*') && !std::regex_match(parameter.value, literal) &&
         !mentions_any(parameter.type + " " + parameter.value, kernel.template_parameters);
}

std::string variable_for_default(const DeclaredFunction& kernel, size_t index) {
  std::vector<std::string> type = split(kernel.parameters[index].type, " ");
  std::erase(type, "const");  // The compiler would drop a constant that nothing reads.
  const std::string code = fmt::format("extern \"C\" {{ __device__ {} {} = {}; }}", join(type, " "),
                                       default_variable(index), kernel.parameters[index].value);
  return in_namespaces_of(kernel, code);
}

// A launch may leave out what has defaults, but the driver needs every argument. `k<>` has the compiler choose the
// template's own defaults, and not another instance that the source happens to hold.
void add_defaults(Call& call, const std::vector<DeclaredFunction>& kernels) {
  const auto kernel =
      std::ranges::find_if(kernels, [&](const DeclaredFunction& one) { return is_named(one.name, call.kernel.text); });
  if (kernel == kernels.end()) return;
  for (size_t i = call.arguments.size(); i < kernel->parameters.size() && !kernel->parameters[i].value.empty(); ++i) {
    if (is_left_to_compiler(kernel->parameters[i], *kernel))
      call.compiled_defaults[i] = variable_for_default(*kernel, i);
    call.arguments.push_back(
        {call.compiled_defaults.contains(i) ? "0" : kernel->parameters[i].value, call.kernel.where});
  }
  const std::vector<Declared>& template_parameters = kernel->template_parameters;
  const auto deduces = [&](const Declared& parameter) { return mentions_any(parameter.type, template_parameters); };
  if (!call.template_arguments && !template_parameters.empty() && !template_parameters.front().value.empty() &&
      std::ranges::none_of(kernel->parameters, deduces))
    call.template_arguments.emplace();
}

}  // namespace

Described::Described(const Spec& spec, const Plugin& plugin, std::vector<DataFile> its_data)
    : benchmark(plugin.benchmarks.at(0)),
      description(description_of(spec, benchmark)),
      aliases(aliases_of({&benchmark}, spec.lets)),
      whole_source(std::make_shared<Source>(plugin.source.value_or(Source{}))),
      data(std::move(its_data)) {
  const std::vector<Source> parts = compiled_parts_of(*whole_source);
  source = std::make_shared<Source>(parts.front());
  std::map<const Source*, std::vector<DeclaredFunction>> kernels;
  for (VariantDescription& variant : description.variants) {
    if (variant.source) {
      const size_t part = own_sources_.size() + 1;
      own_sources_[variant.name] = std::make_shared<Source>(parts.at(part));
    }
    const Source* own = source_of(variant).get();
    if (variant.kind != VariantDescription::Kind::call || own->files.empty() || language_of(*own) != Language::cuda)
      continue;
    if (!kernels.contains(own)) kernels[own] = kernels_in(code_of(*own));
    add_defaults(variant.call, kernels[own]);
  }
}

const std::shared_ptr<const Source>& Described::source_of(const VariantDescription& variant) const {
  return variant.source ? own_sources_.at(variant.name) : source;
}

const BufferDescription* Described::buffer_named(std::string_view name) const {
  const auto found = std::ranges::find(description.buffers, name, &BufferDescription::name);
  return found == description.buffers.end() ? nullptr : &*found;
}

const BufferDescription* Described::buffer_sized_by(const Expression& name) const {
  return name.name().ends_with(".size") ? buffer_named(name.spelling.substr(0, name.spelling.rfind('.'))) : nullptr;
}

bool Described::is_left_to_check(const BufferDescription& buffer) const {
  return buffer.check || (!buffer.expected_code && !buffer.expected_file && !description.reference);
}

bool Described::has_answer_in_file() const {
  return std::ranges::any_of(description.buffers, [](const auto& buffer) { return buffer.expected_file.has_value(); });
}

bool Described::has_value_named(const std::string& name) const {
  const auto has_it = [&](const NamedText& one) { return one.name.text == name; };
  return name == sms_name || std::ranges::any_of(description.params, has_it) ||
         std::ranges::any_of(description.knobs, has_it) || std::ranges::any_of(aliases.lets, has_it);
}

const Units& Described::units(const std::vector<std::string>& names, Need need) const {
  const auto [found, is_new] = units_.try_emplace({names, need});
  if (is_new) found->second = units_for(source, names, need);
  return found->second;
}

const std::set<std::string>& Described::constant_names(const SpecCode& code, const Source& unit) const {
  const auto [found, is_new] = constant_names_.try_emplace(code.whole());
  if (is_new) found->second = constant_names_in(found->first, unit);
  return found->second;
}

const DataFile& CaseValues::file_at(const Text& path) const {
  const auto found =
      std::ranges::find(described_->data, filled_pattern(path.text, which_.problem->params), &DataFile::name);
  if (found == described_->data.end()) path.where.fail("the run does not keep this file");
  return *found;
}

const VariantDescription& CaseValues::variant() const {
  const VariantDescription* found = find_named(described_->description.variants, which_.variant);
  if (found == nullptr) described_->description.where.fail(fmt::format("there is no variant `{}`", which_.variant));
  return *found;
}

Value CaseValues::look_up(const Expression& name) const {
  if (const BufferDescription* buffer = described_->buffer_sized_by(name))
    return static_cast<int64_t>(size_of(*buffer));
  if (name.name() == sms_name && sms_ > 0) return int64_t{sms_};
  std::optional<Value> value = value_in(described_->benchmark, which_, name.name());
  if (!value && grid_) value = side_named(*grid_, "grid", name.name());
  if (!value) name.where.fail(fmt::format("`{}` has no value here", name.spelling));
  return *value;
}

Value CaseValues::of(const Expression& expression) const {
  return evaluate(expression, [this](const Expression& name) { return look_up(name); });
}

std::optional<Value> CaseValues::named(const Text& name) const {
  if (!described_->aliases.knows(name.text)) return {};
  const Expression expression = described_->aliases.read(name);
  return expression.kind == Expression::Kind::name ? value_in(described_->benchmark, which_, expression.name())
                                                   : of(expression);
}

uint64_t CaseValues::count_of(const Text& text, std::string_view what) const {
  const int64_t count = to_integer(of(text), text.where, what);
  if (count < 0) text.where.fail(fmt::format("{} cannot be negative, and comes to {}", what, count));
  return static_cast<uint64_t>(count);
}

const ElementType& CaseValues::type_of(const BufferDescription& buffer) const {
  const std::optional<Text>& file = buffer.file ? buffer.file : buffer.expected_file;
  const Text given = buffer.type.value_or(Text{file ? file_at(*file).type : "", buffer.where});
  const ElementType* type = find_element_type(given.text);
  if (type == nullptr) type = find_element_type(to_text(named(given).value_or(given.text)));
  if (type == nullptr) {
    const bool is_dtype = given.text == "dtype";
    given.where.fail(is_dtype
                         ? "`dtype` needs a default: add `dtype: f32` to `params`"
                         : fmt::format("unknown type `{}`; {}", given.text, suggest(given.text, element_type_names())));
  }
  return *type;
}

uint64_t CaseValues::size_of(const BufferDescription& buffer) const {
  if (++sizes_being_worked_out_ > described_->description.buffers.size())
    buffer.where.fail(fmt::format("the size of `{}` depends on itself", buffer.name));
  std::optional<uint64_t> size;
  for (const Text& side : buffer.shape) {
    int64_t product = 0;
    if (__builtin_mul_overflow(size.value_or(1), count_of(side, "a size"), &product))
      side.where.fail("this shape has 2^63 elements or more");
    size = product;
  }
  --sizes_being_worked_out_;
  for (const std::optional<Text>& file : {buffer.file, buffer.expected_file}) {
    if (!file) continue;
    const uint64_t held = file_at(*file).count;
    if (size.value_or(held) != held) {
      file->where.fail(fmt::format("{} holds {}, but `{}` has {}", file_at(*file).name, counted(held, "number"),
                                   buffer.name, *size));
    }
    size = held;
  }
  return size.value_or(0);
}

Expression size_name(const BufferDescription& buffer) {
  return {Expression::Kind::name, lower(buffer.name) + ".size", {}, buffer.where, buffer.name + ".size"};
}

std::vector<const BufferDescription*> buffers_given(const Described& described, const VariantDescription& variant) {
  std::vector<const BufferDescription*> buffers;
  for (const Argument& argument : all_parts_of(described, variant.call)) buffers.push_back(argument.buffer);
  for (const Text& name : variant.code.names()) buffers.push_back(described.buffer_named(name.text));
  for (const BufferDescription& buffer : described.description.buffers) {
    if (variant.code.is_python() && buffer.is_result() && !contains(buffers, &buffer)) buffers.push_back(&buffer);
  }
  std::erase(buffers, nullptr);
  return buffers;
}

bool has_buffer(const CaseValues& values, const BufferDescription& buffer) {
  const Described& described = values.described();
  return buffer.role != BufferDescription::Role::scratch || described.description.check_that_reads(buffer) != nullptr ||
         contains(buffers_given(described, values.variant()), &buffer);
}

uint64_t stretch_of(const CaseValues& values, const BufferDescription& buffer) {
  const uint64_t size = values.size_of(buffer);
  if (!buffer.unordered || size == 0) return 0;
  const uint64_t stretch = values.count_of(*buffer.unordered, "`unordered`");
  if (stretch == 0 || size % stretch != 0) {
    buffer.unordered->where.fail(fmt::format("`{}` has {}, which cannot be cut into stretches of {}", buffer.name,
                                             counted(size, "element"), stretch));
  }
  return stretch > 1 ? stretch : 0;
}

}  // namespace warpsweep
