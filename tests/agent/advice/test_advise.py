import asyncio
import io
import json
import re
import wave
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from agent.advice.calls import Said, pauses_ms, turns_in
from agent.advice.options import Study
from agent.advice.trial import Pipeline
from agent.audio.files import read_audio, wav_bytes
from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, to_pcm
from agent.conversation.settings import Settings
from agent.engines.selection import Selection
from agent.errors import AgentError
from specdemo.serving.engines import engine_pool
from tests.support.calling import QUESTION
from tests.support.serving import ROOT

WORDS = read_audio(QUESTION)[int(0.3 * HEARING_RATE) : int(2.02 * HEARING_RATE)]
INSTANT = Pipeline(final_ms=0, first_token_ms=400, tts_ms=200, reply_tokens=1, prompt_tokens=1000)
FLUENT = (Said(0, 1000, "word"),)
HESITANT = (Said(0, 1000, "word"), Said(1450, 2000, "word"), Said(2450, 3000, "word"))


def record(path, *channels, seconds=14):
    """Each channel is the times, in seconds, at which WORDS start on it."""
    audio = np.zeros((seconds * HEARING_RATE, len(channels)), np.float32)
    for channel, starts in enumerate(channels):
        for start in (int(second * HEARING_RATE) for second in starts):
            audio[start : start + len(WORDS), channel] = WORDS
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, HEARING_RATE, 0, "NONE", ""))
        file.writeframes(to_pcm(audio))
    return path


def tried(turns, pipeline=INSTANT, tools=(), **settings):
    settings = Settings(turn_detection="silence", **settings)
    study = Study([[turn] for turn in turns], pipeline, "en", tool_shares=dict(tools))
    options = study.options_at(settings, [1, 3])
    return {(one.mode, one.max_drafts): one for one in options}


def advise(folder, *arguments):
    output, errors, status = io.StringIO(), io.StringIO(), 0
    try:
        call_command("advise", folder, "--plots", folder / "plots", *arguments, stdout=output, stderr=errors)
    except SystemExit as stop:
        status = stop.code
    return output.getvalue(), errors.getvalue(), status


def test_a_long_silence_ends_a_turn_and_a_short_one_is_a_pause(tmp_path):
    first, second = turns_in(record(tmp_path / "call.wav", [1, 3.5, 9]), None, 3000, None)
    assert pauses_ms(first) == [pytest.approx(780, abs=80)]
    assert pauses_ms(second) == []


def test_the_other_sides_answer_ends_a_turn(tmp_path):
    call = record(tmp_path / "call.wav", [3], [1, 5, 7.5])
    assert [len(turn) for turn in turns_in(call, 2, 3000, None)] == [1, 2]
    with pytest.raises(AgentError, match=r"different speakers.*--channel"):
        turns_in(call, None, 3000, None)
    with pytest.raises(AgentError, match="no channel 3: it has 2"):
        turns_in(call, 3, 3000, None)


@pytest.mark.parametrize("channels", [([1, 3.5], [1, 3.5]), ([], [1, 3.5])])
def test_stereo_with_one_speaker_needs_no_channel(tmp_path, channels):
    mono = turns_in(record(tmp_path / "mono.wav", [1, 3.5]), None, 3000, None)
    assert turns_in(record(tmp_path / "stereo.wav", *channels), None, 3000, None) == mono


def test_sound_without_words_neither_starts_nor_ends_a_turn(tmp_path):
    texts = iter(["", "Two coffees", "", "please.", ""])
    (turn,) = turns_in(
        record(tmp_path / "call.wav", [1, 3.2, 5.4, 7.6, 9.8]), None, 3000, lambda _: next(texts)
    )
    assert [said.text for said in turn] == ["Two coffees", "", "please."]


def test_a_right_guess_saves_what_fits_inside_the_wait():
    options = tried([FLUENT])
    assert [options[key].gap_ms for key in (("off", 0), ("llm", 1), ("llm-tts", 1))] == [1100, 700, 600]
    assert (options["llm", 1].saved_ms, options["llm-tts", 1].saved_ms) == (400, 500)
    assert {option.extra_requests for option in options.values()} == {0}


def test_pauses_cost_requests_and_a_small_budget_loses_the_saving():
    options = tried([FLUENT, HESITANT], input_price=2, output_price=10, tts_price=100)
    small, large = options["llm", 1], options["llm", 3]
    assert (small.saved_ms, small.extra_requests, large.saved_ms, large.extra_requests) == (200, 0.5, 400, 1)
    request, voice = (1000 * 2 + 10) / 1000, len("La!") * 100 / 1000
    assert options["off", 0].cost_per_1000_turns == pytest.approx(request + voice)
    assert large.extra_cost_per_1000_turns == pytest.approx(request)
    assert options["llm-tts", 3].extra_cost_per_1000_turns == pytest.approx(request + voice)


def test_a_sooner_reply_talks_over_a_pause_that_a_slow_one_misses():
    options = tried([(Said(0, 1000, "word"), Said(1900, 3000, "word"))])
    assert (options["off", 0].talk_overs, options["llm", 3].talk_overs) == (0, 1)


def test_a_transcript_as_slow_as_the_wait_leaves_nothing_to_save():
    assert {option.saved_ms for option in tried([FLUENT], replace(INSTANT, final_ms=500)).values()} == {0}


def test_no_draft_starts_after_the_longest_speech_but_an_earlier_one_is_kept():
    assert tried([HESITANT], replace(INSTANT, max_speech_ms=2900))["llm", 3].saved_ms == 0
    assert tried([HESITANT], replace(INSTANT, max_speech_ms=3100))["llm", 3].saved_ms == 400


@pytest.mark.parametrize(("tool", "gap_ms"), [("read", 1400), ("act", 1550), ("held", 2050)])
def test_a_draft_goes_as_far_past_a_tool_as_its_kind_allows(tool, gap_ms):
    options = tried([FLUENT], replace(INSTANT, first_token_ms=300, tool_ms=150), {tool: 1}, wait_ms=1400)
    assert options["off", 0].gap_ms == 1400 + 300 + 150 + 300 + 200
    assert options["llm-tts", 1].gap_ms == gap_ms
    assert options["llm-tts", 1].requests == 2


def test_the_shares_of_turns_call_their_tools_even_if_there_is_only_one_turn():
    option = tried([FLUENT], tools={"read": 0.3, "act": 0.1}, wait_ms=1400)["llm-tts", 1]
    assert option.requests == 1.4
    assert option.gap_mean_ms == 1400 + 0.1 * 200


@pytest.mark.parametrize(("tool", "talk_overs"), [("read", 0), ("act", 1), ("held", 1)])
def test_an_act_on_half_a_request_counts_as_a_talk_over(tool, talk_overs):
    paused = (Said(0, 1000, "word"), Said(1700, 3000, "word"))
    assert tried([paused], tools={tool: 1})["llm-tts", 3].talk_overs == talk_overs


def test_the_command_includes_the_tools_and_says_so(tmp_path):
    record(tmp_path / "call.wav", [1], seconds=4)
    output, errors, _ = advise(tmp_path, "--json", "--waits", 1400, "--read-share", "50%", "--tool-ms", 90)
    assert {json.loads(line)["requests"] for line in output.splitlines()} == {1.5}
    assert "--tool-ms 90 --read-share 50%" in errors
    assert "LiveKit Agents cannot do this. Add --framework livekit" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            ["--read-share", "70", "--act-share", "40"],
            "--read-share and --act-share add up to more than 100%",
        ),
        (["--act-share", "0.3"], "--act-share 0.3 can be read in two ways"),
        (["--tool-ms", "300"], "--tool-ms needs the share of turns"),
    ],
)
def test_unclear_tool_shares_are_refused(tmp_path, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        advise(tmp_path, *arguments)


def test_the_command_prints_and_plots_every_option(tmp_path):
    (tmp_path / "monday").mkdir()
    record(tmp_path / "monday" / "CALL.WAV", [1, 3.5, 9])
    (tmp_path / "._CALL.WAV").write_bytes(b"a Mac's note")
    (tmp_path / "notes.txt").write_bytes(b"no recording")
    output, _, status = advise(tmp_path, "--waits", "1000", "500", "--budgets", "3", "--input-price", "1")
    assert status == 0 and "Turns: 2. Pauses inside turns: 1" in output and "Simulated" in output
    assert "Too few data to rely on. Give at least 30 turns (there are 2) and 5 recordings" in output
    assert "Recommended, for at most 10% of turns talked over: llm-tts with a budget of 3, and a" in output
    assert "Speculation saves 200 ms a turn" in output and '"min_delay": 1.0}' in output
    plots = {path.stem: ElementTree.parse(path) for path in (tmp_path / "plots").iterdir()}
    assert set(plots) == {"advice", "saved", "requests", "cost", "talk-overs"}
    assert "llm, budget 3: (500; 200), (1,000; 567)" in plots["saved"].find("{*}desc").text


@pytest.mark.parametrize(
    ("framework", "modes", "shortest_ms"),
    [("livekit", {"off", "llm", "llm-tts"}, 250), ("pipecat", {"off"}, 200)],
)
def test_a_framework_gets_only_the_rows_that_it_can_run(tmp_path, framework, modes, shortest_ms):
    record(tmp_path / "call.wav", [1], seconds=4)
    output, errors, _ = advise(
        tmp_path, "--json", "--framework", framework, "--read-share", 50, "--waits", 100, 900
    )
    rows = [json.loads(line) for line in output.splitlines()]
    assert {row["mode"] for row in rows} == modes
    assert {row["wait_ms"] for row in rows} == {shortest_ms, 900}
    assert "--held-share 50%" in errors


def test_the_verdict_comes_first_and_the_table_on_request(tmp_path):
    record(tmp_path / "call.wav", [1], seconds=4)
    short, long = (advise(tmp_path, "--waits", 500, *flags)[0] for flags in ((), ("--table",)))
    assert short.startswith("Recommended")
    assert ("gap p50" in short, "gap p50" in long) == (False, True)


def test_a_tables_token_counts_set_the_cost(tmp_path):
    record(tmp_path / "call.wav", [1], seconds=4)
    (tmp_path / "usage.csv").write_text("ttft_ms,prompt_tokens,completion_tokens\n400,5000,600\n")
    prices = ("--input-price", 1, "--output-price", 10, "--draws", 1)
    output, _, _ = advise(tmp_path, "--json", "--delays", tmp_path / "usage.csv", *prices, "--waits", 500)
    assert {json.loads(line)["cost_per_1000_turns"] for line in output.splitlines()} == {5 + 6}


def test_a_limit_leaves_one_recommended_row_or_none(tmp_path):
    record(tmp_path / "call.wav", [1, 3.5], seconds=6)
    (tmp_path / "delays.csv").write_text("stt_ms,ttft_s,first chunk (ms)\n100,0.2,100\n")
    given = (
        "--json",
        "--delays",
        tmp_path / "delays.csv",
        "--tts-ms",
        "100",
        "--budgets",
        "3",
        "--draws",
        "1",
    )
    output, errors, _ = advise(tmp_path, *given, "--max-talk-overs", "0", "--waits", "200", "900")
    (row,) = (row for row in map(json.loads, output.splitlines()) if row["recommended"])
    assert (row["mode"], row["wait_ms"], row["gap_ms"], row["talk_overs"]) == ("llm-tts", 900, 900, 0)
    assert row["too_few"]
    assert "mode=llm-tts wait_ms=900" in errors
    output, errors, _ = advise(tmp_path, *given, "--max-talk-overs", "50%", "--waits", "200")
    assert not any(json.loads(line)["recommended"] for line in output.splitlines())
    assert "No recommendation: no row has at most 50% of turns talked over" in errors


def test_a_bad_recording_is_named_and_the_others_are_used(tmp_path):
    record(tmp_path / "good.wav", [1])
    record(tmp_path / "silent.wav", [])
    (tmp_path / "damaged.mp3").write_bytes(b"not audio")
    output, errors, status = advise(tmp_path, "--json")
    rows = [json.loads(line) for line in output.splitlines()]
    assert len(rows) == 4 * 7 and {(row["turns"], row["cost_per_1000_turns"]) for row in rows} == {(1, None)}
    assert status == 1 and "silent.wav has no speech" in errors and "damaged.mp3 is not audio" in errors


def test_with_the_recogniser_unfinished_words_get_the_long_wait(engines, tmp_path):
    unfinished = asyncio.run(engine_pool.speak("I would like a table for two and a", Selection()))
    (tmp_path / "call.wav").write_bytes(wav_bytes(np.pad(unfinished, SPEAKING_RATE), SPEAKING_RATE))
    options = ("--json", "--waits", "500", "--budgets", "3", "--end-model", "--turn-detection", "all")
    rows = map(json.loads, advise(tmp_path, *options)[0].splitlines())
    gaps_ms = {row["turn_detection"]: row["gap_ms"] for row in rows if row["mode"] == "off"}
    assert gaps_ms["words"] == gaps_ms["eager"] == gaps_ms["silence"] + 1500 - 500
    assert gaps_ms["adaptive"] > gaps_ms["silence"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((), "holds no audio files"),
        (("--channel", "0"), "--channel must be a whole number from 1"),
        (("--waits", "0.5"), "--waits must be a whole number"),
        (("--tokens-per-s", "0"), "--tokens-per-s must be"),
        (("--input-price", "nan"), "input_price must be a number"),
        (("--turn-detection", "words"), "Add --transcribe"),
        (("--turn-detection", "silence,eager", "--transcribe"), "Add --end-model"),
        (("--max-talk-overs", "0.05"), "Write 0.05% or 5%"),
        (("--max-talk-overs", "101"), "a percentage from 0 to 100"),
        (("--column", "speed=tps"), "The delays are final, first_token"),
    ],
)
def test_bad_options_are_refused_with_the_reason(tmp_path, arguments, reason):
    with pytest.raises(CommandError, match=reason):
        advise(tmp_path, *arguments)


def test_the_manuals_example_is_what_the_command_prints(tmp_path):
    manual = (ROOT / "docs" / "advise.md").read_text(encoding="utf-8")
    command, printed = re.search(r"```console\n.*? advise (.*?)\n(.*?)```", manual, re.S).groups()
    folder, *options = command.split()
    output = io.StringIO()
    call_command("advise", ROOT / folder, *options, "--plots", tmp_path, stdout=output, stderr=io.StringIO())
    assert output.getvalue() == printed
