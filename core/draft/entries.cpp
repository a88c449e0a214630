#include "draft/entries.hpp"

#include <fmt/format.h>

#include "described/call/kernel.hpp"
#include "draft/host_code.hpp"
#include "draft/macros.hpp"
#include "model/text.hpp"

namespace warpsweep {

std::string section(const std::string& heading, const std::string& indent, const DraftEntries& entries) {
  std::string text = entries.empty() ? "" : heading + "\n";
  for (const auto& [name, value, comment] : entries)
    text += fmt::format("{}{}:{}{}{}\n", indent, name, value.starts_with('\n') ? "" : " ", value,
                        comment.empty() ? "" : "  # " + comment);
  return text;
}

// Returns the entry's name in the spec. Kernels share an entry that has the same name and `likeness`, so that no
// kernel gets another's type or default. A spec tells no two names of a kind apart by letter case alone.
std::string DraftedNames::add_entry(DraftEntries& entries, DraftEntry entry, const std::string& likeness) {
  const auto [shared, is_new] = shared_names_.try_emplace({&entries, entry.name, likeness});
  if (!is_new) return shared->second;
  const bool is_buffer = &entries == &buffers_;
  const auto is_taken = [&](const std::string& name) {
    return (name != "dtype" && is_reserved(name)) || exact_names_.contains(name) ||
           loose_names_.contains({is_buffer, lower(name)});
  };
  const std::string stem = entry.name + "_";
  for (size_t tries = 1; is_taken(entry.name); ++tries) entry.name = stem + (tries > 1 ? std::to_string(tries) : "");
  exact_names_.insert(entry.name);
  loose_names_.emplace(is_buffer, lower(entry.name));
  return shared->second = entries.emplace_back(std::move(entry)).name;
}
std::vector<std::string> DraftedNames::for_template(const DeclaredFunction& function) {
  type_parameters_.clear();
  return transformed(function.template_parameters,
                     [&](const Declared& parameter) { return for_template(parameter, function); });
}

std::string DraftedNames::for_template(const Declared& parameter, const DeclaredFunction& kernel) {
  if (parameter.name.empty()) return std::string(to_fill_in);
  if (!parameter.is_type_parameter()) return add_entry(knobs_, {parameter.name, number_or_mark(parameter.value)});
  const auto points_to_it = [&](const Declared& one) {
    return contains(one.type, '*') && numbers_of(one).type == parameter.name;
  };
  if (std::ranges::none_of(kernel.parameters, points_to_it))
    return is_identifier(parameter.value) ? parameter.value : std::string(to_fill_in);
  type_parameters_.push_back(parameter.name);
  const ElementType* given = numbers_of({parameter.value, ""}).number_type();
  add_entry(params_, {"dtype", "f32"});
  if (given != nullptr) settle_dtype(std::string(given->name));
  return "dtype";
}

std::string DraftedNames::type_word(const Declared& declared) const {
  const KernelParameter numbers = numbers_of(declared);
  if (contains(type_parameters_, numbers.type)) return "dtype";
  return std::string(numbers.number_type() != nullptr ? numbers.number_type()->name : to_fill_in);
}

std::string DraftedNames::for_number(const Declared& parameter) {
  const std::string type = type_word(parameter);
  const bool is_real = type == "dtype" || (type != to_fill_in && find_element_type(type)->is_real());
  std::string name =
      add_entry(params_, {parameter.name, is_real && parameter.value.empty() ? "1.0" : number_or_mark(parameter.value),
                          type == to_fill_in ? "A " + parameter.type + ", which takes its number." : ""});
  if (!is_real && type != to_fill_in && parameter.value.empty() && !contains(identifiers_in(parameter.type), "bool") &&
      !contains(sizes_, name))
    sizes_.push_back(name);
  return name;
}

std::string DraftedNames::for_choice(const Declared& parameter, const std::string& comment) {
  return add_entry(knobs_,
                   {parameter.name, parameter.value.empty() ? std::string(to_fill_in) : parameter.value, comment});
}

// Where one kernel takes a buffer as `dtype` and another as a fixed type, that is the dtype.
std::string DraftedNames::for_pointer(const Declared& parameter, const std::string& role) {
  const std::string& name = parameter.name;
  std::string type = type_word(parameter);
  const std::string& first_type = buffer_types_.try_emplace(name, type).first->second;
  if ((first_type == "dtype") != (type == "dtype")) {
    settle_dtype(type == "dtype" ? first_type : type);
    type = first_type;
  }
  const auto entry_for = [&](const std::string& its_role) {
    const ElementType* element = find_element_type(type);
    const bool needs_range = its_role == "input" && element != nullptr && !element->is_real();
    return DraftEntry{name,
                      fmt::format("{{{}: {}, size: {}{}}}", its_role, type, to_fill_in,
                                  needs_range ? fmt::format(", random: [0, {}]", to_fill_in) : ""),
                      its_role == to_fill_in ? "An input, output, inout or scratch."
                      : its_role == "output" ? "Or scratch."
                                             : ""};
  };
  // Rivals must share their buffers, so kernels that differ on a buffer's role leave it to the user.
  std::string shared = add_entry(buffers_, entry_for(role), type);
  const auto [known, is_new] = buffer_roles_.try_emplace(shared, role, buffers_.size() - 1);
  if (const auto& [first_role, index] = known->second; first_role != role) {
    buffers_[index] = entry_for(std::string(to_fill_in));
    buffers_[index].name = shared;
  }
  return shared;
}

void DraftedNames::settle_dtype(const std::string& type) {
  dtypes_.insert(type);
  std::ranges::find(params_, "dtype", &DraftEntry::name)->value = dtypes_.size() == 1 ? type : std::string(to_fill_in);
}

void DraftedNames::add_constant(const Declared& constant) {
  const std::string size = constant.extent.empty() ? "1" : number_or_mark(constant.extent);
  add_entry(
      buffers_,
      {constant.name, fmt::format("{{input: {}, size: {}, symbol: {}}}", type_word(constant), size, constant.name),
       size == to_fill_in ? "The source has " + join(split(constant.extent, " \t\r\n"), " ") + "." : ""});
}

bool DraftedNames::suits(const std::string& name, const Declared& parameter) const {
  const auto buffer = buffer_types_.find(name);
  const std::string type = type_word(parameter);
  return buffer == buffer_types_.end() ||
         contains(std::array<std::string_view, 3>{type, "dtype", to_fill_in}, buffer->second) || type == to_fill_in;
}

std::optional<std::string> DraftedNames::name_like(const Declared& parameter) const {
  for (const DraftEntry& entry : contains(parameter.type, '*') ? buffers_ : params_) {
    if (without_place(entry.name) == without_place(parameter.name) && suits(entry.name, parameter)) return entry.name;
  }
  return {};
}

std::string DraftedNames::text() const {
  return section("  params:", "    ", params_) + section("  knobs:", "    ", knobs_) +
         section("  buffers:  # Sizes count elements: `n * n`.", "    ", buffers_);
}

// Any whole parameter with no default may be a size. The more of them there are, the smaller each must be.
std::string DraftedNames::emulator_text() const {
  const char* small = sizes_.size() <= 2 ? "256" : sizes_.size() == 3 ? "64" : "16";
  DraftEntries entries;
  for (const std::string& name : sizes_) entries.push_back({name, small});
  return section("emulator:  # Small sizes, for the emulator and for audits. Delete any that is no size.", "  ",
                 entries);
}

}  // namespace warpsweep
