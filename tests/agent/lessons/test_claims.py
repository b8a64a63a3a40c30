"""What each built-in lesson tells its students is true of the real machine, in both languages."""

import json
import re

import pytest

from agent import load_scenario, simulate
from agent.lessons.figures import gap_parts
from agent.lessons.library import BUILT_IN, listings
from agent.lessons.showing import ask, show, sweep
from agent.lessons.sliders import SLIDERS, moved
from agent.lessons.texts import MISSING
from agent.simulation.scenario import is_translated
from tests.support.scripting import converse, of, said

LISTINGS = {listing.name: listing for listing in listings()}
RIGHT_CHOICES = {
    "where-the-time-goes": "Waiting",
    "right-guess": "After 500 ms",
    "wrong-guess": "Still shorter",
    "the-check": "Only the one whose punctuation changed",
    "voice-early": "800 ms: the wait",
    "the-cost": "One for each stretch of speech: 4",
    "tools-wait": "Only the table for four",
    "when-it-pays": "The dictation",
    "not-speculative-decoding": "Preemptive generation",
    "end-of-turn": "Sooner than the agent that cut you off",
    "being-interrupted": "A broken sentence",
    "predicting-the-ending": "Nothing",
    "early-tools": "Only find_tables",
    "repair": "The first words stand, and so",
}


@pytest.fixture(params=["en", "zh"])
def language(request):
    return request.param


@pytest.fixture
def runs(language):
    def of(name, **moves):
        return {case.name: case.run(moves).figures for case in LISTINGS[name].lesson(language).cases}

    return of


def text_of(*lines):
    return " ".join("".join(piece.text for piece in line) for line in lines).replace("\xa0", " ")


def all_said(showing):
    steps = [step for scene in showing.scenes if scene.case.watch for step in scene.steps]
    return text_of(*showing.takeaways, *(line for step in steps for line in step.lines))


def test_an_ordinary_agents_times_add_up_and_the_wait_is_the_largest(runs):
    assert runs("where-the-time-goes")["off"]["gap_ms"] == 500 + 400 + 200
    assert runs("where-the-time-goes", wait_ms=900, tts_ms=50)["off"]["gap_ms"] == 900 + 400 + 50


def test_a_right_guess_reaches_tts_at_500_ms_instead_of_900(language):
    takeaway = text_of(show(LISTINGS["right-guess"].lesson(language), {}).takeaways[0])
    assert re.findall(r"\d+ ms", takeaway) == ["500 ms", "900 ms"]


@pytest.mark.parametrize("wait_ms", [0, 250, 500, 1500])
def test_the_plotted_saving_is_the_smaller_of_the_wait_and_the_first_token(wait_ms):
    lesson = LISTINGS["right-guess"].lesson("en")
    [points] = sweep(lesson, lesson.plot, {"wait_ms": wait_ms}).values()
    assert (wait_ms, wait_ms) in points and len(points) > 10
    assert all(saving == min(wait_ms, first_token_ms) for first_token_ms, saving in points)


def test_a_wrong_guess_costs_a_request_and_no_time(runs):
    off, on = runs("wrong-guess").values()
    assert (on["requests"], on["discarded"], on["gap_ms"]) == (2, 1, runs("right-guess")["on"]["gap_ms"])
    assert on["reply"] == off["reply"] and on["gap_ms"] < off["gap_ms"]


def test_the_check_forgives_punctuation_and_nothing_else(language):
    cases = LISTINGS["the-check"].lesson(language).cases
    reports = [simulate(case.scenario) for case in cases]
    reasons = [[], ["words_changed"], ["history_changed"], ["tools_changed"]]
    assert [report["discards"] for report in reports] == reasons
    assert [report["history"] for report in reports] == [
        simulate(c.scenario, "off")["history"] for c in cases
    ]


def test_an_early_voice_leaves_only_the_wait_and_wastes_one_chunk(runs, language):
    off, text, voice = runs("voice-early").values()
    assert (off["gap_ms"], text["gap_ms"], voice["gap_ms"]) == (1500, 1200, voice["wait_ms"])
    first_chunk = {"en": "One large latte.", "zh": "一杯大杯拿铁。"}[language]
    assert (text["wasted_tts_characters"], voice["wasted_tts_characters"]) == (0, len(first_chunk))
    assert runs("voice-early", first_token_ms=0, tts_ms=0)["voice"]["gap_ms"] == voice["wait_ms"]


def test_three_pauses_make_four_requests_and_interims_make_more_for_nothing(runs):
    cost = runs("the-cost")
    assert [cost[name]["requests"] for name in ("off", "finals", "interims")] == [1, 4, 8]
    assert cost["finals"]["pauses"] == 3 and cost["interims"]["gap_ms"] == cost["finals"]["gap_ms"]


def test_drafts_help_a_few_callers_and_delay_a_crowd(language):
    lesson = LISTINGS["the-cost"].lesson(language)
    off, on = map(dict, sweep(lesson, lesson.plot, {}).values())
    assert {callers for callers in on if on[callers] < off[callers]} == {1, 4, 7}
    assert {callers for callers in on if on[callers] > off[callers]} == {8, 10, 13, 16}


def test_only_the_corrected_call_runs_and_only_at_confirmation(language):
    report = simulate(LISTINGS["tools-wait"].lesson(language).main_case.scenario)
    confirmed_ms = report["turns"][0]["confirmed_ms"]
    assert report["tools_run"] == [{"name": "book_table", "arguments": {"people": 4}, "t_ms": confirmed_ms}]
    assert sum(entry["type"] == "tool_proposed" for entry in report["events"]) == 2


def test_a_pause_longer_than_the_wait_books_both_tables(runs):
    assert runs("tools-wait", pause_ms=1000)["on"]["tools_run"] == 2


def test_a_read_leaves_only_the_wait_and_an_expected_act_adds_only_the_tool(runs):
    gaps = {name: run["gap_ms"] for name, run in runs("early-tools").items()}
    assert gaps == {"off": 2300, "read": 1200, "expected": 1500, "surprise": 2000, "ticket": 2000}
    assert runs("early-tools", tool_ms=900)["expected"]["gap_ms"] == 1200 + 900


def test_only_the_read_runs_early_and_only_it_is_wasted(runs):
    counts = {
        name: (run["tools_run_early"], run["wasted_calls"]) for name, run in runs("early-tools").items()
    }
    assert counts.pop("read") == (2, 1)
    assert set(counts.values()) == {(0, 0)}


def test_the_time_of_an_act_is_not_shown_as_the_voices(runs):
    cases = runs("early-tools")
    assert gap_parts(cases["expected"]) == {"wait": 1200, "llm": 300, "tts": 0}
    assert gap_parts(cases["surprise"]) == {"wait": 1200, "llm": 600, "tts": 200}


def test_a_short_order_pays_and_dictation_and_a_costly_model_may_not(runs):
    off, order, dictation, costly = runs("when-it-pays").values()
    assert (off["gap_ms"] - order["gap_ms"], order["wasted_requests"]) == (400, 0)
    assert (dictation["gap_ms"], dictation["wasted_requests"]) == (off["gap_ms"], dictation["max_drafts"])
    assert costly["wasted_cost"] == pytest.approx(2 * 3000 * 10 / 1e6, rel=0.01)
    assert runs("when-it-pays", max_drafts=6)["dictation"]["gap_ms"] == order["gap_ms"]


def test_preemption_moves_the_request_and_faster_decoding_shortens_it(runs):
    spans = [
        (run["asked_ms"], run["to_tts_ms"] - run["asked_ms"])
        for run in runs("not-speculative-decoding").values()
    ]
    assert spans == [(500, 1000), (500, 700), (0, 1000), (0, 700)]


def test_a_fixed_wait_cuts_in_or_answers_late_and_the_adaptive_one_does_neither(runs):
    silence, patient, adaptive, misled = runs("end-of-turn").values()
    assert (silence["first_sound_ms"], silence["turns"], silence["gap_ms"]) == (500, 2, 500)
    assert (patient["confirmations"], patient["gap_ms"]) == (1, 1500)
    assert (adaptive["confirmations"], adaptive["gap_ms"]) == (1, 300) and adaptive["first_wait_ms"] > 900
    assert (misled["first_sound_ms"], misled["turns"], misled["remembered"]) == (300, 1, "")
    assert [run["cut_in_ms"] for run in (silence, patient, adaptive, misled)] == [400, 0, 0, 600]
    impatient = runs("end-of-turn", max_wait_ms=800)
    assert (impatient["adaptive"]["turns"], impatient["misled"]["turns"]) == (2, 2)


@pytest.mark.parametrize(
    ("break_in_ms", "outcome", "kept"),
    [
        (750, "dropped", ""),
        (1000, "interrupted", ""),
        (2500, "interrupted", "It has rich dark chocolate and"),
        (5250, "played", "It has rich dark chocolate and some fresh cherries. It also contains some nuts."),
    ],
)
def test_the_history_keeps_what_was_played_before_you_broke_in(break_in_ms, outcome, kept):
    case = LISTINGS["being-interrupted"].lesson("en").cases[0]
    figures = case.run({"break_in_ms": break_in_ms}).figures
    assert (figures["first_outcome"], figures["remembered"]) == (outcome, kept)
    history = simulate(moved(case.scenario, case.crowd, {"break_in_ms": break_in_ms})[0])["history"]
    assert [line["text"] for line in history[:-1] if line["role"] == "assistant"] == ([kept] if kept else [])


def test_a_murmur_ends_a_reply_only_if_that_is_a_question(runs):
    real, murmur, answer = runs("being-interrupted").values()
    assert [run["first_outcome"] for run in (real, murmur, answer)] == [
        "interrupted",
        "played",
        "interrupted",
    ]
    assert (murmur["turns"], murmur["unheard"], answer["turns"]) == (1, "", 2)


@pytest.mark.parametrize(
    ("confidence", "gap_ms", "wasted"),
    [(20, 300, (1, 2)), (40, 300, (0, 1)), (80, 500, (0, 0)), (95, 800, (0, 0))],
)
def test_more_confidence_wastes_less_and_saves_less(runs, confidence, gap_ms, wasted):
    plain, right, wrong, long_plain, long_right = runs(
        "predicting-the-ending", min_confidence=confidence
    ).values()
    assert (right["gap_ms"], wrong["gap_ms"], plain["gap_ms"]) == (gap_ms, 800, 800)
    assert (right["wasted_requests"], wrong["wasted_requests"]) == wasted
    assert right["reply"] == plain["reply"] != wrong["reply"] and long_right["gap_ms"] == long_plain["gap_ms"]


@pytest.mark.parametrize(
    ("name", "moves", "said", "unsaid"),
    [
        ("wrong-guess", {"pause_ms": 750}, "made it quick enough to be heard", "The wrong guess cost you no"),
        ("wrong-guess", {"pause_ms": 500}, "while the turn is still open", "before the wait is over"),
        ("voice-early", {"first_token_ms": 800}, "the wrong draft reached TTS", "TTS has no time to start"),
        ("the-cost", {"wait_ms": 0, "callers": 1}, "a final transcript gets no draft", "no time for a draft"),
        ("tools-wait", {"pause_ms": 900}, "drafting made the extra booking", "as they are with speculation"),
        ("tools-wait", {"pause_ms": 1100}, "as they are with speculation off", "drafting made"),
        ("when-it-pays", {"wait_ms": 0, "max_drafts": 0}, "no draft is wasted", "wastes nothing"),
        (
            "end-of-turn",
            {"wait_ms": 900, "max_wait_ms": 0},
            "within its longest wait (900 ms)",
            "within the long wait",
        ),
        ("being-interrupted", {"break_in_ms": 250}, "before there is any reply", "reply is a question"),
        (
            "predicting-the-ending",
            {"min_confidence": 100, "first_token_ms": 1500},
            "too slow even for this wait",
            "It was ready",
        ),
    ],
)
def test_what_is_said_fits_an_unusual_run(name, moves, said, unsaid):
    story = all_said(show(LISTINGS[name].lesson("en"), moves))
    assert said in story
    assert unsaid not in story


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("tools-wait", {"wait_ms": 0, "first_token_ms": 0, "tts_ms": 0, "pause_ms": 1200}),
        *(("lookahead", {"guess_length": 7, "repeat_percent": percent}) for percent in (0, 25, 50)),
        ("end-of-turn", {"max_wait_ms": 900}),
        ("being-interrupted", {"break_in_ms": 1000, "wait_ms": 0}),
        ("being-interrupted", {"break_in_ms": 4500, "wait_ms": 700}),
    ],
)
def test_a_run_ends_the_same_way_in_both_languages(name, moves):
    """In a class, each phone follows the teacher's sliders in its own language."""

    def outcomes(language):
        runs = [case.run(moves).figures for case in LISTINGS[name].lesson(language).cases]
        same = ("gap_ms", "turns", "confirmations", "first_outcome", "first_wait_ms", "accepted")
        return [(bool(run["remembered"]), *(run[figure] for figure in same)) for run in runs]

    assert outcomes("en") == outcomes("zh")


def test_a_crowd_that_drafts_make_slower_is_shown_no_saving():
    off, on = (case.run({}).figures for case in LISTINGS["the-cost"].lesson("en").cases[-2:])
    assert on["gap_ms"] > off["gap_ms"]
    assert on["saved_ms"] == 0


def test_a_repair_leaves_only_the_wait_and_changes_no_word(runs):
    pause, _, repair = runs("repair").values()
    assert repair["gap_ms"] == repair["wait_ms"] < pause["gap_ms"]
    assert repair["reply"] == pause["reply"]
    assert repair["reused_tokens"] > 0
    assert repair["reused_tts_characters"] > 0
    assert (repair["kept"], repair["discarded"]) == (1, 0)


def test_a_repair_saves_nothing_if_no_word_survives_or_the_wait_is_long(runs):
    pause, other, _ = runs("repair").values()
    assert (other["reused_tokens"], other["reused_tts_characters"]) == (0, 0)
    assert other["gap_ms"] == pause["gap_ms"]
    assert {run["gap_ms"] for run in runs("repair", wait_ms=1000).values()} == {1000}


def test_work_ahead_is_never_narrated_as_a_discard():
    story = all_said(show(LISTINGS["repair"].lesson("en"), {}))
    assert "would have written “The longest river is” anyway" in story
    assert "is reused" in story
    assert "discarded" not in story


@pytest.mark.parametrize(("name", "answer"), RIGHT_CHOICES.items())
def test_the_run_picks_the_right_answer(name, answer):
    english, chinese = (ask(LISTINGS[name].lesson(language)).choices for language in ("en", "zh"))
    assert [text_of(choice.line).startswith(answer) for choice in english] == [c.right for c in english]
    assert [choice.right for choice in chinese] == [choice.right for choice in english]


@pytest.mark.parametrize("name", LISTINGS)
def test_no_slider_leaves_a_caption_without_its_figure(name):
    lesson = LISTINGS[name].lesson("en")
    as_written = all_said(show(lesson, {}))
    for slider in lesson.sliders:
        ends = [
            all_said(show(lesson, {slider: end})) for end in (SLIDERS[slider].lowest, SLIDERS[slider].highest)
        ]
        assert all(MISSING not in said and "Something failed" not in said for said in ends), slider
        assert any(said != as_written for said in ends), slider


@pytest.mark.parametrize(("pause_ms", "helps"), [(150, False), (480, True)])
def test_a_scripted_draft_teaches_lookahead_only_what_it_had_time_to_write(pause_ms, helps):
    def last_passes(*user):
        timing = {"first_token_ms": 200, "pass_ms": 20}
        report = converse(*user, say="It is a long way from here.", timing=timing, prompt="Be brief.")
        request = of(report, "llm_requested")[-1]["request"]
        return sum(trace["request"] == request for trace in of(report, "trace"))

    rest = said(1000 + pause_ms, 2000, "is it?", interims=[{"at_ms": 1010 + pause_ms, "text": "is"}])
    assert (last_passes(said(0, 1000, "How far"), rest) < last_passes(rest)) == helps


def texts_in(value):
    if is_translated(value) and isinstance(value["en"], str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


@pytest.mark.parametrize(
    "path", [*sorted(BUILT_IN.iterdir()), BUILT_IN.parent / "defaults.json"], ids=lambda p: p.stem
)
def test_no_figure_is_typed_in_and_both_languages_quote_the_same_ones(path):
    data = json.loads(path.read_text(encoding="utf-8"))
    explained = [{**data["lesson"], "try": None}, data.get("captions")]
    for text in texts_in(explained):
        assert set(re.findall("{.*?}", text["en"])) == set(re.findall("{.*?}", text["zh"])), text
        for version in text.values():
            assert not re.search(r"\d", re.sub("{.*?}|“.*?”", "", version)), version


def test_simulate_reads_a_lesson_as_a_scenario():
    assert simulate(load_scenario(LISTINGS["wrong-guess"].path))["discards"] == ["words_changed"]
