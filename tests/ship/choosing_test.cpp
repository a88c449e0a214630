// Which case is handed over for a problem, and what `best` says about that case.
#include <nlohmann/json.hpp>

#include "support/shipping.hpp"

namespace warpsweep::test {
namespace {

class Choosing : public Shipping {
 protected:
  void SetUp() override {
    Shipping::SetUp();
    if (!IsSkipped()) tune(copy_data("scale.yaml"), scale_timing);
  }

  // Each winner's tile, or 0 for the library.
  std::vector<int> tiles(const Words& words) {
    std::vector<int> all;
    for (const auto& winner : nlohmann::json::parse(best("json", words).out))
      all.push_back(winner["knobs"].value("tile", 0));
    return all;
  }
  // "n=256 tile=32", for each case that `run` plans with these options.
  Words planned(const Words& options) {
    Words words{"run", "spec.yaml", "--device=emulator", "--out=again", "--set=measure.audit=false"}, cases;
    words.insert(words.end(), options.begin(), options.end());
    remove_all(scratch.path() / "again");
    const Result result = warpsweep(words);
    EXPECT_EQ(result.status, 0) << result.err;
    for (const Record& record : records("again"))
      cases.push_back(to_text(record.which.problem->params) + " " + to_text(record.which.knobs));
    return cases;
  }
};

TEST_F(Choosing, AnExportTakesTheBestCaseThatItCanExpressAndNamesTheQuickerLibrary) {
  EXPECT_THAT(tiles({"run"}), ElementsAre(0, 0, 0));
  for (const char* format : {"header", "flags", "launcher"}) {
    const Result result = best(format);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err,
                HasSubstr("`library` was quicker than the case that is handed over: 500.0 µs against 1.000 ms"));
  }
  EXPECT_THAT(best("header").out, HasSubstr("#define SCALE_KERNEL by_tiles<32>"));
  const Result refused = best("launcher", {"run", "--variant=library"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.out + refused.err,
              StartsWith("warpsweep: scale n=256 and 2 other problems have no winner: no verified `call`"));
}

TEST_F(Choosing, AVariantCanBeAskedForWhereverAWinnerIsChosen) {
  EXPECT_THAT(tiles({"run", "--variant", "tiles"}), ElementsAre(32, 64, 128));
  expect_refusal({"best", "run", "--variant", "tile"}, "did you mean `tiles`?");
  store_timed("slower",
              [](Record& record) { return scale_timing(record) * (record.which.variant == "tiles" ? 1.5 : 1); });
  EXPECT_EQ(warpsweep({"compare", "run", "slower", "--best"}).status, 0);
  EXPECT_THAT(warpsweep({"compare", "run", "slower", "--best", "--variant=tiles"}).out, HasSubstr("3 slower"));
}

TEST_F(Choosing, AnUnverifiedCaseIsNeverHandedOver) {
  store_timed("doubtful", [](Record& record) {
    record.outcome.verified = record.which.variant == "tiles" && number_of(record, "tile") != 64;
    return scale_timing(record);
  });
  EXPECT_THAT(tiles({"doubtful"}), ElementsAre(32, 32, 128));
  EXPECT_THAT(best("set", {"doubtful"}).err, HasSubstr("`library`, which is not verified, was quicker"));
}

TEST_F(Choosing, ItRepeatsTheWinnersWarningsAndNamesRivalsThatWereWrongOrNeverRan) {
  store_timed("troubled", [](Record& record) {
    const int64_t tile = number_of(record, "tile");
    if (tile == 0) record.outcome.warnings = {"its registers spill"};
    if (tile == 32) record.outcome = {.status = Status::wrong, .message = "y is off"};
    if (tile == 128) record.outcome = {.status = Status::skipped, .message = "too much shared data"};
    return scale_timing(record);
  });
  const auto says_all =
      AllOf(HasSubstr("warning: its registers spill"), HasSubstr("3 rival cases of `tiles` gave wrong results"),
            HasSubstr("y is off"), HasSubstr("3 rival cases of `tiles` never ran"));
  EXPECT_THAT(best("table", {"troubled"}).out, says_all);
  EXPECT_THAT(best("set", {"troubled"}).err, says_all);
}

TEST_F(Choosing, WithinKeepsTheFewestKernelsThatStayNearEachBest) {
  EXPECT_THAT(tiles({"run", "--variant=tiles", "--within=3%"}), ElementsAre(32, 64, 128));
  EXPECT_THAT(tiles({"run", "--variant=tiles", "--within=5%"}), ElementsAre(64, 64, 64));
  // Now a tile of 64 wins nowhere, and so has had no audit.
  store_timed("unaudited", [](Record& record) {
    if (number_of(record, "tile") != 64) return scale_timing(record);
    record.outcome.audit.reset();
    return 1.045e-3;
  });
  EXPECT_THAT(tiles({"unaudited", "--variant=tiles", "--within=5%"}), ElementsAre(32, 32, 128));
  expect_refusal({"best", "run", "--within", "5"}, "write a percentage");
}

TEST_F(Choosing, AnUnsweptSizeTakesTheNearestKernelThatSuitsIt) {
  for (const auto& [n, tile] :
       {std::pair{"1024", 64}, {"480", 32}, {"576", 64}, {"2^20", 128}, {"4096+64", 64}, {"4096+32", 32}, {"64", 32}})
    EXPECT_THAT(tiles({"run", "--variant=tiles", "--at", std::string("n=") + n}), ElementsAre(tile)) << n;
  const auto winner = nlohmann::json::parse(best("json", {"run", "--variant=tiles", "--at=n=8192"}).out).at(0);
  EXPECT_EQ(winner["grid"].dump() + winner["tuned_at"].dump() + winner["time"].dump(), R"([64,1,1]{"n":4096}null)");
  for (const char* unfit : {"--at=n=1000", "--at=n=32"})
    expect_refusal({"best", "run", "--variant=tiles", unfit}, "no swept problem's kernel suits it");
  expect_refusal({"best", "run", "--at=m=4"}, "scale has n");
  EXPECT_THAT(best("table", {"run", "--variant=tiles"}).out,
              HasSubstr("each left out in turn, 3 would lose 4.0% on average"));
}

TEST_F(Choosing, AKernelThatIsWrongAtOneSizeServesOnlyTheSizesThatItWon) {
  store_timed("faulty", [](Record& record) {
    if (number_of(record, "tile") == 128 && number_of(record, "n") == 256) record.outcome = {.status = Status::wrong};
    return scale_timing(record);
  });
  EXPECT_THAT(tiles({"faulty", "--variant=tiles", "--at=n=4096"}), ElementsAre(128));
  EXPECT_THAT(tiles({"faulty", "--variant=tiles", "--at=n=8192"}), ElementsAre(64));
  EXPECT_THAT(best("launcher", {"faulty"}).err,
              HasSubstr("is faulty at another swept problem, so it serves only scale n=4096"));
}

TEST_F(Choosing, OfSeveralRunsTheQuickestServesEachProblem) {
  store_timed("later", [](Record& record) {
    return number_of(record, "n") == 256 && number_of(record, "tile") == 128 ? 0.9e-3 : 2e-3;
  });
  EXPECT_THAT(tiles({"run", "later", "--variant=tiles"}), ElementsAre(128, 64, 128));
}

TEST_F(Choosing, WinnersOfRunsEachProblemsWinnerAlone) {
  EXPECT_THAT(planned({"--winners-of=run"}), ElementsAre("n=256 ", "n=1024 ", "n=4096 "));
  EXPECT_THAT(planned({"--winners-of=run", "--variant=tiles"}),
              ElementsAre("n=256 tile=32", "n=1024 tile=64", "n=4096 tile=128"));
  EXPECT_THAT(planned({"--winners-of=run", "--variant=tiles", "--set=n=[96,2560]"}),
              ::testing::UnorderedElementsAre("n=96 tile=32", "n=2560 tile=128"));
  expect_refusal({"run", "spec.yaml", "--winners-of=run", "--variant=tiles", "--set=n=100"},
                 "no winner suits scale n=100");
  expect_refusal({"run", "spec.yaml", "--variant=tiles"}, "--set variant=tiles");

  std::string text = read_file(scratch.path() / "scale.yaml");
  spec(text + "search: {cases: 2}");
  EXPECT_EQ(planned({"--winners-of=run", "--variant=tiles"}).size(), 3);
  spec(text.replace(text.find("n >= 2 * tile"), 13, "tile < 128"));
  expect_refusal({"run", "spec.yaml", "--winners-of=run", "--variant=tiles"},
                 "no longer has scale n=4096 tiles tile=128");
}

}  // namespace
}  // namespace warpsweep::test
