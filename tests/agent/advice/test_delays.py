import itertools
import json

import pytest

from agent.advice.calls import Said
from agent.advice.delays.files import read_delays
from agent.advice.delays.logs import samples_in
from agent.advice.delays.samples import drawn
from agent.advice.trial import Pipeline, try_turn
from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.recordings.file import read_recording
from agent.recordings.turns import turns_of
from tests.support.recordings import VERSION_1
from tests.support.scripting import converse, said

TWO_TURNS = [{"first_token_ms": 420, "tts_ms": 180}, {"first_token_ms": 1250, "tts_ms": 95}]


@pytest.fixture
def read(tmp_path):
    def read(content, *options, encoding="utf-8"):
        (tmp_path / "delays").write_bytes(content.encode(encoding))
        return read_delays([tmp_path / "delays"], *options)

    return read


@pytest.mark.parametrize("mode", ["off", "llm", "llm-tts"])
def test_a_log_gives_each_stage_without_the_time_spent_waiting(mode):
    report = converse(
        *(said(0, 1000, "A table"), said(1400, 2000, "for two", final_ms=150)),
        say="Yes. For when?",
        timing={"rest_ms": 100},
        settings={"mode": mode, "wait_ms": 900},
    )
    stages = {"final_ms": 150, "first_token_ms": 400, "first_chunk_ms": 50, "tts_ms": 200, "playback_ms": 0}
    assert samples_in(report["events"]) == [{**stages, "tokens_per_s": 20, "after_pause": 1}]


def test_a_typed_turn_says_nothing_about_the_recogniser():
    events = converse(said(0, 900, "Hi"))["events"]
    (sample,) = samples_in([{**e, "typed": True} if e["type"] == "speech_started" else e for e in events])
    assert "final_ms" not in sample


def test_a_turn_with_a_tool_or_a_second_try_is_left_out():
    booking = [{"say": "Done.", "tool": {"name": "book"}}]
    for report in (
        converse(said(0, 900, "Hi"), replies=booking),
        converse(said(0, 900, "Hi"), failing_requests=[1], settings={"mode": "off"}),
    ):
        assert report["turns"][0]["heard"] and not samples_in(report["events"])


def test_a_released_recordings_delays_give_its_own_gap_again():
    (sample,) = read_delays([VERSION_1]).samples
    (turn,) = turns_of(read_recording(VERSION_1.read_bytes()).events)
    pipeline = next(drawn([sample], Pipeline(), 0))
    trial = try_turn((Said(0, 1000, "word"),), Settings(wait_ms=1200), [pipeline], "en")
    assert trial.gap_ms == pytest.approx(turn["gap_ms"], abs=25)  # live, a wait ends with a frame of audio


def test_replays_reports_are_read_line_by_line_as_powershell_saves_them(read):
    report = json.dumps({"file": "a.wav", "events": read_recording(VERSION_1.read_bytes()).events})
    assert (
        read(f"{report}\r\n{report}\r\n", encoding="utf-16").samples == 2 * read_delays([VERSION_1]).samples
    )


@pytest.mark.parametrize(("host", "finals_ms"), [(None, [130, 340]), ("api.example.com", [180, 430])])
def test_doctors_recogniser_gets_the_time_to_notice_the_pause(read, host, finals_ms):
    lines = [
        {"host": host, "timings": {"final_ms": [50, 300]}},
        {"timings": {"first_token_ms": [80, 90], "tokens_per_s": [40, 30]}},
        {"ok": False, "timings": {}},
    ]
    measured = read("\n".join(map(json.dumps, lines)))
    assert measured.values("final_ms") == finals_ms
    assert {"first_token_ms": 90, "tokens_per_s": 30} in measured.samples


def test_delays_that_were_measured_together_are_drawn_together():
    pipelines = itertools.islice(drawn([*TWO_TURNS, {"final_ms": 9000}], Pipeline(playback_ms=7), 0), 20)
    found = [(one.final_ms, one.first_token_ms, one.tts_ms, one.playback_ms) for one in pipelines]
    assert sorted(found) == 10 * [(2900, 420, 180, 7)] + 10 * [(2900, 1250, 95, 7)]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("turn,first_token_ms,tts_ms\n1,420,180\n2,1250,95\n", ()),
        (
            "\ufeffsep=;\r\nLatency, March\r\n\r\nTTFT (s);TTS latency [ms]\r\n0,42;180\r\n1,250;95\r\n;\r\n",
            (),
        ),
        ("id\tllmTtftMs\tttsTtfbMs\ttokens\n1\t420.0\t180\t7\n2\t1,250\t95\t9\nAverage\t835\t137.5\t8\n", ()),
        ('ttft,ttfb,note\n0.42,1.8e-1,"a, ""b""\nc"\n-1,N/A,\nttft,ttfb,note\n1.25,.095\n', ("s",)),
        ("ttft | tts\n420 ms | 0.18s\n1 250 ms | 95ms\n", ()),
        ("模型,tts_ms,ttft_ms\n420,180,1\n1250,95,1\n", ("ms", {"first_token_ms": "模型"})),
    ],
)
def test_tables_are_read_as_they_are_exported(read, table, options):
    assert read(table, *options).samples == TWO_TURNS


def test_a_table_may_have_a_row_for_each_measurement(read):
    measured = read(
        "processor,metric,value\nElevenLabsTTSService#0,ttfb,0.18\nOpenAILLMService#0,processing,2\n"
        "llm,ttfb,0.42\nOpenAILLMService#1,ttfb,0.0\n",
        "s",
    )
    assert measured.samples == [{"tts_ms": 180}, {"first_token_ms": 420}]
    assert measured.notes[-1].endswith("other measures, on lines 3, 5.")


def test_livekits_token_counts_and_time_to_the_first_sentence_are_used(read):
    measured = read(
        "llm_node_ttft,llm_node_ttfs,prompt_tokens,completion_tokens,input_tokens\n"
        '0.4,0.65,"1,250",40,0\n0.3,,0,0,0\n',
        "s",
    )
    assert measured.samples == [
        {"first_token_ms": 400, "first_chunk_ms": 250, "prompt_tokens": 1250, "reply_tokens": 40},
        {"first_token_ms": 300},
    ]
    assert "did not read 'input_tokens'" in measured.notes[-1]


def test_the_first_sentence_alone_gives_the_whole_time_of_the_model(read):
    assert read("llm_node_ttfs\n0.65\n", "s").samples == [{"first_token_ms": 650, "first_chunk_ms": 0}]


def test_every_column_that_is_not_read_is_named(read):
    assert "did not read 'turn', 'llm_ms'. " in read("turn,stt_ms,llm_ms\n1,200,900\n").notes[-1]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("id,ttft\n1,0.42\n", r"line 2, column 2 \(ttft\): is 0.42 in seconds or milliseconds\? Add --unit"),
        ("ttft_ms\n0.42\n0.5\n", "line 2, column 1 .* look like seconds"),
        ("ttft_s\n420\n", "median of first_token_ms is 420,000.*Check its unit"),
        ('ttft_ms\n420\n"1,250"\n', "line 3, column 1 .* 1,250 may have decimals or thousands"),
        ("id,tts_ms\n1,95\n\n2,timeout\n", r"line 4, column 2 \(tts_ms\): 'timeout' is not a number"),
        ("tts_ms\n-20\n", "'-20' is not a number of 0 or more"),
        ("id,ttft_s\n1,0,42\n", "line 2 has 3 cells, and the header 2"),
        ("ttft_ms,llm_ttfb_ms\n420,430\n", "columns 1 and 2 are both first_token_ms"),
        ("what,ttfb\nstt,0.2\n", "no column has a heading.*--column"),
        ("ttft_ms\n", "no known delays under it"),
        ("stat,ttft_ms\np50,420\n", "Summaries such as p50 are left out"),
        ("", "it is empty"),
        ('{"timings": {}}\n\n{"timings": {"tts_ms": [-1]}}', r"line 3: timings.tts_ms\[0\] must be a number"),
        ('{"timings": {"tts_ms": [1]}}\n{"timi', "line 2 is not valid JSON"),
        ('{"timings": {}}', "it has no delays"),
        ('{"name": "x"}', "not an exported recording"),
        (json.dumps(converse(said(0, 900, "Hi"))), "was simulated"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(read, content, reason):
    with pytest.raises(AgentError, match=f"delays: .*{reason}"):
        read(content)
