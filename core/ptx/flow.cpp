#include "ptx/flow.hpp"

#include <algorithm>

namespace warpsweep::ptx {
namespace {

constexpr uint32_t no_block = UINT32_MAX;

bool leaves_block(const Statement& statement) {
  const std::string_view name = statement.name();
  return name == "bra" || name == "brx" || name == "ret" || name == "exit" || name == "trap";
}

struct BasicBlock {
  uint32_t first = 0, end = 0;         // Statements.
  uint32_t fall_through = no_block;    // The block that it runs on into.
  std::vector<uint32_t> successors{};  // With that one last.
  uint32_t rank = no_block;            // In reverse postorder.
  std::vector<uint32_t> sort_key{};    // The ranks of the heads of its loops, from the outermost, and then its own.
  uint32_t loop_end = no_block;        // For a loop's head: the empty block that all jumps back go through.
};

class Layout {
 public:
  explicit Layout(const Function& function) : statements_(&function.statements) {
    find_blocks(block_starts(function));
    rank_blocks();
    find_loops();
    std::ranges::sort(
        order_, {}, [&](uint32_t block) -> const auto& { return blocks_[block].sort_key; });
  }

  // The labels name blocks until each block's place is known.
  [[nodiscard]] std::vector<Statement> statements() const {
    std::vector<Statement> laid_out;
    std::vector<uint32_t> places(blocks_.size());
    for (size_t i = 0; i < order_.size(); ++i) {
      const BasicBlock& block = blocks_[order_[i]];
      places[order_[i]] = static_cast<uint32_t>(laid_out.size());
      laid_out.insert(laid_out.end(), statements_->begin() + block.first, statements_->begin() + block.end);
      if (block.end > block.first)
        change_labels(laid_out.back(), [&](uint32_t target) { return next_block(block, block_of_[target]); });
      if (block.fall_through == no_block) continue;
      const uint32_t next = block.end > block.first ? next_block(block, block.fall_through) : block.fall_through;
      if (i + 1 == order_.size() || order_[i + 1] != next)
        laid_out.push_back({"bra", {{Operand::Form::label, next}}, {}, laid_out.back().line, laid_out.back().place});
    }
    for (Statement& statement : laid_out) change_labels(statement, [&](uint32_t block) { return places[block]; });
    return laid_out;
  }

 private:
  template <class Change>
  static void change_labels(Statement& statement, const Change& change) {
    const auto change_one = [&](Operand& operand) {
      if (operand.form == Operand::Form::label) operand.index = change(operand.index);
    };
    for (Operand& operand : statement.operands) {
      change_one(operand);
      std::ranges::for_each(operand.parts, change_one);
    }
  }

  [[nodiscard]] uint32_t next_block(const BasicBlock& from, uint32_t to) const {
    return blocks_[to].rank <= from.rank ? blocks_[to].loop_end : to;
  }

  void find_blocks(const std::vector<bool>& starts) {
    for (uint32_t i = 0; i < starts.size(); ++i) {
      if (starts[i]) blocks_.push_back({i});
      blocks_.back().end = i + 1;
      block_of_.push_back(static_cast<uint32_t>(blocks_.size() - 1));
    }
    for (BasicBlock& block : blocks_) {
      const Statement& last = (*statements_)[block.end - 1];
      for (const uint32_t target : last.targets()) block.successors.push_back(block_of_[target]);
      if (last.guard || !leaves_block(last)) block.successors.push_back(block.fall_through = block_of_[block.end]);
    }
  }

  void rank_blocks() {
    std::vector<bool> is_seen(blocks_.size());
    std::vector<std::pair<uint32_t, size_t>> path{{0, 0}};  // Blocks, each with the successors that it has tried.
    is_seen[0] = true;
    while (!path.empty()) {
      auto& [block, tried] = path.back();
      if (tried == blocks_[block].successors.size()) {
        order_.push_back(block);
        path.pop_back();
      } else if (const uint32_t next = blocks_[block].successors[tried++]; !is_seen[next]) {
        is_seen[next] = true;
        path.emplace_back(next, 0);
      }
    }
    std::ranges::reverse(order_);
    for (uint32_t rank = 0; rank < order_.size(); ++rank) blocks_[order_[rank]].rank = rank;
  }

  // A loop is all that leads to a jump back to its head, from the head on.
  void find_loops() {
    std::vector<std::vector<uint32_t>> predecessors(blocks_.size());
    for (const uint32_t block : order_) {
      for (const uint32_t next : blocks_[block].successors) predecessors[next].push_back(block);
    }
    for (uint32_t rank = 0, reachable = static_cast<uint32_t>(order_.size()); rank < reachable; ++rank) {
      const uint32_t head = order_[rank];
      blocks_[head].sort_key.push_back(rank);
      std::vector<uint32_t> members = predecessors[head];
      if (std::ranges::none_of(members, [&](uint32_t one) { return blocks_[one].rank >= rank; })) continue;
      while (!members.empty()) {
        const uint32_t member = members.back();
        members.pop_back();
        std::vector<uint32_t>& key = blocks_[member].sort_key;
        if (blocks_[member].rank <= rank || (!key.empty() && key.back() == rank)) continue;
        key.push_back(rank);
        members.insert(members.end(), predecessors[member].begin(), predecessors[member].end());
      }
      BasicBlock end{.fall_through = head, .sort_key = blocks_[head].sort_key};
      end.sort_key.push_back(no_block);
      order_.push_back(blocks_[head].loop_end = static_cast<uint32_t>(blocks_.size()));
      blocks_.push_back(std::move(end));
    }
  }

  const std::vector<Statement>* statements_;
  std::vector<BasicBlock> blocks_;
  std::vector<uint32_t> block_of_;  // Each statement's.
  std::vector<uint32_t> order_;
};

}  // namespace

std::vector<bool> block_starts(const Function& function) {
  const std::vector<Statement>& statements = function.statements;
  std::vector<bool> starts(statements.size());
  for (size_t i = 0; i < statements.size(); ++i) {
    if (i == 0 || leaves_block(statements[i - 1])) starts[i] = true;
    for (const uint32_t target : statements[i].targets()) starts[target] = true;
  }
  return starts;
}

void order_for_convergence(Function& function) { function.statements = Layout(function).statements(); }

}  // namespace warpsweep::ptx
