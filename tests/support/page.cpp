#include "support/page.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "store/records.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

// Lists what is wrong with the page's layout.
constexpr const char* layout_faults_script = R"({
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page is wider than its window"] : [];
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
                            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  for (const chart of document.querySelectorAll(".chart")) {
    const frame = chart.getBoundingClientRect();
    const labels = [...chart.querySelectorAll(":not(.hoverlayer) > * > text")].filter((one) => one.textContent.trim())
                       .map((one) => [one.textContent, one.getBoundingClientRect()]);
    if (labels.length === 0) faults.push(`${chart.ariaLabel} is empty`);
    if (chart.querySelectorAll(".annotation-text").length < (chart.layout?.annotations?.length ?? 0))
      faults.push(`${chart.ariaLabel} has lost a label`);
    labels.forEach(([text, box], i) => {
      if (box.left < frame.left - 2 || box.right > frame.right + 2 || box.top < frame.top - 2 || box.bottom > frame.bottom + 2)
        faults.push(`${chart.ariaLabel}: "${text}" is cut off`);
      for (const [other] of labels.slice(0, i).filter(([, its]) => overlap(box, its)))
        faults.push(`${chart.ariaLabel}: "${text}" is over "${other}"`);
    });
  }
  faults;
})";

}  // namespace

void Page::SetUp() {
  if (find_program("chromium").empty()) GTEST_SKIP() << "this test needs Chromium";
  browser_ = std::make_unique<Browser>(scratch.path());
}

void Page::TearDown() {
  if (browser_ == nullptr) return;
  const std::filesystem::path pictures = environment("WARPSWEEP_PICTURES");
  const char* test = ::testing::UnitTest::GetInstance()->current_test_info()->name();
  for (const int width : {1200, 640, 390}) {
    browser().resize(width);
    EXPECT_THAT(browser().evaluate(layout_faults_script).get<Words>(), IsEmpty()) << "at " << width << " pixels";
    if (!pictures.empty()) browser().take_picture(pictures / fmt::format("{}-{}.png", test, width));
  }
  EXPECT_EQ(browser().evaluate("document.body.dataset.error ?? ''"), "");
  EXPECT_EQ(browser().evaluate("document.querySelectorAll('main img, main b').length"), 0);
}

void Page::open(Words runs, const std::string& place) {
  runs.insert(runs.begin(), {"report", "-o", "page.html"});
  const Result result = warpsweep(runs);
  ASSERT_LE(result.status, 1) << result.err;
  browser().open(scratch.path() / "page.html", place);
}

Words Page::labels_in(const std::string& kind, const std::string& part) {
  Words labels = browser().texts(fmt::format("[data-kind={}] .chart {} text", kind, part));
  std::erase(labels, "");
  return labels;
}

Record record_at(const std::string& benchmark, Settings params, const std::string& variant, double time) {
  Record record = timed_record(variant, time, 0.002 * time);
  record.task = benchmark;
  record.which.problem = std::make_shared<Problem>(Problem{benchmark, std::move(params)});
  record.which.launch.reset();
  return record;
}

void store_cut_run(const std::filesystem::path& folder, std::vector<Record> records, size_t finished) {
  std::deque<Case> cases;
  for (Record& record : records) {
    record.which.id = hash_of(canonical_text(record.which));
    cases.push_back(record.which);
  }
  RecordWriter writer(Run::create(folder, {}, cases));
  for (size_t i = 0; i < finished; ++i) writer.append(records.at(i));
}

std::vector<Record> many_problems() {
  std::vector<Record> records;
  for (const char* benchmark : {"quicksort.sort", "reduction"}) {
    for (const char* type : {"u32", "u64"}) {
      for (int64_t n = 1 << 18; n <= 1 << 28; n *= 2) {
        const double time = 1e-11 * static_cast<double>(n) + 5e-6;
        records.push_back(record_at(benchmark, {{"dtype", type}, {"n", n}}, "cub", 1.25 * time));
        records.push_back(record_at(benchmark, {{"dtype", type}, {"n", n}}, "tuned", time));
      }
    }
  }
  return records;
}

}  // namespace warpsweep::test
