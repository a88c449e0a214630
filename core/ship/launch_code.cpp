#include "ship/launch_code.hpp"

#include <fmt/format.h>

#include <cmath>

#include "described/call/arguments.hpp"
#include "described/call/passing.hpp"
#include "described/contents.hpp"
#include "described/variables.hpp"
#include "model/text.hpp"
#include "ptx/declarations.hpp"
#include "ship/cpp_text.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

// Whether the kernel names a __device__ variable of the source's. Without PTX, it may name any.
bool may_write_variables(const std::string& ptx, const BuiltKernel& kernel, std::vector<VariableSymbol> variables) {
  std::erase_if(variables, [](const VariableSymbol& one) {
    return one.is_constant || one.starts_with_addresses || !is_sources_own(one);
  });
  if (variables.empty() || ptx.empty()) return !variables.empty();
  const std::set<std::string> reached = ptx::Declarations(ptx).names_needed_by(kernel.symbol);
  return std::ranges::any_of(variables, [&](const VariableSymbol& one) { return reached.contains(one.name); });
}

class LaunchWriter {
 public:
  LaunchWriter(const Choice& choice, LaunchSignature& signature)
      : fit_(&choice.fit()), values_(values_at_launch(choice)), signature_(&signature), limits_(fit_->limits()) {}

  LaunchCode write(const Build& build) {
    const ObjectFile cubin(build.binary);
    const BuiltKernel kernel = find_kernel(values_, cubin);
    code_.symbol = kernel.symbol;
    const std::vector<VariableSymbol> variables = cubin.variables();
    const std::vector<BufferDescription>& buffers = values_.described().description.buffers;
    for (const BufferDescription& buffer : buffers) {
      if (has_buffer(values_, buffer))
        ready_buffer(buffer, buffer.symbol ? find_variable(variables, buffer.symbol->text) : std::nullopt);
    }
    std::vector<std::string> arguments;
    for (const PassedArgument& argument : pass_arguments(values_, kernel))
      write_argument(arguments.emplace_back(fmt::format("argument_{}", arguments.size())), argument);
    arguments.emplace_back("nullptr");
    line(fmt::format("void* arguments[] = {{{}}};", join(arguments, ", ")));
    write_launch();
    for (const std::string& copy : copies_back_) line(copy);
    code_.has_variables |= may_write_variables(build.ptx, kernel, variables);
    code_.scratch_bytes = scratch_end_;
    code_.suits = conditions_text();
    return code_;
  }

 private:
  [[nodiscard]] const CaseFormulas& formulas() const { return fit_->formulas(); }
  void line(const std::string& text) { code_.queue += fmt::format("  {}\n", text); }

  std::string text_of(const Expression& formula) {
    return formula_text(fit_->folded(formula), [&](const Expression& name) {
      return name.name() == sms_name ? "problem.sms" : fmt::format("problem.p[{}]", signature_->place_of(name));
    });
  }
  // The text of a count from the spec, which must be whole for the winner to suit a problem.
  std::string count_text(const Expression& expression) {
    return text_of(limits_.emplace_back(Limit{formulas().of(expression), 0, largest_count}).formula);
  }

  std::string conditions_text() {
    std::vector<std::string> conditions;
    for (const auto& [formula, low, high] : limits_) {
      if (fit_->folded(formula).kind == Kind::constant) continue;  // It held in the run.
      std::string condition =
          fmt::format("ws::is_whole({}, {}, {})", text_of(formula), real_literal(low), real_literal(high));
      if (!contains(conditions, condition)) conditions.push_back(std::move(condition));
    }
    return conditions.empty() ? "true" : join(conditions, " &&\n         ");
  }

  // Where the number changes with the problem, overwrites the bytes that it had in the run.
  void write_number(const std::string& place, const ElementType& type, const Expression& expression) {
    const Expression formula = fit_->folded(formulas().of(expression));
    if (formula.kind == Kind::constant) return;
    if (type.is_narrow_real()) {  // Plain C++ cannot round to such a type.
      limits_.push_back({applied(Kind::equal, {formula, constant(formulas().value_at({}, formula))})});
      return;
    }
    const bool is_signed = type.encoding == Encoding::signed_integer;
    const double span = std::ldexp(1, 8 * static_cast<int>(type.bytes) - (is_signed ? 1 : 0));
    // A whole parameter is passed on as it came, since a double cannot hold every seed or hash.
    const Setting* parameter =
        formula.kind == Kind::name ? find_named(signature_->parameters, formula.name()) : nullptr;
    const bool is_exact = parameter != nullptr && std::holds_alternative<int64_t>(parameter->value);
    const double most = is_exact ? span - 1 : std::min(span - 1, largest_count);
    if (!type.is_real()) limits_.push_back({formula, is_signed ? -most - 1 : 0, most});
    const std::string name =
        type.is_real() ? std::string(type.cpp_name) : fmt::format("{}int{}_t", is_signed ? "" : "u", 8 * type.bytes);
    line(fmt::format("ws::put<{}>({}, {});", name, place,
                     is_exact ? fmt::format("problem.whole[{}]", signature_->place_of(formula)) : text_of(formula)));
  }

  void write_fill(const BufferDescription& buffer, const std::string& address) {
    const ElementType& type = values_.type_of(buffer);
    std::string element(type.bytes, '\0');
    first_contents(values_, buffer, 0, {}, {})(0, 1, element.data());
    const std::string name = fmt::format("fill_{}", fills_++);
    line(fmt::format("char {}[] = {};", name, string_literal(element)));
    if (!is_infinity_or_nan(buffer.fill->text))
      write_number(name, type, values_.described().aliases.read(*buffer.fill));
    line(fmt::format("steps.fill({}, {}, {}, {});", address, count_text(size_name(buffer)), name, type.bytes));
  }

  std::string bytes_text(const BufferDescription& buffer) {
    return fmt::format("{} * {}", count_text(size_name(buffer)), values_.type_of(buffer).bytes);
  }

  // An input's or inout's `fill` only stands for the caller's data.
  void ready_buffer(const BufferDescription& buffer, const std::optional<VariableSymbol>& variable) {
    std::string& address = addresses_[&buffer];
    if (const auto given = std::ranges::find(signature_->buffers, buffer.name); given != signature_->buffers.end()) {
      address = fmt::format("ws::address_of(buffers[{}])", given - signature_->buffers.begin());
    } else {
      address = fmt::format("scratch + size_t({})", scratch_end_);
      scratch_end_ += fmt::format(" + std::ceil({} / 256) * 256", bytes_text(buffer));
    }
    if (buffer.fill && !buffer.is_read()) write_fill(buffer, address);
    if (!variable) return;
    code_.has_variables = true;
    const std::string own = fmt::format("steps.variable({})", string_literal(variable->name));
    const uint64_t room = variable->bytes / values_.type_of(buffer).bytes;
    limits_.push_back({formulas().of(size_name(buffer)), 0, static_cast<double>(room)});
    if (buffer.has_contents()) line(fmt::format("steps.copy({}, {}, {});", own, address, bytes_text(buffer)));
    if (!buffer.is_result()) return;
    copies_back_.push_back(fmt::format("steps.copy({}, {}, {});", address, own, bytes_text(buffer)));
    address = own;
  }

  void write_argument(const std::string& name, const PassedArgument& argument) {
    line(fmt::format("alignas(16) char {}[] = {};", name, string_literal(argument.bytes)));
    for (const auto& [place, type, formula] : argument.numbers)
      write_number(fmt::format("{} + {}", name, place), *type, formula);
    for (const PassedArgument::Link& link : argument.links) {
      std::string start = addresses_.at(link.buffer);
      if (link.index)
        start += fmt::format(" + size_t({}) * {}", count_text(*link.index), values_.type_of(*link.buffer).bytes);
      if (!link.map) {
        line(fmt::format("ws::put<void*>({} + {}, {});", name, link.place, start));
        continue;
      }
      const TensorMap& map = *link.map;
      const size_t sides = map.sizes.size();
      std::vector<std::string> numbers(4 * sides - 1);
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = count_text(link.map_numbers.at(i));
      for (size_t i = sides; i < 2 * sides - 1; ++i)  // The driver takes only strides of a multiple of 16 bytes.
        count_text(applied(Kind::divide, {link.map_numbers[i], constant(int64_t{16})}));
      line(fmt::format("const double {}_map_{}[] = {{{}}};", name, link.place, join(numbers, ", ")));
      line(fmt::format("steps.encode({0} + {1}, {2}, {3}, {0}_map_{1}, {4}, {5}, {6}, {7:d});", name, link.place, start,
                       sides, map.type, map.swizzle, map.promotion, map.fills_with_nan));
    }
  }

  void write_launch() {
    const VariantDescription& variant = values_.variant();
    std::vector<std::string> shape;
    for (const auto& sides : {formulas().grid(), formulas().block()}) {
      for (const Expression& side : sides) shape.push_back(text_of(side));
    }
    if (variant.cluster) {
      for (const Expression& side : three_sides(values_.described().aliases.read_shape(*variant.cluster)))
        shape.push_back(count_text(side));
    }
    shape.resize(9, "0");
    line(fmt::format("steps.launch({{{}}}, {}, {}, arguments);", join(shape, ", "),
                     variant.shared ? text_of(formulas().of(*variant.shared)) : "0", variant.is_cooperative));
  }

  const Fit* fit_;
  CaseValues values_;
  LaunchSignature* signature_;
  std::vector<Limit> limits_;
  std::map<const BufferDescription*, std::string> addresses_;
  std::vector<std::string> copies_back_;
  std::string scratch_end_ = "0";
  size_t fills_ = 0;
  LaunchCode code_;
};

}  // namespace

size_t LaunchSignature::place_of(const Expression& name) {
  const bool is_size = name.name().ends_with(".size");
  const auto found = std::ranges::find_if(parameters, [&](const Setting& parameter) {
    return is_size ? parameter.name == name.spelling : same_name(parameter.name, name.name());
  });
  const auto place = static_cast<size_t>(found - parameters.begin());
  if (found == parameters.end()) parameters.push_back({name.spelling, int64_t{0}});
  return place;
}

// A `check` makes scratch a result, and a launcher can give scratch no contents but a `fill`.
bool is_callers(const Description& description, const BufferDescription& buffer) {
  return buffer.role != BufferDescription::Role::scratch || description.check_that_reads(buffer) != nullptr ||
         (buffer.has_contents() && !buffer.fill);
}

CaseValues values_at_launch(const Choice& choice) {
  const Record& record = choice.fit().formulas().record();
  const Recipes& recipes = choice.run->recipes();
  return {*recipes.described(*record.which.problem), recipes.with_every_macro(record.which), record.device.sms,
          record.outcome.grid};
}

LaunchCode launch_code(const Choice& choice, const Build& build, LaunchSignature& signature) {
  return LaunchWriter(choice, signature).write(build);
}

}  // namespace warpsweep
