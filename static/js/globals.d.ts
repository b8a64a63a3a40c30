// What TypeScript's own libraries do not describe: Django's catalogue, htmx, Safari's audio
// session and the scope of an AudioWorklet.

declare var gettext: ((text: string) => string) | undefined;

declare const htmx: { swap(target: Element, html: string, options: { swapStyle: string }): void };

interface Navigator {
  audioSession?: { type: string };
}

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;
