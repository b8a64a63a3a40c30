// An iPhone's silent switch mutes Web Audio, unless the page says that it plays media or has the microphone.

/** @param {"playback" | "auto"} type the microphone opens only with `auto` */
export function setAudioSession(type) {
  if (navigator.audioSession) navigator.audioSession.type = type;
}
