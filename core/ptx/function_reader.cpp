#include "ptx/function_reader.hpp"

#include <charconv>
#include <map>

#include "ptx/variables.hpp"

namespace warpsweep::ptx {
namespace {

using Form = Operand::Form;

class FunctionReader {
 public:
  FunctionReader(Tokens tokens, const std::function<bool(int)>& is_library_file)
      : tokens_(tokens), is_library_file_(&is_library_file) {}

  Function read() {
    function_.results = declare(read_parameters(tokens_));
    function_.name = tokens_.name();
    function_.parameters = declare(read_parameters(tokens_));
    while (!tokens_.take("{")) read_limit();
    open_scope();
    while (scope_ != 0) read_item();
    add({.opcode = "ret", .line = tokens_.line()});
    for (size_t i = 0; i < function_.statements.size(); ++i) resolve_labels(function_.statements[i], scope_of_[i]);
    return std::move(function_);
  }

 private:
  // What `.reg .b32 %r<9>` declares. Each becomes a register when it is first used.
  struct RegisterRange {
    uint64_t count = 0;
    unsigned bits = 0;
  };
  // What a pair of braces declares.
  struct Scope {
    size_t parent = 0;
    std::map<std::string, Operand, std::less<>> names{}, labels{};
    std::map<std::string, RegisterRange, std::less<>> ranges{};
  };

  void open_scope() {
    scopes_.push_back({scope_});
    scope_ = scopes_.size() - 1;
  }

  std::vector<uint32_t> declare(std::vector<Variable> variables) {
    std::vector<uint32_t> indexes;
    for (Variable& variable : variables) {
      indexes.push_back(static_cast<uint32_t>(function_.variables.size()));
      scopes_[scope_].names[variable.name] = {Form::variable, indexes.back()};
      function_.variables.push_back(std::move(variable));
    }
    return indexes;
  }

  void read_limit() {
    if (!tokens_.is_at_directive()) tokens_.fail_expecting("`{`");
    const std::string_view word = tokens_.next();
    if (word == ".pragma") return tokens_.skip_past(";");
    std::array<uint64_t, 3> sides{1, 1, 1};
    for (size_t i = 0; tokens_.is_at_number(); tokens_.take(",")) sides.at(i++ % 3) = tokens_.count(INT32_MAX);
    if (word == ".maxntid" || word == ".reqntid") function_.most_threads = sides[0] * sides[1] * sides[2];
    if (word == ".minnctapersm") function_.least_blocks_per_sm = sides[0];
    if (word == ".maxnreg") function_.most_registers = sides[0];
    if (word == ".reqnctapercluster") function_.cluster = sides;
  }

  void read_item() {
    if (tokens_.take("{")) return open_scope();
    if (tokens_.take(";")) return;
    if (tokens_.take("}")) {
      scope_ = scopes_[scope_].parent;
    } else if (tokens_.take(".reg")) {
      read_registers();
    } else if (tokens_.take(".loc")) {
      read_place();
    } else if (tokens_.take(".pragma")) {
      tokens_.skip_past(";");
    } else if (!tokens_.is_at_directive()) {
      read_statement();
    } else if (const std::optional<Space> space = find_space(tokens_.peek().substr(1))) {
      tokens_.next();
      declare(read_variables(tokens_, *space, false));
    } else {
      tokens_.fail_expecting("an instruction or a declaration");
    }
  }

  Operand new_register(unsigned bits) {
    function_.register_bits.push_back(bits);
    return {Form::register_number, static_cast<uint32_t>(function_.register_bits.size() - 1)};
  }

  void read_registers() {
    if (tokens_.peek().starts_with(".v")) throw Unsupported("registers that hold vectors");
    const std::optional<Type> type = tokens_.is_at_directive() ? find_type(tokens_.peek().substr(1)) : std::nullopt;
    if (!type) tokens_.fail_expecting("a type");
    tokens_.next();
    do {
      const std::string name(tokens_.name());
      if (tokens_.take("<")) {
        scopes_[scope_].ranges[name] = {tokens_.count(INT32_MAX), type->bits};
        tokens_.expect(">");
      } else {
        scopes_[scope_].names[name] = new_register(type->bits);
      }
    } while (tokens_.take(","));
    tokens_.expect(";");
  }

  SourcePlace read_three_numbers() {
    const auto number = [&] { return static_cast<int>(tokens_.count(INT32_MAX)); };
    return {number(), number(), number()};
  }

  // An inlined function's place names its caller's, which has come earlier.
  void read_place() {
    const SourcePlace own = read_three_numbers();
    is_in_library_ = (*is_library_file_)(own.file);
    if (own.line > 0) place_ = own;  // Line 0 marks code that the compiler has merged or moved.
    if (tokens_.take(",")) {
      tokens_.skip_past("inlined_at");
      const SourcePlace caller = read_three_numbers();
      const SourcePlace outer = shown_places_.contains(caller) ? shown_places_.at(caller) : caller;
      if (is_in_library_ && outer.line > 0) place_ = outer;
    }
    shown_places_[own] = place_;
  }

  void read_label(const std::string& name) {
    Operand label{Form::label, static_cast<uint32_t>(function_.statements.size())};
    if (tokens_.take(".branchtargets")) {
      label = read_list(";");
    } else if (tokens_.take(".callprototype") || tokens_.take(".calltargets")) {
      tokens_.skip_past(";");
      return;
    }
    if (!scopes_[scope_].labels.try_emplace(name, label).second) tokens_.fail("the label `" + name + "` is set twice");
  }

  void read_statement() {
    Statement statement{.line = tokens_.line()};
    if (tokens_.take("@")) {
      statement.guard = read_single();
      if (!statement.guard->is_register()) tokens_.fail("a guard must be a declared predicate");
    }
    if (!tokens_.is_at_name()) tokens_.fail_expecting("an instruction");
    statement.opcode = tokens_.next();
    if (tokens_.take(":")) return read_label(statement.opcode);
    while (tokens_.is_at_directive()) statement.opcode += tokens_.next();
    if (tokens_.peek() != ";") {
      do statement.operands.push_back(read_operand(statement.name() == "call"));
      while (tokens_.take(","));
    }
    tokens_.expect(";");
    add(std::move(statement));
  }

  void add(Statement statement) {
    statement.place = place_;
    statement.is_in_library = is_in_library_;
    function_.statements.push_back(std::move(statement));
    scope_of_.push_back(scope_);
  }

  Operand look_up(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    uint64_t number = UINT64_MAX;
    std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
    for (size_t at = scope_;; at = scopes_[at].parent) {
      Scope& scope = scopes_[at];
      if (const auto known = scope.names.find(name); known != scope.names.end()) return known->second;
      if (const auto range = scope.ranges.find(stem); range != scope.ranges.end() && number < range->second.count)
        return scope.names[std::string(name)] = new_register(range->second.bits);
      if (at == 0) return {.form = name == "_" ? Form::discarded : Form::name, .name = std::string(name)};
    }
  }

  Operand read_single() {
    const bool is_negated = tokens_.take("!");
    Operand operand = tokens_.is_at_name() ? look_up(tokens_.next()) : tokens_.constant();
    if (tokens_.peek() == "+" || tokens_.peek() == "-") operand.value = tokens_.constant().value;
    operand.is_negated = is_negated;
    return operand;
  }

  Operand read_list(std::string_view closing) {
    Operand list{Form::list};
    if (tokens_.take(closing)) return list;
    do list.parts.push_back(read_single());
    while (tokens_.take(","));
    tokens_.expect(closing);
    return list;
  }

  Operand read_operand(bool is_of_call) {
    if (is_of_call && tokens_.take("(")) return read_list(")");
    if (tokens_.take("[")) {
      Operand address{.form = Form::address, .parts = {read_single()}};
      std::swap(address.value, address.parts.front().value);
      // A texture or a tensor is followed by coordinates.
      while (tokens_.take(",")) {
        const Operand more = tokens_.take("{") ? read_list("}") : Operand{.form = Form::list, .parts = {read_single()}};
        address.parts.insert(address.parts.end(), more.parts.begin(), more.parts.end());
      }
      tokens_.expect("]");
      return address;
    }
    Operand operand = tokens_.take("{") ? read_list("}") : read_single();
    if (!tokens_.take("|")) return operand;
    if (operand.form != Form::list) operand = {.form = Form::list, .parts = {operand}};
    operand.parts.push_back(read_single());
    return operand;
  }

  [[nodiscard]] const Operand& label_named(const Operand& operand, size_t scope, int line) const {
    for (; scope != 0; scope = scopes_[scope].parent) {
      const auto& labels = scopes_[scope].labels;
      if (const auto found = labels.find(operand.name); found != labels.end()) return found->second;
    }
    throw SyntaxError(line, "there is no label `" + operand.name + "`");
  }

  void resolve_labels(Statement& statement, size_t scope) const {
    if (statement.name() != "bra" && statement.name() != "brx") return;
    if (statement.operands.empty()) throw SyntaxError(statement.line, "a branch needs a label");
    Operand& target = statement.operands.back();
    target = label_named(target, scope, statement.line);
    for (Operand& part : target.parts) part = label_named(part, scope, statement.line);
  }

  Tokens tokens_;
  const std::function<bool(int)>* is_library_file_;
  Function function_;
  std::vector<Scope> scopes_{1};  // The first has the parameters.
  size_t scope_ = 0;
  std::vector<size_t> scope_of_;  // Each statement's.
  SourcePlace place_;
  bool is_in_library_ = false;
  std::map<SourcePlace, SourcePlace> shown_places_;
};

}  // namespace

Function read_function(Tokens tokens, const std::function<bool(int file)>& is_library_file) {
  return FunctionReader(tokens, is_library_file).read();
}

}  // namespace warpsweep::ptx
