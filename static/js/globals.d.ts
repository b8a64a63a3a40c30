// What TypeScript's own libraries do not describe: Django's catalogue and the scope of an AudioWorklet.

declare var gettext: ((text: string) => string) | undefined;

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;
