// The alarm's sound. It loops by itself, so it goes on in a tab whose timers are held back.
import { SharedValue } from "../api/shared_value";

const everySeconds = 5;
const noteSeconds = 0.22;
/** Rising, and where both old ears and small speakers do best. */
const notesHz = [660, 880, 1100, 0, 660, 880, 1100];

/** A browser keeps a page silent until someone has pressed something on it. */
export const canSound = new SharedValue(false);

let context: AudioContext | undefined;

export function allowSound() {
  if (!context) {
    const made = (context = new AudioContext());
    made.onstatechange = () => canSound.set(made.state === "running");
    canSound.set(made.state === "running");
  }
  void context.resume();
  return context;
}

/** Sounds until the returned function is called. */
export function chime() {
  const audio = allowSound();
  const rate = audio.sampleRate;
  const buffer = audio.createBuffer(1, everySeconds * rate, rate);
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < notesHz.length * noteSeconds * rate; i++) {
    const note = i / rate / noteSeconds;
    const hz = notesHz[Math.floor(note)] ?? 0;
    samples[i] = 0.6 * Math.sin(Math.PI * (note % 1)) * Math.sin((2 * Math.PI * hz * i) / rate);
  }
  const source = new AudioBufferSourceNode(audio, { buffer, loop: true });
  source.connect(audio.destination);
  source.start();
  return () => source.stop();
}
