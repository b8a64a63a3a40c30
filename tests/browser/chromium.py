"""A WAV file as Chromium's microphone."""

import wave
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "static" / "samples"


def microphone_arguments(wav):
    return (
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={wav}%noloop",
    )


def write_slow_speaker(path, *, lead_in_s, longer_by_s):
    """The sample with a pause, with that pause made longer."""
    with wave.open(str(SAMPLES / "pause.wav")) as sample:
        parameters, pcm = sample.getparams(), sample.readframes(sample.getnframes())

    def silence(seconds):
        return bytes(2 * round(seconds * parameters.framerate))

    pause = pcm.index(silence(0.6)) // 2 * 2 + 2
    with wave.open(str(path), "wb") as output:
        output.setparams(parameters)
        output.writeframes(silence(lead_in_s) + pcm[:pause] + silence(longer_by_s) + pcm[pause:])
    return path
