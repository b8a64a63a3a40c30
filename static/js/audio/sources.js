// Opens the microphone or decodes a clip. Errors name the cause and what to do.

import { _ } from "../i18n.js";
import { Problem } from "../problem.js";
import { setAudioSession } from "./session.js";

const LARGEST_MEGABYTES = 50;
const LONGEST_MINUTES = 5;
const SILENCE = 0.001;

export async function openMicrophone() {
  setAudioSession("auto");
  try {
    const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
    return await navigator.mediaDevices.getUserMedia({ audio });
  } catch (error) {
    setAudioSession("playback");
    throw new Problem(microphoneAdvice(error instanceof Error ? error.name : ""), { cause: error });
  }
}

/** @param {string} errorName */
function microphoneAdvice(errorName) {
  switch (errorName) {
    case "NotAllowedError":
    case "SecurityError":
      return _(
        "The microphone was refused. Allow it in the address bar and press Talk again, or play a sample.",
      );
    case "NotFoundError":
      return _("No microphone was found. Plug one in and press Talk again, or play a sample.");
    default:
      return _(
        "The microphone would not start. Close other programs that use it and press Talk again, or play a sample.",
      );
  }
}

/**
 * The moment, in seconds, at which a bundled sample has first been silent for half a second after speaking.
 * @param {AudioBuffer} clip
 */
export function pauseIn(clip) {
  let lastSound = Infinity;
  const index = clip.getChannelData(0).findIndex((sample, at) => {
    if (Math.abs(sample) > SILENCE) lastSound = at;
    return at - lastSound >= clip.sampleRate / 2;
  });
  return index < 0 ? undefined : index / clip.sampleRate;
}

/** @param {Blob} file */
export async function decodeClip(file) {
  const tooLong = new Problem(
    _("That file is too long. Choose one under %(minutes)s minutes and %(megabytes)s MB.", {
      minutes: LONGEST_MINUTES,
      megabytes: LARGEST_MEGABYTES,
    }),
  );
  if (file.size > LARGEST_MEGABYTES * 1e6) throw tooLong;
  let clip;
  try {
    clip = await new OfflineAudioContext(1, 1, 48_000).decodeAudioData(await file.arrayBuffer());
  } catch (error) {
    const advice = _(
      "That file is not audio that this browser can read. Choose a WAV, MP3, FLAC or Ogg file.",
    );
    throw new Problem(advice, { cause: error });
  }
  if (clip.duration > LONGEST_MINUTES * 60) throw tooLong;
  return clip;
}
