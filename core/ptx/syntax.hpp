// PTX as it is written, with each name looked up in its scope.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep::ptx {

// The text is no PTX. Its message starts "line 12: ".
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(int line, const std::string& message)
      : std::runtime_error("line " + std::to_string(line) + ": " + message) {}
};

// It may be good PTX, but the emulator cannot run it. Its message is a noun: "the instruction `tex.2d`".
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string lack_text(const std::string& what) { return "the emulator cannot run " + what; }

struct Type {
  enum class Kind : uint8_t { untyped, unsigned_integer, signed_integer, real, predicate };

  std::string_view name;
  Kind kind = Kind::untyped;
  unsigned bits = 0;      // Of the whole.
  unsigned elements = 1;  // 2 for f16x2.

  [[nodiscard]] bool is_real() const { return kind == Kind::real; }
  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] unsigned element_bits() const { return bits / elements; }
  [[nodiscard]] std::string_view element_name() const { return name.substr(0, name.find('x')); }
};

// By its name with no dot, such as "f16x2".
std::optional<Type> find_type(std::string_view name);
Type type_named(std::string_view name);

enum class Space : uint8_t { generic, global, constant, shared, local, parameter };

// Takes "shared" and "shared::cta" alike.
std::optional<Space> find_space(std::string_view name);

struct Variable {
  // Eight bytes of its first contents, which are another symbol's address.
  struct Pointer {
    uint64_t at = 0;
    std::string symbol;
    int64_t offset = 0;
  };

  std::string name;
  Space space = Space::global;
  uint64_t bytes = 0, alignment = 1;
  bool is_extern = false;  // In shared memory, it is then the dynamic array.
  std::string contents{};  // What it starts with. The rest is zero.
  std::vector<Pointer> pointers{};
};

struct Operand {
  enum class Form : uint8_t {
    register_number,  // `index` is among the function's registers.
    variable,         // `index` is among the function's variables.
    label,            // `index` is a statement's.
    name,             // A module's variable or function, or a special register such as %tid.x.
    integer,
    f32,  // These two have their bits in `value`.
    f64,
    discarded,  // `_`
    list,       // {a, b} or (a, b) or a|b
    address     // [parts[0] + value], or for a texture or a tensor, [parts[0], {the other parts}]
  };

  Form form = Form::discarded;
  uint32_t index = 0;
  int64_t value = 0;  // Also what is added to a variable's address.
  bool is_negated = false;
  std::string name{};
  std::vector<Operand> parts{};

  [[nodiscard]] bool is_register() const { return form == Form::register_number; }
};

// In the CUDA source. The file is a number of the module's, and 0 if there is none.
struct SourcePlace {
  int file = 0, line = 0, column = 0;
  auto operator<=>(const SourcePlace&) const = default;
};

struct Statement {
  std::string opcode;  // With its modifiers: "ld.global.f32".
  std::vector<Operand> operands{};
  std::optional<Operand> guard{};
  int line = 0;                // In the PTX.
  SourcePlace place{};         // For a library's code, the user's line that it was inlined into.
  bool is_in_library = false;  // It comes from a header of the toolkit's, such as CUB.

  [[nodiscard]] std::string_view name() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
  [[nodiscard]] bool has_modifier(std::string_view modifier) const;
  // The registers that it writes, and those that it reads.
  [[nodiscard]] std::vector<uint32_t> written_registers() const;
  [[nodiscard]] std::vector<uint32_t> read_registers() const;
  // The statements that it may jump to.
  [[nodiscard]] std::vector<uint32_t> targets() const;
};

struct Function {
  std::string name;
  std::vector<Variable> variables;
  std::vector<uint32_t> parameters, results;  // Among the variables.
  std::vector<unsigned> register_bits;
  std::vector<Statement> statements;                 // The last is a `ret`.
  uint64_t most_threads = 1024;                      // As __launch_bounds__ gives it.
  std::optional<uint64_t> least_blocks_per_sm{};     // The second argument of __launch_bounds__.
  std::optional<uint64_t> most_registers{};          // As __maxnreg__ gives it.
  std::optional<std::array<uint64_t, 3>> cluster{};  // As __cluster_dims__ gives it.
};

}  // namespace warpsweep::ptx
