#include "capture/signature.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fmt/format.h>

#include "binary/object_file.hpp"
#include "described/call/kernel.hpp"
#include "described/variables.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"

namespace warpsweep::capture {
namespace {

using Entry = Dwarf_Die;

std::string text_in(Entry entry, unsigned attribute) {
  Dwarf_Attribute found{};
  const char* text = dwarf_formstring(dwarf_attr(&entry, attribute, &found));
  return text != nullptr ? text : "";
}

// nvcc gives a member's place as an expression that adds a constant.
uint64_t number_in(Entry entry, unsigned attribute) {
  Dwarf_Attribute found{};
  Dwarf_Word number = 0;
  if (dwarf_attr(&entry, attribute, &found) == nullptr || dwarf_formudata(&found, &number) == 0) return number;
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  return dwarf_getlocation(&found, &steps, &count) == 0 && count == 1 ? steps->number : 0;
}

std::vector<Entry> children_of(Entry entry, int tag) {
  std::vector<Entry> children;
  Entry child{};
  for (int status = dwarf_child(&entry, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == tag) children.push_back(child);
  }
  return children;
}

// The type of a variable, member or pointer, with no typedef or qualifier. Empty for `void`.
std::optional<Entry> type_of(Entry entry, bool* is_const = nullptr) {
  Dwarf_Attribute found{};
  while (dwarf_formref_die(dwarf_attr(&entry, DW_AT_type, &found), &entry) != nullptr) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_const_type && is_const != nullptr) *is_const = true;
    if (!contains(std::array{DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type}, tag))
      return entry;
  }
  return {};
}

uint64_t bytes_of(Entry type) {
  Dwarf_Word bytes = 0;
  return dwarf_aggregate_size(&type, &bytes) == 0 ? bytes : 0;
}

// CUDA's narrow reals, and CUTLASS's, are structs that hold their bits.
const ElementType* number_in_type(Entry type) {
  const uint64_t bytes = bytes_of(type);
  const std::string name = text_in(type, DW_AT_name);
  if (dwarf_tag(&type) == DW_TAG_enumeration_type) return find_element_type(fmt::format("i{}", 8 * bytes));
  if (dwarf_tag(&type) == DW_TAG_base_type) {
    const uint64_t encoding = number_in(type, DW_AT_encoding);
    const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    return find_element_type(fmt::format("{}{}", encoding == DW_ATE_float ? 'f' : is_signed ? 'i' : 'u', 8 * bytes));
  }
  const std::string word = name == "half_t" ? "f16" : name == "bfloat16_t" ? "bf16" : name;
  const ElementType* number = KernelParameter{word}.number_type();
  return number != nullptr && number->is_real() && number->bytes == bytes ? number : nullptr;
}

// Such pointers are how code moves bytes of any type.
bool stands_for_anything(std::string_view name) {
  return contains(std::array{"", "void", "char", "int4", "uint4"}, name);
}

// A static function's or variable's symbol holds a hash of its file's path.
std::string plain_name(const std::string& symbol) {
  const std::string name = demangled(symbol);
  const size_t internal = name.find("_INTERNAL_");
  return internal == std::string::npos ? name : name.substr(0, internal) + name.substr(name.find("::", internal) + 2);
}

// The entries of this kind at file scope, by their plain names. They live as long as the cubin.
std::map<std::string, Entry> entries_in(ObjectFile& cubin, int tag) {
  std::map<std::string, Entry> all;
  Dwarf* const dwarf = cubin.debug_info();
  Dwarf_CU* unit = nullptr;
  for (Entry top{}; dwarf != nullptr && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &top, nullptr) == 0;) {
    for (const Entry& entry : children_of(top, tag)) all[plain_name(text_in(entry, DW_AT_MIPS_linkage_name))] = entry;
  }
  return all;
}

}  // namespace

class DebugReader {
 public:
  explicit DebugReader(Signature& signature) : types_(&signature.types_) {}

  // A struct may point to its own type.
  const Type* read(Entry entry) {
    const auto [known, is_new] = known_.try_emplace(dwarf_dieoffset(&entry));
    if (!is_new) return known->second;
    Type& type = types_->emplace_back(Type{bytes_of(entry)});
    known->second = &type;
    add_fields(type.fields, entry, "", 0);
    std::ranges::stable_sort(type.fields, {}, &Field::offset);
    return &type;
  }

  // Null if nothing is known of the elements.
  const Type* read_elements(std::optional<Entry> entry) {
    while (entry && dwarf_tag(&*entry) == DW_TAG_array_type) entry = type_of(*entry);
    const bool is_pointer = entry && dwarf_tag(&*entry) == DW_TAG_pointer_type;
    return entry && bytes_of(*entry) > 0 && (is_pointer || !stands_for_anything(text_in(*entry, DW_AT_name)))
               ? read(*entry)
               : nullptr;
  }

 private:
  void add_fields(std::vector<Field>& fields, Entry type, const std::string& name, uint64_t offset) {
    constexpr uint64_t most_elements = 1024;
    const int tag = dwarf_tag(&type);
    Field field{name, offset, bytes_of(type), number_in_type(type)};
    const std::vector<Entry> members = children_of(type, DW_TAG_member);
    const auto is_bits = [](Entry member) { return dwarf_hasattr(&member, DW_AT_bit_size) != 0; };
    const std::optional<Entry> inner = type_of(type, &field.points_to_const);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) {
      field.is_pointer = true;
      field.pointed_to = read_elements(inner);
    } else if (const uint64_t step = tag == DW_TAG_array_type && inner ? bytes_of(*inner) : 0;
               inner && step > 0 && field.bytes / step <= most_elements && text_in(*inner, DW_AT_name) != "char") {
      for (uint64_t i = 0; i < field.bytes / step; ++i)
        add_fields(fields, *inner, fmt::format("{}[{}]", name, i), offset + i * step);
      return;
    } else if (field.number == nullptr && tag != DW_TAG_union_type && !members.empty() &&
               std::ranges::none_of(members, is_bits)) {
      // A struct of one member is a wrapper, whose own name says more. nvcc shows a base class as a member.
      for (const Entry& member : members) {
        const std::string own = text_in(member, DW_AT_name);
        const bool is_named = (members.size() > 1 || name.empty()) && !own.empty() && !own.starts_with("__b_");
        if (const std::optional<Entry> its_type = type_of(member))
          add_fields(fields, *its_type,
                     !is_named      ? name
                     : name.empty() ? own
                                    : fmt::format("{}.{}", name, own),
                     offset + number_in(member, DW_AT_data_member_location));
      }
      return;
    }
    if (field.bytes > 0) fields.push_back(field);
  }

  std::deque<Type>* types_;
  std::map<Dwarf_Off, const Type*> known_;
};

const Field* Type::field_at(uint64_t offset) const {
  offset %= bytes;
  const auto next = std::ranges::upper_bound(fields, offset, {}, &Field::offset);
  if (next == fields.begin()) return nullptr;
  const Field& field = *std::prev(next);
  return offset - field.offset < field.bytes ? &field : nullptr;
}

Signature::Signature(const PausedLaunch& paused, const std::string& debug_cubin) {
  KernelSymbol symbol{paused.symbol, {}};
  for (const std::string& argument : paused.launch.arguments)
    symbol.parameter_bytes.push_back(static_cast<uint32_t>(argument.size()));
  for (const KernelParameter& parameter : read_kernel(symbol).parameters) {
    const ElementType* number = parameter.plain_type().ends_with('*') ? nullptr : parameter.number_type();
    Field field{.bytes = parameter.bytes,
                .is_pointer = parameter.is_pointer(),
                .points_to_const = parameter.type.starts_with("const ")};
    if (!field.is_pointer && number != nullptr && number->bytes == field.bytes) field.number = number;
    if (field.is_pointer && number != nullptr && !stands_for_anything(parameter.plain_type()))
      field.pointed_to = &types_.emplace_back(Type{number->bytes, {{.bytes = number->bytes, .number = number}}});
    parameters_.push_back({"", &types_.emplace_back(Type{field.bytes, {field}}), parameter.type});
  }

  if (debug_cubin.empty()) return;
  ObjectFile cubin(debug_cubin);
  const std::map<std::string, Entry> functions = entries_in(cubin, DW_TAG_subprogram);
  const auto kernel = functions.find(plain_name(paused.symbol));
  if (kernel == functions.end()) return;
  DebugReader reader(*this);
  const std::vector<Entry> declared = children_of(kernel->second, DW_TAG_formal_parameter);
  for (size_t i = 0; declared.size() == parameters_.size() && i < declared.size(); ++i) {
    parameters_[i].name = text_in(declared[i], DW_AT_name);
    const std::optional<Entry> type = type_of(declared[i]);
    if (type && bytes_of(*type) == parameters_[i].type->bytes) parameters_[i].type = reader.read(*type);
  }
  for (const auto& [name, variable] : entries_in(cubin, DW_TAG_variable))
    variables_[name] = reader.read_elements(type_of(variable));
}

const Type* Signature::type_of_variable(const std::string& symbol) const {
  const auto found = variables_.find(plain_name(symbol));
  return found != variables_.end() ? found->second : nullptr;
}

bool describes_kernel(const std::string& cubin, const std::string& symbol) {
  ObjectFile file(cubin);
  return entries_in(file, DW_TAG_subprogram).contains(plain_name(symbol));
}

}  // namespace warpsweep::capture
