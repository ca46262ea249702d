// Sound, as pieces that are queued end to end.

import type { Format } from "../../generated/xb99";

export class Speaker {
  isMuted = false;
  private context?: AudioContext;
  /** When the queue ends, in samples of the context's time. */
  private end = 0;

  constructor(private format: Format) {
    // Browsers allow sound only once the user has done something.
    for (const event of ["pointerup", "keydown"]) {
      addEventListener(event, () => void (this.context ??= new AudioContext({ sampleRate: format.sampleRate })).resume(), true);
    }
  }

  /** The seconds of sound that are waiting, while any is. */
  get queued(): number | undefined {
    const seconds = this.context?.state === "running" ? this.end / this.format.sampleRate - this.context.currentTime : 0;
    return seconds > 0 ? seconds : undefined;
  }

  play(samples: Float32Array): void {
    const { context, format: { sampleRate, cushion }, queued } = this;
    if (context?.state !== "running" || this.isMuted || samples.length === 0 || (queued ?? 0) > 4 * cushion) return;
    if (queued === undefined) this.end = Math.ceil((context.currentTime + cushion) * sampleRate);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.getChannelData(0).set(samples);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.end / sampleRate);
    this.end += samples.length;
  }
}
