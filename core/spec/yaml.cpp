#include "spec/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr size_t deepest = 32;
constexpr size_t most_nodes = 100'000;
constexpr size_t most_text_bytes = 16 * largest_spec_bytes;

constexpr std::string_view byte_order_mark = "\ufeff";
constexpr const char* negation_advice = "YAML takes a leading `!` for a tag; in a condition, write `not`";
constexpr const char* lone_return_advice = "the lines end in CR alone; save the file with LF or CRLF";

// Places in the text, and what stands there.
class SpecText {
 public:
  SpecText(const std::string& text, Location file) : file_(std::move(file)) {
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines_.push_back(line);
  }

  [[nodiscard]] Location place(const YAML::Mark& mark) const {
    return file_.line == 0 ? file_ : Location{file_.file, mark.line + 1, mark.column + 1};
  }
  [[nodiscard]] std::string_view line(int index) const {
    return index >= 0 && static_cast<size_t>(index) < lines_.size() ? lines_[static_cast<size_t>(index)]
                                                                    : std::string_view();
  }

  [[nodiscard]] bool has_line_with(const std::string& text) const {
    return std::ranges::any_of(lines_, [&](const std::string& one) { return one.find(text) != std::string::npos; });
  }

  // The parser's own words seldom name the cause.
  [[noreturn]] void explain(const YAML::Mark& mark, const std::string& problem) const {
    const std::string_view text = line(mark.line);
    if (text.substr(0, text.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
      place(mark).fail("this line is indented with a tab; YAML needs spaces");
    }
    // After a colon it joins two lines, so the parser stumbles only on the second.
    for (YAML::Mark at = mark; at.line >= mark.line - 1; --at.line) {
      const size_t column = line(at.line).find(no_break_space);
      at.column = static_cast<int>(column);
      if (column != std::string_view::npos) place(at).fail(no_break_advice);
    }
    static const Regex leading_negation(R"([:\[,-]\s*![^=])");
    if (std::regex_search(std::string(text.substr(0, 1000)), leading_negation)) place(mark).fail(negation_advice);
    if (text.starts_with("```")) place(mark).fail("this is a Markdown fence; remove the lines of backticks");
    if (trimmed(text).find('\r') != std::string_view::npos) place(mark).fail(lone_return_advice);
    if (problem == YAML::ErrorMsg::EOF_IN_SCALAR) {
      const auto unclosed = std::ranges::find_if(lines_, [](const std::string& one) {
        const std::string code = one.substr(0, one.find('#'));
        return std::ranges::count(code, '"') % 2 == 1 || std::ranges::count(code, '\'') % 2 == 1;
      });
      YAML::Mark opened = mark;
      if (unclosed != lines_.end()) {
        opened.line = static_cast<int>(unclosed - lines_.begin());
        opened.column = static_cast<int>(unclosed->find_first_of("\"'"));
      }
      place(opened).fail("a quote is never closed");
    }
    const bool quoted = text.find_first_of("\"'") != std::string_view::npos;
    place(mark).fail(fmt::format("this is not valid YAML ({}); {}", problem,
                                 quoted ? "a value that starts with a quote must be quoted as a whole"
                                        : "check the indentation, the brackets, and the space after each colon"));
  }

 private:
  Location file_;
  std::vector<std::string> lines_;
};

// Builds the tree from the parser's events, so that the limits hold before any memory is spent.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const SpecText& source) : source_(&source) {}

  YamlNode take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(begin(YamlNode::Kind::empty, mark, ""), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    YamlNode node = begin(YamlNode::Kind::scalar, mark, tag);
    node.value.text = text;
    const bool quoted = tag == "!";
    if (quoted) ++node.value.where.column;
    if (const std::string_view header = source_->line(mark.line);
        quoted && node.value.where.line > 0 &&
        header.find_first_of("|>", static_cast<size_t>(mark.column)) == static_cast<size_t>(mark.column)) {
      // A block of text starts on the next line.
      const size_t indent = source_->line(mark.line + 1).find_first_not_of(' ');
      node.value.where = {node.value.where.file, mark.line + 2, static_cast<int>(indent + 1)};
    }
    for (size_t at = text.find("//"); at != std::string::npos; at = text.find("//", at + 2))
      node.has_joined_comment |=
          !source_->has_line_with(text.substr(at, std::min(text.find_first_of("\n\"'\\", at), text.size()) - at));
    if (!quoted && !open_.empty() && open_.back().node.kind == YamlNode::Kind::list) check_list_item(node.value, mark);
    add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) source_->place(mark).fail("this alias is inside the value that it names");
    count(found->second, open_.size(), source_->place(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({begin(YamlNode::Kind::list, mark, tag), anchor, {}, {}});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({begin(YamlNode::Kind::mapping, mark, tag), anchor, {}, {}});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<Text> key;  // Read, and waiting for its value.
    std::set<std::string> keys;
  };

  YamlNode begin(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag) {
    YamlNode node{kind, {"", source_->place(mark)}, {}, {}};
    if (is_negation(tag, mark)) {
      node.value.where.fail(negation_advice);
    }
    count(node, open_.size(), node.value.where);
    return node;
  }

  // `! x`, `!x` and `!!x` are all tags. The parser also gives the tag `!` to any quoted value, so the text must tell.
  [[nodiscard]] bool is_negation(const std::string& tag, const YAML::Mark& mark) const {
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    constexpr std::array standard_tags{"str", "int", "float", "bool", "null", "seq", "map", "merge"};
    if (tag.starts_with(standard)) return !contains(standard_tags, tag.substr(standard.size()));
    if (tag != "!") return tag.starts_with('!');
    std::string_view text = source_->line(mark.line);
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    text.remove_prefix(std::min(text.size(), static_cast<size_t>(mark.column)));
    if (text.starts_with('&')) text = trimmed(text.substr(std::min(text.size(), text.find_first_of(" \t"))));
    return text.starts_with('!');
  }

  void count(const YamlNode& node, size_t depth, const Location& where) {
    if (depth >= deepest) where.fail(fmt::format("a spec may nest at most {} levels deep", deepest));
    if (++nodes_ > most_nodes)
      where.fail(fmt::format("a spec may have at most {} nodes, aliases expanded", most_nodes));
    text_bytes_ += node.key.text.size() + node.value.text.size();
    if (text_bytes_ > most_text_bytes) where.fail("the aliases expand to more than 16 MiB of text");
    for (const YamlNode& child : node.children) count(child, depth + 1, where);
  }

  // Two slips that are valid YAML, with another meaning.
  void check_list_item(const Text& item, const YAML::Mark& mark) const {
    const std::string_view line = source_->line(mark.line);
    const auto column = static_cast<size_t>(mark.column);
    const std::string& text = item.text;
    if (text.size() == 3 && text[0] == '0' && text.find_first_not_of("0123456789") == std::string::npos && column > 0 &&
        column <= line.size() && line[column - 1] == ',') {
      item.where.fail("in a list, a comma starts the next value; write thousands as 1_024 or 1024");
    }
    if (text.find(" - ") != std::string::npos && line.find(text) == std::string_view::npos &&
        trimmed(source_->line(mark.line + 1)).starts_with("- ")) {
      item.where.fail("the next item is indented too far, and has run into this one; line their dashes up");
    }
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.keys.contains("<<")) merge(closed);
    add(std::move(closed.node), closed.anchor);
  }

  // A mapping's own keys win over merged ones, and an earlier merged mapping over a later.
  static void merge(Open& mapping) {
    std::vector<YamlNode> children;
    for (YamlNode& child : mapping.node.children) {
      if (child.key.text != "<<") {
        children.push_back(std::move(child));
        continue;
      }
      std::vector<YamlNode> bases = child.kind == YamlNode::Kind::list ? child.children : std::vector<YamlNode>{child};
      for (YamlNode& base : bases) {
        if (base.kind != YamlNode::Kind::mapping) child.key.where.fail("`<<` takes a mapping, or a list of them");
        for (YamlNode& entry : base.children) {
          if (mapping.keys.insert(entry.key.text).second) children.push_back(std::move(entry));
        }
      }
    }
    mapping.node.children = std::move(children);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == YamlNode::Kind::mapping && !parent.key) return take_key(parent, node);
    if (parent.key) {
      node.key = *std::exchange(parent.key, std::nullopt);
      node.key_spelling = std::exchange(node.key.text, lower(node.key.text));
      if (node.kind == YamlNode::Kind::empty) node.value.where = node.key.where;  // The parser marks the next token.
    }
    parent.node.children.push_back(std::move(node));
  }

  static void take_key(Open& mapping, const YamlNode& node) {
    const Location& where = node.value.where;
    if (node.kind != YamlNode::Kind::scalar) where.fail("a key must be a name");
    const std::string key = lower(node.value.text);
    if (key.find(no_break_space) != std::string::npos) where.fail(no_break_advice);
    if (key.find('\r') != std::string::npos) where.fail(lone_return_advice);
    if (key.find(':') != std::string::npos)
      where.fail(fmt::format("`{}` needs a space after its colon", node.value.text));
    if (!mapping.keys.insert(key).second) where.fail(fmt::format("`{}` is given twice; keep one", node.value.text));
    mapping.key = node.value;
  }

  const SpecText* source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  YamlNode root_;
  size_t nodes_ = 0;
  size_t text_bytes_ = 0;
};

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find_if(children, [&](const YamlNode& child) { return child.key.text == name; });
  return found == children.end() ? nullptr : &*found;
}

YamlNode parse_yaml(const std::string& text, const Location& file) {
  if (text.size() > largest_spec_bytes) file.fail("a spec may be at most 1 MiB long");
  const SpecText source(text, file);
  // The parser notices an unclosed quote only when no line end follows it.
  std::istringstream stream(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  TreeBuilder first(source);
  TreeBuilder second(source);
  try {
    YAML::Parser parser(stream);
    // A closing `---` makes an empty second document. Text left after that is a third, or a stray comma.
    const bool left = parser.HandleNextDocument(first) && parser.HandleNextDocument(second) && bool(parser);
    const YamlNode rest = second.take();
    if (left || rest.kind != YamlNode::Kind::empty) {
      rest.value.where.fail("this lies outside the spec; a spec is one YAML document, with its keys lined up");
    }
  } catch (const YAML::Exception& error) {
    source.explain(error.mark, error.msg);
  }
  return first.take();
}

}  // namespace warpsweep
