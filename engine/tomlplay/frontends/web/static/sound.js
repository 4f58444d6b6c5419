// Web Audio, as `WebSpeaker` in speaker.py drives it.

const BYTES_PER_FRAME = 4; // as the limit on assets counts them
const RATE = 44100;

class Voice {
  #node = null;
  #gain = null;
  #volume;
  #pitch;
  /** False once it has ended. */
  source = true;

  constructor(volume, pitch) {
    this.#volume = volume;
    this.#pitch = pitch;
  }

  start(context, buffer, loop) {
    if (!buffer) this.source = false;
    if (!this.source) return;
    this.#gain = new GainNode(context, { gain: this.#volume });
    this.#node = new AudioBufferSourceNode(context, { buffer, loop, playbackRate: this.#pitch });
    this.#node.onended = () => this.delete();
    this.#node.connect(this.#gain).connect(context.destination);
    this.#node.start();
  }

  get volume() {
    return this.#volume;
  }

  set volume(volume) {
    this.#volume = volume;
    if (this.#gain) this.#gain.gain.value = volume;
  }

  get pitch() {
    return this.#pitch;
  }

  set pitch(pitch) {
    this.#pitch = pitch;
    if (this.#node) this.#node.playbackRate.value = pitch;
  }

  delete() {
    this.source = false;
    this.#node?.stop();
    this.#gain?.disconnect();
    this.#node = this.#gain = null;
  }
}

export class Mixer {
  #context = null;
  #decoder = window.OfflineAudioContext ? new OfflineAudioContext(2, 1, RATE) : null;
  #opened;
  #open;

  constructor() {
    this.#opened = new Promise((resolve) => {
      this.#open = resolve;
    });
  }

  /** Browsers allow sound only once the player has pressed something. */
  resume() {
    if (!this.#decoder || navigator.userActivation?.hasBeenActive === false) return;
    this.#context ??= new AudioContext();
    if (this.#context.state !== "running") this.#context.resume();
    this.#open();
  }

  suspend() {
    this.#context?.suspend();
  }

  decode(content, done) {
    if (!this.#decoder) return { buffer: Promise.resolve(null) };
    const report = done.copy(); // the argument lasts only for this call
    const buffer = this.#decoder
      .decodeAudioData(content.toJs().buffer)
      .catch(() => null)
      .then((decoded) => (report(decoded ? decoded.length * BYTES_PER_FRAME : -1) ? decoded : null))
      .finally(() => report.destroy());
    return { buffer };
  }

  /** Music waits until sound is allowed. An effect would then be too late, and is dropped. */
  play(sound, volume, pitch, loop) {
    const voice = new Voice(volume, pitch);
    if (loop || this.#context) {
      Promise.all([sound.buffer, this.#opened]).then(([buffer]) => voice.start(this.#context, buffer, loop));
    } else {
      voice.delete();
    }
    return voice;
  }
}
