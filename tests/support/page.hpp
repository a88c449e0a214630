// Tests of the web page, in a browser.
#pragma once

#include "support/browser.hpp"
#include "support/program.hpp"

namespace warpsweep::test {

// Markup that would mark the page's body, if a browser ever read it as such.
inline const std::string hostile_markup = "</script><img src=x onerror=document.body.dataset.error=1><b>";

// When a test ends, its page must have had no error, and must fit at 1200, 640 and 390 pixels with no label lost or
// over another. If WARPSWEEP_PICTURES names a folder, a picture at each width goes there.
class Page : public ProgramTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  // Makes the report of these runs, and opens it.
  void open(Words runs, const std::string& place = "");
  Browser& browser() { return *browser_; }
  // The labels in a chart of this kind: all of them, or those within `part`, such as ".xtick".
  Words labels_in(const std::string& kind, const std::string& part = "");
  std::string notes_of(const std::string& kind) { return browser().text("[data-kind=" + kind + "] > p"); }

  std::string example = installed("share/warpsweep/examples/transpose");

 private:
  std::unique_ptr<Browser> browser_;
};

// An `ok` record, whose variant picks its own shape.
Record record_at(const std::string& benchmark, Settings params, const std::string& variant, double time);

// Makes a run that planned all these cases, and was stopped after the first `finished` of them.
void store_cut_run(const std::filesystem::path& folder, std::vector<Record> records, size_t finished);

// 44 problems: two benchmarks with two types at eleven sizes. In each, `cub` takes a quarter longer than `tuned`.
std::vector<Record> many_problems();

}  // namespace warpsweep::test
